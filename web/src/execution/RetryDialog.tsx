import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { useLocation } from "wouter";
import { api, useAction, useApi, type Schemas } from "../api";
import { Section } from "../graph/Workbench";
import { ActionDialog, Badge, Checkbox, ErrorNotice, formatCount, links, Loading } from "../ui";

const namedAtMost = 30;

interface RetryDialogProps {
  execution: Schemas["Execution"];
  /** A node to run again even if it resolved. */
  from?: string;
  nameOf: (node: string) => string;
  onClose: () => void;
}

export function RetryDialog({ execution, from, nameOf, onClose }: RetryDialogProps) {
  const [, navigate] = useLocation();
  const [onCurrent, setOnCurrent] = useState(false);
  const current = useApi("/v1/workflows/{key}", { path: { key: execution.workflow } }).data?.version;
  const request = { path: { id: execution.id }, body: { from, version: onCurrent ? "current" : "same" } } as const;
  const plan = useQuery({
    queryKey: ["retry", request],
    queryFn: () => api.post("/v1/executions/{id}/retry/preview", request),
  });
  const retry = useAction(() => api.post("/v1/executions/{id}/retry", request), {
    inline: true,
    onSuccess: (started) => navigate(links.execution(started.id)),
  });
  const list = (title: string, counts: Schemas["NodeCount"][]) =>
    counts.length > 0 && (
      <Section title={title}>
        <div className="row wrap">
          {counts.slice(0, namedAtMost).map(({ node, jobs }) => (
            <Badge key={node}>
              {nameOf(node)}
              {jobs > 1 && ` ×${formatCount(jobs)}`}
            </Badge>
          ))}
          {counts.length > namedAtMost && <span className="small muted">and {counts.length - namedAtMost} more</span>}
        </div>
      </Section>
    );
  return (
    <ActionDialog
      title={from ? `Retry from ${nameOf(from)}` : "Retry this execution"}
      submit="Retry"
      action={retry}
      disabled={!plan.data}
      onClose={onClose}
    >
      <p className="muted">A new execution takes over the results that are kept, and goes on from there.</p>
      {current !== undefined && current !== execution.version && (
        <Checkbox
          label={`Use the current version, ${current}, instead of version ${execution.version}`}
          checked={onCurrent}
          onChange={setOnCurrent}
        />
      )}
      {plan.isPending && <Loading />}
      <ErrorNotice error={plan.error} />
      {plan.data && list("Kept", plan.data.kept)}
      {plan.data && list("Run again", plan.data.again)}
    </ActionDialog>
  );
}
