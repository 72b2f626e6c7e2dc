import type { Schemas } from "../api";
import { formatCount, statuses, type Tone } from "../ui";

type JobStatus = Schemas["Job"]["status"];

/** How a node's jobs stand in one run. */
export interface Mark {
  status: JobStatus;
  jobs: number;
  failures: number;
  /** It is pending on a timer or an answer, not on work. */
  waiting: boolean;
}

export type Marks = ReadonlyMap<string, Mark>;

export function marksOf(summaries: Schemas["NodeSummary"][], waits: Schemas["Wait"][]): Marks {
  const waiting = new Set(waits.filter((wait) => wait.reason !== "work").map((wait) => wait.node));
  return new Map(
    summaries.map(({ node, statuses: counts, lastStatus }) => {
      const mark: Mark = {
        status: counts.pending ? "pending" : lastStatus,
        jobs: 0,
        failures: 0,
        waiting: waiting.has(node),
      };
      for (const [status, count] of Object.entries(counts)) {
        mark.jobs += count;
        if (statuses[status as JobStatus].tone === "danger") mark.failures += count;
      }
      return [node, mark];
    }),
  );
}

/** Sums jobs up as the server does for a stored execution. */
export function summarize(jobs: Schemas["Job"][]): Schemas["NodeSummary"][] {
  const byNode = new Map<string, Schemas["NodeSummary"]>();
  for (const { id, node, status } of jobs) {
    const counts = byNode.get(node)?.statuses ?? {};
    counts[status] = (counts[status] ?? 0) + 1;
    byNode.set(node, { node, statuses: counts, lastJob: id, lastStatus: status });
  }
  return [...byNode.values()];
}

export function lookOf({ status, waiting }: Pick<Mark, "status" | "waiting">): { label: string; tone: Tone } {
  return status === "pending" ? statuses[waiting ? "listening" : "in_progress"] : statuses[status];
}

export function tallyOf({ jobs, failures }: Mark): string | undefined {
  if (jobs < 2) return undefined;
  return `×${formatCount(jobs)}${failures > 0 ? `, ${formatCount(failures)} failed` : ""}`;
}
