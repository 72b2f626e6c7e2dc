import { usePages } from "../api";
import { Section } from "../graph/Workbench";
import { Badge, LoadMore, Notice, Time } from "../ui";

/** Who has been asked in an execution, or by one of its nodes, and what they said. */
export function People({ id, node }: { id: string; node?: string }) {
  const query = usePages("/v1/executions/{id}/tasks", { path: { id } });
  const tasks = query.data?.filter((task) => task.status !== "informed" && (!node || task.node === node)) ?? [];
  if (tasks.length === 0) return null;
  return (
    <Section title="People">
      {tasks.map(({ id, assignee, title, status, decision, mailError, createdAt, closedAt }) => (
        <div key={id} className="run-person">
          <div className="row">
            <strong className="grow truncate">{assignee.name}</strong>
            <Badge tone={status === "open" ? "warning" : "neutral"}>
              {status === "decided" ? decision?.action : status}
            </Badge>
          </div>
          <p className="small muted">
            {title} · <Time value={closedAt ?? createdAt} />
          </p>
          {status === "open" && mailError && <Notice tone="warning">The mail was not sent: {mailError}</Notice>}
          {decision?.comment && <p className="prose">{decision.comment}</p>}
        </div>
      ))}
      <LoadMore query={query} />
    </Section>
  );
}
