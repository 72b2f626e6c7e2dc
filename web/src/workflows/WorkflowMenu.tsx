import { Activity, Copy, Download, Play, Trash2 } from "lucide-react";
import { useState } from "react";
import { useLocation } from "wouter";
import { api, useAction, useCan } from "../api";
import { ActionDialog, links, Menu, TextField } from "../ui";
import { exportFile, workflowPaths, type Entry } from "./catalogue";
import { RunDialog } from "./RunDialog";

export function WorkflowMenu({ entry }: { entry: Entry }) {
  const { key, published } = entry;
  const [, navigate] = useLocation();
  const [operator, editor] = [useCan("operator"), useCan("editor")];
  const [dialog, setDialog] = useState<"run" | "duplicate" | "delete">();
  const close = () => setDialog(undefined);
  const download = useAction(() => exportFile(key, published ? "current" : "draft"));
  return (
    <>
      <Menu
        label={`Actions for ${entry.title}`}
        items={[
          operator && !!published && { label: "Run", icon: Play, onSelect: () => setDialog("run") },
          !!published && {
            label: "Executions",
            icon: Activity,
            onSelect: () => navigate(links.executions({ workflow: key })),
          },
          editor && { label: "Duplicate", icon: Copy, onSelect: () => setDialog("duplicate") },
          { label: "Export", icon: Download, onSelect: () => download.mutate() },
          editor && "separator",
          editor && { label: "Delete", icon: Trash2, danger: true, onSelect: () => setDialog("delete") },
        ]}
      />
      {dialog === "run" && <RunDialog workflowKey={key} onClose={close} />}
      {dialog === "duplicate" && <DuplicateDialog entry={entry} onClose={close} />}
      {dialog === "delete" && <DeleteDialog entry={entry} onClose={close} />}
    </>
  );
}

interface DialogProps {
  entry: Entry;
  onClose: () => void;
}

function DuplicateDialog({ entry, onClose }: DialogProps) {
  const [, navigate] = useLocation();
  const [key, setKey] = useState(`${entry.key}-copy`);
  const duplicate = useAction(
    () => api.post("/v1/workflows/{key}/duplicate", { path: { key: entry.key }, body: { key } }),
    {
      inline: true,
      onSuccess: (draft) => navigate(links.workflow(draft.key)),
    },
  );
  return (
    <ActionDialog title={`Duplicate ${entry.title}`} submit="Duplicate" action={duplicate} onClose={onClose}>
      <TextField label="Key of the copy" hint="The copy begins as a draft." required value={key} onChange={setKey} />
    </ActionDialog>
  );
}

function DeleteDialog({ entry: { key, title, published, draft }, onClose }: DialogProps) {
  const remove = useAction(
    () =>
      published
        ? api.delete("/v1/workflows/{key}", { path: { key } })
        : api.delete("/v1/workflows/{key}/draft", { path: { key }, query: { revision: draft?.revision } }),
    { inline: true, refresh: workflowPaths, done: "Workflow deleted", onSuccess: onClose },
  );
  return (
    <ActionDialog title={`Delete ${title}?`} submit="Delete" danger action={remove} onClose={onClose}>
      <p>This cannot be undone.{published && " Its triggers and draft go with it; its finished executions stay."}</p>
    </ActionDialog>
  );
}
