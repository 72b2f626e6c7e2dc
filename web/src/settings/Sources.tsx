import { Database } from "lucide-react";
import { useState } from "react";
import { api, fieldError, sentence, useAction, useAll, type Schemas } from "../api";
import { ActionDialog, Button, Dialog, Named, Notice, TextField, Time, type Column } from "../ui";
import { Collection, nameTaken, type EditorProps } from "./Collection";

type Source = Schemas["Source"];

const kinds: Record<Source["kind"], string> = { postgres: "PostgreSQL", mysql: "MySQL", sqlite: "SQLite" };

const columns: Column<Source>[] = [
  { title: "Data source", kind: "main", cell: ({ name }) => <Named>{name}</Named> },
  { title: "Kind", cell: ({ kind }) => kinds[kind] },
  { title: "Changed", kind: "extra", cell: ({ updatedAt }) => <Time value={updatedAt} /> },
];

export function Sources() {
  return (
    <Collection
      noun="source"
      icon={Database}
      intro="Your own databases, which workflows read and write by name."
      query={useAll("/v1/sources")}
      columns={columns}
      Editor={SourceDialog}
      removal={{
        verb: "Remove",
        consequence: "Workflows that use it will fail. The data in it stays as it is.",
        run: ({ name }) => api.delete("/v1/sources/{name}", { path: { name } }),
      }}
    />
  );
}

function SourceDialog(props: EditorProps<Source>) {
  const { item, onClose } = props;
  const [name, setName] = useState(item?.name ?? "");
  const [url, setUrl] = useState("");
  const taken = nameTaken(props, name);
  const save = useAction(() => api.put("/v1/sources/{name}", { path: { name }, body: { url } }), {
    inline: true,
    refresh: ["/v1/sources"],
    onSuccess: ({ warning }) => !warning && onClose(),
  });
  if (save.data?.warning) {
    return (
      <Dialog title={`Connected to ${name}`} onClose={onClose} footer={<Button onClick={onClose}>Done</Button>}>
        <Notice tone="warning">{sentence(save.data.warning)}</Notice>
      </Dialog>
    );
  }
  return (
    <ActionDialog
      title={item ? `Edit ${name}` : "Add a data source"}
      submit="Connect"
      action={save}
      disabled={!!taken}
      fields={["name", "url"]}
      onClose={onClose}
    >
      <TextField
        label="Name"
        placeholder="shop"
        required
        disabled={!!item}
        value={name}
        onChange={setName}
        error={taken ?? fieldError(save.error, "name")}
      />
      <TextField
        label="Address"
        placeholder="postgres://user:password@host/database"
        hint="A postgres://, mysql:// or sqlite:/// URL. It is tried first, and never shown again."
        required
        spellCheck={false}
        value={url}
        onChange={setUrl}
        error={fieldError(save.error, "url")}
      />
    </ActionDialog>
  );
}
