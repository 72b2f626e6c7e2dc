import { useQuery } from "@tanstack/react-query";
import { api, type Schemas } from "../api";
import { lengths } from "../ui";

type Count = Schemas["Count"];

export const periods = [
  { value: "1h", label: "Hour", stretch: 2 * lengths.minute, stretches: 30 },
  { value: "24h", label: "Day", stretch: lengths.hour, stretches: 24 },
  { value: "7d", label: "Week", stretch: 6 * lengths.hour, stretches: 28 },
  { value: "30d", label: "Month", stretch: lengths.day, stretches: 30 },
] as const;

export type Period = (typeof periods)[number];

export const outcomes = [
  { label: "Completed", tone: "success", statuses: ["completed"] },
  { label: "Failed", tone: "danger", statuses: ["failed", "timedout"] },
  { label: "Unfinished", tone: "info", statuses: ["pending", "in_progress", "listening", "paused"] },
  { label: "Cancelled", tone: "neutral", statuses: ["cancelled"] },
] as const;

export type Outcome = (typeof outcomes)[number];

export function total(counts: Count[], outcome?: Outcome): number {
  const chosen: readonly string[] | undefined = outcome?.statuses;
  return counts.reduce((sum, { status, count }) => sum + (!chosen || chosen.includes(status) ? count : 0), 0);
}

/** How long the completed executions took, in milliseconds. */
export function durations(counts: Count[]): { mean: number; longest: number } | undefined {
  const completed = counts.filter(({ status }) => status === "completed");
  if (completed.length === 0) return undefined;
  const seconds = completed.reduce((sum, { count, meanSeconds }) => sum + count * meanSeconds, 0);
  return {
    mean: (1000 * seconds) / total(completed),
    longest: 1000 * Math.max(...completed.map((each) => each.longestSeconds)),
  };
}

export interface Stretch {
  from: number;
  counts: Count[];
}

/** Counts the period in stretches that begin on round local times. The last is still under way. */
async function readStats({ stretch, stretches }: Period, signal: AbortSignal) {
  const now = new Date();
  const local = now.getTime() - now.getTimezoneOffset() * lengths.minute;
  const since = now.getTime() - (local % stretch) - (stretches - 1) * stretch;
  const at = (index: number) => since + index * stretch;
  const query = {
    since: new Date(since).toISOString(),
    until: new Date(at(stretches)).toISOString(),
    by: `${stretch / lengths.minute}m`,
  };
  const { items } = await api.get("/v1/stats", { query, signal });
  const byIndex = Map.groupBy(items, ({ from }) => Math.round((Date.parse(from) - since) / stretch));
  return {
    counts: items,
    stretches: Array.from({ length: stretches }, (_, index): Stretch => ({
      from: at(index),
      counts: byIndex.get(index) ?? [],
    })),
  };
}

export function useStats(period: Period) {
  return useQuery({
    queryKey: ["/v1/stats", period.value],
    queryFn: ({ signal }) => readStats(period, signal),
    refetchInterval: 30_000,
  });
}
