export function formatCount(count: number): string {
  return count.toLocaleString("en");
}

export function plural(count: number, noun: string): string {
  return `${formatCount(count)} ${noun}${count === 1 ? "" : "s"}`;
}

const second = 1000;
const minute = 60 * second;
const hour = 60 * minute;
const day = 24 * hour;
export const lengths = { second, minute, hour, day };

export function formatDuration(ms: number): string {
  const pair = (large: number, largeUnit: string, small: number, smallUnit: string) => {
    const rest = Math.floor((ms % large) / small);
    return `${Math.floor(ms / large)} ${largeUnit}${rest ? ` ${rest} ${smallUnit}` : ""}`;
  };
  if (ms < 1) return "<1 ms";
  if (ms < second) return `${Math.floor(ms)} ms`;
  if (ms < minute) return `${Math.floor(ms / 100) / 10} s`;
  if (ms < hour) return pair(minute, "min", second, "s");
  if (ms < day) return pair(hour, "h", minute, "min");
  return pair(day, "d", hour, "h");
}

const dateTime = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "medium" });
const date = new Intl.DateTimeFormat(undefined, { dateStyle: "medium" });
const relative = new Intl.RelativeTimeFormat("en", { style: "short" });

export function formatTime(time: string | number): string {
  return dateTime.format(new Date(time));
}

export function formatRelative(time: string, now: number): string {
  const ahead = Date.parse(time) - now;
  const distance = Math.abs(ahead);
  if (distance < minute) return ahead > 2 * second ? "within a minute" : "just now";
  if (distance > 14 * day) return date.format(new Date(time));
  const unit = distance < hour ? "minute" : distance < 2 * day ? "hour" : "day";
  return relative.format(Math.round(ahead / lengths[unit]), unit);
}

/** A name such as maxDelay or due_date, as a label. */
export function labelOf(name: string): string {
  const words = name.replace(/([a-z])([A-Z])(?=[a-z])/g, (_, a: string, b: string) => `${a} ${b.toLowerCase()}`);
  return words.replace(/_/g, " ").replace(/^./, (first) => first.toUpperCase());
}
