import { ScrollText } from "lucide-react";
import { useState } from "react";
import { usePages, type Schemas } from "../api";
import { Badge, Button, Empty, Loaded, LoadMore, Named, Table, Time, type Column } from "../ui";

type Entry = Schemas["AuditEntry"];

const columns: Column<Entry>[] = [
  {
    title: "Operation",
    kind: "main",
    cell: ({ operation, actor, at, target, details = {} }) => {
      const detail = [
        target,
        ...Object.entries(details)
          .sort()
          .map((pair) => pair.join(": ")),
      ].join(" · ");
      return (
        <Named
          detail={
            <span title={detail}>
              <span className="narrow-only">
                <Time value={at} /> ·{" "}
              </span>
              {detail}
            </span>
          }
        >
          {operation} <span className="small muted">by {actor || "an unknown caller"}</span>
        </Named>
      );
    },
  },
  {
    title: "Outcome",
    cell: ({ status }) =>
      status === 0 ? (
        <Badge>Unknown</Badge>
      ) : status < 400 ? (
        <Badge tone="success">Done</Badge>
      ) : (
        <Badge tone="danger">
          {status < 500 ? "Refused" : "Failed"} {status}
        </Badge>
      ),
  },
  { title: "Time", kind: "extra", cell: ({ at }) => <Time value={at} exact /> },
];

export function Audit() {
  const [query, setQuery] = useState<Record<string, string>>({});
  const entries = usePages("/v1/audit", { query });
  return (
    <>
      <form
        className="filters"
        onSubmit={(event) => {
          event.preventDefault();
          setQuery(Object.fromEntries(new FormData(event.currentTarget)) as Record<string, string>);
        }}
      >
        <input name="actor" type="search" aria-label="Who" placeholder="Email or token name" />
        <input name="operation" type="search" aria-label="Operation" placeholder="Operation, such as signIn" />
        <Button type="submit">Filter</Button>
      </form>
      <Loaded query={entries}>
        {(rows) =>
          rows.length > 0 ? (
            <Table rows={rows} rowKey={({ id }) => id} columns={columns} />
          ) : (
            <Empty icon={ScrollText} title="No entries" />
          )
        }
      </Loaded>
      <LoadMore query={entries} />
    </>
  );
}
