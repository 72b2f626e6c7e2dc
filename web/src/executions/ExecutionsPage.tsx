import { Activity, SearchX } from "lucide-react";
import { useMemo } from "react";
import { Link, useSearchParams } from "wouter";
import { useLive, usePages, type Schemas } from "../api";
import { Duration, Empty, links, Loaded, LoadMore, Named, Page, StatusBadge, Table, Time, type Column } from "../ui";
import { WorkflowTitle } from "../workflows/WorkflowTitle";
import { Filters, queryOf } from "./Filters";

type Execution = Schemas["Execution"];

const pageSize = 50;

const columns: Column<Execution>[] = [
  {
    title: "Execution",
    kind: "main",
    cell: (execution) => (
      <Named detail={detailOf(execution)}>
        <Link className="row-link" href={links.execution(execution.id)}>
          <WorkflowTitle of={execution.workflow} /> <span className="mono faint">{execution.id}</span>
        </Link>
      </Named>
    ),
  },
  {
    title: "Status",
    cell: ({ status, createdAt }) => (
      <>
        <StatusBadge status={status} />
        <div className="narrow-only small muted">
          <Time value={createdAt} />
        </div>
      </>
    ),
  },
  {
    title: "Started by",
    kind: "extra",
    cell: ({ trigger, parent, retryOf }) => (retryOf ? "retry" : parent ? "subflow" : (trigger ?? "request")),
  },
  { title: "Started", kind: "extra", cell: ({ createdAt }) => <Time value={createdAt} /> },
  {
    title: "Duration",
    kind: "extra number",
    cell: ({ createdAt, finishedAt }) => <Duration from={createdAt} to={finishedAt} />,
  },
];

function detailOf({ error, waitingFor: [wait], tags }: Execution): string {
  const state = error
    ? [error.node, error.message].filter(Boolean).join(": ")
    : wait?.node && `Waiting at ${wait.node}`;
  return [state, ...Object.entries(tags).map((tag) => tag.join("="))].filter(Boolean).join(" · ");
}

export function ExecutionsPage() {
  const [search] = useSearchParams();
  const query = useMemo(() => queryOf(search), [search]);
  const executions = usePages("/v1/executions", { query: { ...query, limit: pageSize } });
  // Someone who has paged back is reading, and each change would fetch every page again.
  const following = (executions.data?.length ?? 0) <= pageSize;
  useLive(following ? { workflow: query.workflow } : null, () => executions.refetch({ cancelRefetch: false }), 1000);
  return (
    <Page title="Executions">
      <Filters />
      <Loaded query={executions}>
        {(rows) =>
          rows.length > 0 ? (
            <Table rows={rows} rowKey={({ id }) => id} columns={columns} />
          ) : search.size > 0 ? (
            <Empty icon={SearchX} title="No execution matches" />
          ) : (
            <Empty icon={Activity} title="Nothing has run yet">
              Each run of a workflow appears here as it starts.
            </Empty>
          )
        }
      </Loaded>
      <LoadMore query={executions} />
    </Page>
  );
}
