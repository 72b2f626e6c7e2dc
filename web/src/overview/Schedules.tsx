import { Link } from "wouter";
import { useAll, type Schemas } from "../api";
import { Badge, ErrorNotice, formatCount, links, Named, Notice, Table, Time, type Column } from "../ui";
import { WorkflowTitle } from "../workflows/WorkflowTitle";

type Schedule = Schemas["Schedule"];

const useSchedules = () => useAll("/v1/schedules", {}, { refetchInterval: 30_000 });

const columns: Column<Schedule>[] = [
  {
    title: "Schedule",
    kind: "main",
    cell: ({ workflow, cron, every, timezone }) => (
      <Named
        detail={
          every ? (
            `Every ${every}`
          ) : (
            <>
              <code>{cron}</code> {timezone}
            </>
          )
        }
      >
        <Link className="row-link" href={links.workflow(workflow)}>
          <WorkflowTitle of={workflow} />
        </Link>
      </Named>
    ),
  },
  { title: "Last run", kind: "extra number", cell: ({ last }) => <Time value={last} /> },
  { title: "Missed", kind: "extra number", cell: ({ missed }) => formatCount(missed) },
  {
    title: "Next run",
    kind: "number",
    cell: ({ enabled, overdue, next }) =>
      overdue ? <Badge tone="danger">Overdue</Badge> : enabled ? <Time value={next} /> : <Badge>Disabled</Badge>,
  },
];

export function Schedules() {
  const { data, error } = useSchedules();
  if (!data?.length) return <ErrorNotice error={error} />;
  return <Table rows={data} rowKey={(schedule) => String(data.indexOf(schedule))} columns={columns} />;
}

export function OverdueSchedules() {
  return useSchedules()
    .data?.filter(({ overdue, trouble }) => overdue || trouble)
    .map(({ workflow, next, trouble }, index) => (
      <Notice key={index} tone="warning">
        The schedule of{" "}
        <Link href={links.workflow(workflow)}>
          <WorkflowTitle of={workflow} />
        </Link>{" "}
        {trouble ? (
          `cannot fire: ${trouble}`
        ) : (
          <>
            is overdue. It was to run at <Time value={next} exact />.
          </>
        )}
      </Notice>
    ));
}
