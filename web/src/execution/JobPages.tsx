import { keepPreviousData } from "@tanstack/react-query";
import { ChevronLeft, ChevronRight } from "lucide-react";
import { useState } from "react";
import { useApi, type Schemas } from "../api";
import { formatCount, IconButton, Loaded, statuses } from "../ui";
import { JobDetails, JobRows } from "./JobDetails";

type Status = Schemas["Job"]["status"];

const pageSize = 25;
const maxRound = 1_000_000;

interface JobPagesProps {
  id: string;
  /** Only this node's jobs. */
  node?: string;
  /** The summaries of the nodes whose jobs are listed. */
  summaries: Schemas["NodeSummary"][];
  nameOf?: (node: string) => string;
}

/** An execution's jobs, read a page at a time, so that their number does not matter. */
export function JobPages({ id, node, summaries, nameOf }: JobPagesProps) {
  const [{ status, round, cursors }, setView] = useState({ status: "", round: "", cursors: [] as string[] });
  const fromRound = Math.min(Math.floor(Number(round)), maxRound + 1) - 1;
  const filter = {
    node,
    status: (status || undefined) as Status | undefined,
    fromRound: fromRound > 0 ? fromRound : undefined,
  };
  const page = useApi(
    "/v1/executions/{id}/jobs",
    { path: { id }, query: { ...filter, cursor: cursors.at(-1), limit: pageSize } },
    { placeholderData: keepPreviousData },
  );
  const counts = new Map<string, number>();
  for (const [each, count] of summaries.flatMap((summary) => Object.entries(summary.statuses))) {
    counts.set(each, (counts.get(each) ?? 0) + count);
  }
  const total = [...counts.values()].reduce((sum, count) => sum + count, 0);
  const turn = (next: string[]) => setView({ status, round, cursors: next });

  return (
    <Loaded query={page}>
      {({ items, next }) => {
        if (node !== undefined && total === 1 && items[0]) return <JobDetails job={items[0]} />;
        return (
          <div className="run-pages">
            <div className="row">
              <select
                aria-label="Status of the jobs"
                value={status}
                onChange={(event) => setView({ status: event.target.value, round, cursors: [] })}
              >
                <option value="">All {formatCount(total)}</option>
                {Array.from(new Set([...counts.keys(), status].filter(Boolean).sort()), (each) => (
                  <option key={each} value={each}>
                    {statuses[each as Status].label}: {formatCount(counts.get(each) ?? 0)}
                  </option>
                ))}
              </select>
              {(round !== "" || items.some((job) => job.rounds.length > 0)) && (
                <input
                  type="number"
                  min={1}
                  aria-label="From round"
                  placeholder="From round"
                  value={round}
                  onChange={(event) => setView({ status, round: event.target.value, cursors: [] })}
                />
              )}
              <IconButton
                icon={ChevronLeft}
                label="Earlier jobs"
                disabled={cursors.length === 0}
                onClick={() => turn(cursors.slice(0, -1))}
              />
              <IconButton
                icon={ChevronRight}
                label="Later jobs"
                disabled={!next || page.isPlaceholderData}
                onClick={() => next && turn([...cursors, next])}
              />
            </div>
            {items.length > 0 ? <JobRows jobs={items} nameOf={nameOf} /> : <p className="muted">No jobs.</p>}
          </div>
        );
      }}
    </Loaded>
  );
}
