import { PanelBottom, RotateCcw } from "lucide-react";
import { useMemo, useState } from "react";
import { Link } from "wouter";
import { refresh, useApi, useCan, useLive, type Schemas } from "../api";
import { namer, useCatalog } from "../graph/catalog";
import { findNode, type Definition } from "../graph/definition";
import { Graph } from "../graph/Graph";
import { marksOf } from "../graph/marks";
import { TypeIcon } from "../graph/parts";
import { START } from "../graph/scene";
import { Bar, SidePanel } from "../graph/Workbench";
import { Button, ErrorState, links, Loaded, Loading, StatusBadge, useTitle } from "../ui";
import { Controls } from "./Controls";
import { JobPages } from "./JobPages";
import { Overview } from "./Overview";
import { People } from "./People";
import { RetryDialog } from "./RetryDialog";

/** One execution, drawn live on the version of the workflow that it runs. */
export function ExecutionPage({ id }: { id: string }) {
  const execution = useApi("/v1/executions/{id}", { path: { id } });
  const nodes = useApi("/v1/executions/{id}/nodes", { path: { id } });
  useCatalog(); // so that it is read meanwhile
  // In this order, the jobs are never older than the status that ends the following.
  useLive(execution.data && !execution.data.finishedAt ? { execution: id } : null, async () => {
    await execution.refetch();
    await refresh("/v1/executions/{id}/");
  });
  return <Loaded query={execution}>{(data) => <Run key={id} execution={data} nodes={nodes} />}</Loaded>;
}

interface RunProps {
  execution: Schemas["Execution"];
  nodes: { data?: { items: Schemas["NodeSummary"][] }; error: Error | null; refetch: () => unknown };
}

function Run({ execution, nodes }: RunProps) {
  const { id, version, status, waitingFor } = execution;
  const operator = useCan("operator");
  const catalog = useCatalog();
  const workflow = useApi("/v1/workflows/{key}", { path: { key: execution.workflow }, query: { version } });
  const [selected, select] = useState<string | null>(null);
  const [retry, setRetry] = useState<{ from?: string }>();
  const title = workflow.data?.title || execution.workflow;
  useTitle(`${title}: ${id}`);

  const definition = workflow.data?.definition as Definition | undefined;
  const summaries = nodes.data?.items;
  const marks = useMemo(() => summaries && marksOf(summaries, waitingFor), [summaries, waitingFor]);
  const nameOf = useMemo(() => namer(definition, catalog.data), [definition, catalog.data]);
  const failed = [workflow, catalog, nodes].find((query) => query.error && !query.data);
  const node = selected ? findNode(definition?.nodes ?? [], selected) : undefined;
  const instruction = node && catalog.data?.get(node.type);
  const own = summaries?.filter((summary) => summary.node === selected) ?? [];

  return (
    <div className="bench">
      <Bar
        back={{ href: links.executions({}), label: "All executions" }}
        title={<Link href={links.workflow(execution.workflow)}>{title}</Link>}
        badge={
          <span role="status">
            <StatusBadge status={status} />
          </span>
        }
        detail={`Version ${version} · ${id}`}
      >
        <Button className="narrow-only" icon={PanelBottom} onClick={() => select(START)}>
          Details
        </Button>
        {operator && <Controls execution={execution} onRetry={() => setRetry({})} />}
      </Bar>
      <div className="bench-body">
        {definition && catalog.data && marks ? (
          <Graph
            {...{ definition, marks, selected }}
            catalog={catalog.data}
            completed={status === "completed"}
            focus={execution.error?.node || waitingFor[0]?.node}
            onSelect={select}
          />
        ) : failed ? (
          <ErrorState error={failed.error} retry={failed.refetch} />
        ) : (
          <Loading />
        )}
        {selected ? (
          <SidePanel
            key={selected}
            title={nameOf(selected)}
            detail={node && `${instruction?.title ?? node.type} · ${selected}`}
            icon={<TypeIcon instruction={instruction} />}
            onClose={() => select(null)}
            actions={
              operator &&
              execution.finishedAt &&
              own.length > 0 && (
                <Button size="small" icon={RotateCcw} onClick={() => setRetry({ from: selected })}>
                  Retry from here
                </Button>
              )
            }
          >
            {own.length > 0 ? (
              <JobPages id={id} node={selected} summaries={own} />
            ) : (
              <p className="muted">
                {execution.finishedAt ? "The execution did not come this way." : "The execution has not come here yet."}
              </p>
            )}
            <People id={id} node={selected} />
          </SidePanel>
        ) : (
          <Overview
            {...{ execution, nameOf }}
            summaries={summaries ?? []}
            onSelect={select}
            onClose={selected === START ? () => select(null) : undefined}
          />
        )}
      </div>
      {retry && <RetryDialog {...{ execution, nameOf }} from={retry.from} onClose={() => setRetry(undefined)} />}
    </div>
  );
}
