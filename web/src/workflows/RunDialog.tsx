import { useState } from "react";
import { useLocation } from "wouter";
import { api, useAction, useApi } from "../api";
import { SchemaForm } from "../forms/SchemaForm";
import type { Definition } from "../graph/definition";
import { ActionDialog, links, Loaded } from "../ui";

/** Starts the published version, with a form made from its input schema. */
export function RunDialog({ workflowKey: key, onClose }: { workflowKey: string; onClose: () => void }) {
  const [, navigate] = useLocation();
  const [input, setInput] = useState<unknown>({});
  const workflow = useApi("/v1/workflows/{key}", { path: { key } }, { gcTime: 0 });
  const start = useAction(() => api.post("/v1/workflows/{key}/executions", { path: { key }, body: { input } }), {
    inline: true,
    onSuccess: (execution) => navigate(links.execution(execution.id)),
  });
  return (
    <ActionDialog
      title={`Run ${workflow.data?.title || key}`}
      submit="Run"
      action={start}
      fields={["input"]}
      disabled={!workflow.data}
      onClose={onClose}
    >
      <Loaded query={workflow}>
        {({ version, definition }) => (
          <>
            <p className="muted">Version {version} runs, and its work is really done.</p>
            <SchemaForm
              schema={(definition as Definition).input ?? { title: "Input" }}
              value={input}
              onChange={setInput}
              error={start.error}
              field="input"
            />
          </>
        )}
      </Loaded>
    </ActionDialog>
  );
}
