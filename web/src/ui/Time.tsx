import { useSyncExternalStore } from "react";
import { formatDuration, formatRelative, formatTime, lengths } from "./format";

function everySecond(tick: () => void) {
  const timer = setInterval(tick, lengths.second);
  return () => clearInterval(timer);
}

const thisSecond = () => Math.floor(Date.now() / lengths.second) * lengths.second;

/** A time as "5 min ago", or with exact as a date and time. */
export function Time({ value, exact }: { value: string | null | undefined; exact?: boolean }) {
  const text = useSyncExternalStore(
    everySecond,
    () => value && (exact ? formatTime(value) : formatRelative(value, thisSecond())),
  );
  if (!value) return <span className="faint">—</span>;
  return (
    <time dateTime={value} title={exact ? value : formatTime(value)}>
      {text}
    </time>
  );
}

/** The time between two others. Without an end it keeps counting. */
export function Duration({ from, to }: { from: string; to?: string | null }) {
  const text = useSyncExternalStore(everySecond, () => {
    const elapsed = (to ? Date.parse(to) : thisSecond()) - Date.parse(from);
    return formatDuration(to ? elapsed : Math.max(1, Math.round(elapsed / lengths.second)) * lengths.second);
  });
  return <span className="numeric">{text}</span>;
}
