import { Bell, ClipboardList, Mail, Stamp, type LucideIcon } from "lucide-react";
import { useApi, useMe, type Schemas } from "../api";
import type { Tone } from "../ui";

export type Task = Schemas["Task"];

export const taskPaths = ["/v1/tasks"];
export const pollEvery = 15_000;

export const kinds: Record<Task["kind"], { label: string; icon: LucideIcon }> = {
  manual: { label: "Task", icon: ClipboardList },
  approval: { label: "Approval", icon: Stamp },
  cc: { label: "For your information", icon: Mail },
  notification: { label: "Notification", icon: Bell },
};

/** How many tasks wait for a decision, and how many updates are unread. */
export function useTaskCounts() {
  const { data } = useApi("/v1/tasks/counts", {}, { enabled: !!useMe().user, refetchInterval: pollEvery });
  return { open: data?.open ?? 0, updates: (data?.byKind.cc ?? 0) + (data?.byKind.notification ?? 0) };
}

export function useInboxCount(): number {
  const { open, updates } = useTaskCounts();
  return open + updates;
}

/** How a task ended, if it has. */
export function outcomeOf({ status, decision, form }: Task): { label: string; tone: Tone } | undefined {
  switch (status) {
    case "decided": {
      const action = form?.actions.find(({ key }) => key === decision?.action);
      return action
        ? { label: `Answered: ${action.title}`, tone: action.accepts ? "success" : "danger" }
        : { label: "Answered", tone: "neutral" };
    }
    case "delegated":
      return { label: "Handed on", tone: "neutral" };
    case "withdrawn":
      return { label: "No longer needed", tone: "neutral" };
    case "expired":
      return { label: "Expired", tone: "warning" };
  }
}
