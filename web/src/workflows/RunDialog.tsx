import { useState } from "react";
import { useLocation } from "wouter";
import { api, parseJson, useAction } from "../api";
import { ActionDialog, Field, links } from "../ui";

export function RunDialog({ workflowKey: key, onClose }: { workflowKey: string; onClose: () => void }) {
  const [, navigate] = useLocation();
  const [input, setInput] = useState("{}");
  const run = useAction(
    async () => api.post("/v1/workflows/{key}/executions", { path: { key }, body: { input: parseJson(input) } }),
    {
      inline: true,
      onSuccess: (execution) => navigate(links.execution(execution.id)),
    },
  );
  return (
    <ActionDialog title={`Run ${key}`} submit="Run" action={run} onClose={onClose}>
      <Field label="Input" hint="As JSON. The published version runs, and its work is really done.">
        <textarea
          className="mono"
          rows={8}
          required
          spellCheck={false}
          value={input}
          onChange={(event) => setInput(event.target.value)}
        />
      </Field>
    </ActionDialog>
  );
}
