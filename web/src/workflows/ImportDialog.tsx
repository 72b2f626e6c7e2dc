import { useState } from "react";
import { Link, useLocation } from "wouter";
import { api, hasStatus, isObject, parseJson, useAction } from "../api";
import { ActionDialog, Dialog, Field, links, Notice, Segments } from "../ui";
import { keyIn, workflowPaths } from "./catalogue";

const formats = [
  { value: "trellis", label: "Workflow file" },
  { value: "nocobase", label: "NocoBase export" },
] as const;

const hints = {
  trellis: "YAML or JSON. It opens as a draft, for you to check and publish.",
  nocobase: "The JSON of workflows:get?appends=nodes. It is translated and published at once.",
};

/** Makes the file the draft of its workflow, unless that would lose someone's edits. */
async function importAsDraft(text: string) {
  const json = text.trimStart().startsWith("{") && parseJson(text);
  const key = isObject(json) ? json.key : keyIn(text);
  if (typeof key !== "string") throw new Error("This is not a workflow file: it has no key.");
  const existing = await api.get("/v1/workflows/{key}/draft", { path: { key } }).catch((error: unknown) => {
    if (!hasStatus(error, 404)) throw error;
  });
  if (existing?.unpublished)
    throw new Error(`The workflow ${key} has unpublished edits. Publish or discard them first.`);
  return api.put("/v1/workflows/{key}/draft", { path: { key }, query: { revision: existing?.revision }, text });
}

export function ImportDialog({ onClose }: { onClose: () => void }) {
  const [, navigate] = useLocation();
  const [format, setFormat] = useState<keyof typeof hints>("trellis");
  const [file, setFile] = useState<File>();
  const load = useAction(
    async () => {
      const text = (await file?.text()) ?? "";
      if (format === "nocobase") return api.post("/v1/import/nocobase", { text });
      navigate(links.workflow((await importAsDraft(text)).key));
    },
    { inline: true, refresh: workflowPaths },
  );

  if (load.data) {
    const { key, version, enabled, warnings } = load.data;
    return (
      <Dialog
        title="Imported"
        onClose={onClose}
        footer={
          <Link className="button primary" href={links.workflow(key)}>
            Open
          </Link>
        }
      >
        <p>
          <strong>{key}</strong> is published as version {version}, and is {enabled ? "enabled" : "disabled"}.
        </p>
        {warnings.map(({ node, message }, index) => (
          <Notice key={index} tone="warning">
            {node && <code>{node}: </code>}
            {message}
          </Notice>
        ))}
      </Dialog>
    );
  }
  return (
    <ActionDialog title="Import a workflow" submit="Import" action={load} onClose={onClose}>
      <div>
        <Segments label="Format" value={format} options={formats} onChange={setFormat} />
      </div>
      <Field label="File" hint={hints[format]}>
        <input type="file" accept=".yaml,.yml,.json" required onChange={(event) => setFile(event.target.files?.[0])} />
      </Field>
    </ActionDialog>
  );
}
