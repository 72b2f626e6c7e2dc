import { Variable as VariableIcon } from "lucide-react";
import { useState } from "react";
import { api, fieldError, parseJson, toJson, useAction, useAll, type Schemas } from "../api";
import { ActionDialog, Badge, Field, Named, Segments, TextField, Time, type Column } from "../ui";
import { Collection, nameTaken, type EditorProps } from "./Collection";

type Variable = Schemas["Variable"];

const kinds = [
  { value: "text", label: "Text" },
  { value: "json", label: "JSON" },
  { value: "secret", label: "Secret" },
] as const;

const kindOf = ({ secret, value }: Variable) => (secret ? "secret" : typeof value === "string" ? "text" : "json");
const textOf = ({ secret, value }: Variable, indent?: number) =>
  secret ? "" : typeof value === "string" ? value : toJson(value ?? null, indent);

const columns: Column<Variable>[] = [
  {
    title: "Variable",
    kind: "main",
    cell: (variable) => (
      <Named detail={variable.secret ? "••••••••" : textOf(variable).slice(0, 300)}>{variable.name}</Named>
    ),
  },
  {
    title: "Kind",
    cell: (variable) => (
      <Badge tone={variable.secret ? "warning" : "neutral"}>
        {kinds.find(({ value }) => value === kindOf(variable))?.label}
      </Badge>
    ),
  },
  { title: "Changed", kind: "extra", cell: ({ updatedAt }) => <Time value={updatedAt} /> },
];

export function Variables() {
  return (
    <Collection
      noun="variable"
      icon={VariableIcon}
      intro={
        <>
          Values and secrets that every workflow can read as <code>env.NAME</code>.
        </>
      }
      query={useAll("/v1/env")}
      columns={columns}
      Editor={VariableDialog}
      removal={{
        verb: "Delete",
        consequence: "Workflows that read it will no longer find it.",
        run: ({ name }) => api.delete("/v1/env/{name}", { path: { name } }),
      }}
    />
  );
}

function VariableDialog(props: EditorProps<Variable>) {
  const { item, onClose } = props;
  const [name, setName] = useState(item?.name ?? "");
  const [kind, setKind] = useState<(typeof kinds)[number]["value"]>(item ? kindOf(item) : "text");
  const [text, setText] = useState(item ? textOf(item, 2) : "");
  const secret = kind === "secret";
  const taken = nameTaken(props, name);
  const save = useAction(
    async () =>
      api.put("/v1/env/{name}", { path: { name }, body: { secret, value: kind === "json" ? parseJson(text) : text } }),
    { inline: true, refresh: ["/v1/env"], onSuccess: onClose },
  );
  return (
    <ActionDialog
      title={item ? `Edit ${name}` : "Add a variable"}
      submit="Save"
      action={save}
      disabled={!!taken}
      fields={["name", "value"]}
      onClose={onClose}
    >
      <TextField
        label="Name"
        placeholder="PAYMENTS_URL"
        required
        disabled={!!item}
        value={name}
        onChange={setName}
        error={taken ?? fieldError(save.error, "name")}
      />
      <div>
        <Segments label="Kind" value={kind} options={kinds} onChange={setKind} />
      </div>
      <Field
        label="Value"
        hint={secret && "It is stored encrypted, masked in history, and never shown again."}
        error={fieldError(save.error, "value")}
      >
        <textarea
          className="mono"
          rows={4}
          required={kind !== "text"}
          spellCheck={false}
          autoComplete="off"
          value={text}
          onChange={(event) => setText(event.target.value)}
        />
      </Field>
    </ActionDialog>
  );
}
