import { Puzzle } from "lucide-react";
import { sentence, useAll, type Schemas } from "../api";
import { Badge, Empty, Loaded, Named, Notice, Table, Time, type Column, type Tone } from "../ui";

type Plugin = Schemas["Plugin"];

const standings: Record<Plugin["status"], { label: string; tone: Tone }> = {
  starting: { label: "Starting", tone: "info" },
  running: { label: "Running", tone: "success" },
  restarting: { label: "Restarting", tone: "warning" },
  broken: { label: "Broken", tone: "danger" },
  conflict: { label: "In conflict", tone: "danger" },
};

const columns: Column<Plugin>[] = [
  { title: "Plugin", kind: "main", cell: ({ name, types }) => <Named detail={types.join(", ")}>{name}</Named> },
  {
    title: "Status",
    cell: ({ status }) => (
      <Badge dot tone={standings[status].tone}>
        {standings[status].label}
      </Badge>
    ),
  },
  { title: "Since", kind: "extra", cell: ({ since }) => <Time value={since} /> },
  { title: "Checksum", kind: "extra", cell: ({ verified }) => (verified ? "Verified" : "Not verified") },
  {
    title: "Crashes",
    kind: "extra number",
    cell: ({ crashes, lastCrash }) => <span title={lastCrash}>{crashes}</span>,
  },
];

export function Plugins() {
  const plugins = useAll("/v1/plugins", {}, { refetchInterval: 5000 });
  return (
    <Loaded query={plugins}>
      {(items) =>
        items.length === 0 ? (
          <Empty icon={Puzzle} title="No plugins">
            A plugin is a program that adds node types. Put it in a folder, and start the server with{" "}
            <code>--plugins</code> naming that folder.
          </Empty>
        ) : (
          <>
            {items.map(
              ({ name, error }) =>
                error && (
                  <Notice key={name} tone="danger">
                    <strong>{name}</strong>: {sentence(error)}
                  </Notice>
                ),
            )}
            <Table rows={items} rowKey={({ name }) => name} columns={columns} />
          </>
        )
      }
    </Loaded>
  );
}
