import { SearchX } from "lucide-react";
import { useState } from "react";
import { Link } from "wouter";
import { api, useAction, useCan } from "../api";
import { Badge, Empty, links, Loaded, Named, Page, Switch, Table, Time, type Column } from "../ui";
import { BeginButtons } from "./BeginButtons";
import { useCatalogue, workflowPaths, type Entry } from "./catalogue";
import { Examples } from "./Examples";
import { WorkflowMenu } from "./WorkflowMenu";

const columns: Column<Entry>[] = [
  {
    title: "Workflow",
    kind: "main",
    cell: ({ key, title }) => (
      <Named detail={key !== title && key}>
        <Link className="row-link" href={links.workflow(key)}>
          {title}
        </Link>
      </Named>
    ),
  },
  { title: "Version", kind: "extra", cell: (entry) => <Standing entry={entry} /> },
  { title: "Changed", kind: "extra", cell: (entry) => <Time value={entry.updatedAt} /> },
  {
    title: "Enabled",
    cell: (entry) => (entry.published ? <Enabled entry={entry} /> : <span className="faint">Unpublished</span>),
  },
  { title: "Actions", kind: "actions", cell: (entry) => <WorkflowMenu entry={entry} /> },
];

export function WorkflowsPage() {
  const catalogue = useCatalogue();
  const [search, setSearch] = useState("");
  const matches = (entry: Entry) => `${entry.title} ${entry.key}`.toLowerCase().includes(search.trim().toLowerCase());
  return (
    <Page title="Workflows" actions={<BeginButtons />}>
      <Loaded query={catalogue}>
        {(entries) =>
          entries.length === 0 ? (
            <Examples />
          ) : (
            <>
              <div className="filters">
                <input
                  type="search"
                  aria-label="Search"
                  placeholder="Search"
                  value={search}
                  onChange={(event) => setSearch(event.target.value)}
                />
              </div>
              {entries.some(matches) ? (
                <Table rows={entries.filter(matches)} rowKey={(entry) => entry.key} columns={columns} />
              ) : (
                <Empty icon={SearchX} title="No workflow matches" />
              )}
            </>
          )
        }
      </Loaded>
    </Page>
  );
}

function Standing({ entry: { published, draft } }: { entry: Entry }) {
  return (
    <div className="row">
      {published && <span className="numeric">v{published.version}</span>}
      {draft && <Badge tone="warning">Draft</Badge>}
    </div>
  );
}

function Enabled({ entry: { key, title, published } }: { entry: Entry }) {
  const editor = useCan("editor");
  const change = useAction(
    (on: boolean) => api.post(on ? "/v1/workflows/{key}/enable" : "/v1/workflows/{key}/disable", { path: { key } }),
    { refresh: workflowPaths },
  );
  return (
    <Switch
      label={`Enable ${title}`}
      checked={change.isPending ? change.variables : !!published?.enabled}
      disabled={!editor}
      onChange={change.mutate}
    />
  );
}
