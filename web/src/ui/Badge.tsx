import type { ReactNode } from "react";
import type { Schemas } from "../api/client";

export type Tone = "neutral" | "info" | "success" | "warning" | "danger";
export type Status = Schemas["Execution"]["status"] | Schemas["Job"]["status"];

export const statuses: Record<Status, { label: string; tone: Tone }> = {
  pending: { label: "Pending", tone: "info" },
  in_progress: { label: "Running", tone: "info" },
  listening: { label: "Waiting", tone: "warning" },
  paused: { label: "Paused", tone: "neutral" },
  completed: { label: "Completed", tone: "success" },
  failed: { label: "Failed", tone: "danger" },
  cancelled: { label: "Cancelled", tone: "neutral" },
  timedout: { label: "Timed out", tone: "danger" },
  resolved: { label: "Resolved", tone: "success" },
  error: { label: "Error", tone: "danger" },
  rejected: { label: "Rejected", tone: "danger" },
  aborted: { label: "Aborted", tone: "danger" },
};

export function Badge({ tone = "neutral", dot, children }: { tone?: Tone; dot?: boolean; children: ReactNode }) {
  return (
    <span className="badge" data-tone={tone}>
      {dot && <span className="dot" />}
      {children}
    </span>
  );
}

export function StatusBadge({ status }: { status: Status }) {
  return (
    <Badge tone={statuses[status].tone} dot>
      {statuses[status].label}
    </Badge>
  );
}
