import { Badge, Time } from "../ui";
import { kinds, outcomeOf, type Task } from "./tasks";

/** What a task is, when it came, and when it is due or how it ended. */
export function Standing({ task }: { task: Task }) {
  const outcome = outcomeOf(task);
  return (
    <>
      <span>
        {kinds[task.kind].label} · <Time value={task.createdAt} />
      </span>
      {outcome && <Badge tone={outcome.tone}>{outcome.label}</Badge>}
      {!outcome && task.dueAt && (
        <Badge tone="warning">
          <span>
            Due <Time value={task.dueAt} />
          </span>
        </Badge>
      )}
    </>
  );
}
