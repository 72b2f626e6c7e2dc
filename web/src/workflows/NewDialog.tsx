import { useState } from "react";
import { useLocation } from "wouter";
import { api, fieldError, hasStatus, toJson, useAction } from "../api";
import { ActionDialog, links, TextField } from "../ui";

function keyFor(title: string): string {
  const words = title
    .normalize("NFD")
    .replace(/\p{M}/gu, "")
    .toLowerCase()
    .match(/[a-z0-9]+/g);
  return words?.join("-") ?? "";
}

export function NewDialog({ onClose }: { onClose: () => void }) {
  const [, navigate] = useLocation();
  const [title, setTitle] = useState("");
  const [typedKey, setKey] = useState<string>();
  const key = typedKey ?? keyFor(title);
  const create = useAction(
    () => api.put("/v1/workflows/{key}/draft", { path: { key }, text: toJson({ key, title, nodes: [] }) }),
    {
      inline: true,
      onSuccess: () => navigate(links.workflow(key)),
    },
  );
  const taken = hasStatus(create.error, 409) ? "Another workflow has this key." : undefined;
  return (
    <ActionDialog
      title="New workflow"
      submit="Create"
      action={taken ? { ...create, error: null } : create}
      fields={["key"]}
      onClose={onClose}
    >
      <TextField label="Title" placeholder="Refund an order" required value={title} onChange={setTitle} />
      <TextField
        label="Key"
        hint="Names it in URLs and in other workflows. It cannot be changed later."
        required
        value={key}
        onChange={setKey}
        error={taken ?? fieldError(create.error, "key")}
      />
    </ActionDialog>
  );
}
