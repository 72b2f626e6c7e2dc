import { KeyRound } from "lucide-react";
import { useState } from "react";
import { api, useAction, useAll, type Role, type Schemas } from "../api";
import { ActionDialog, Button, CopyButton, Dialog, Field, Named, TextField, Time, type Column } from "../ui";
import { Collection, type EditorProps } from "./Collection";
import { namesIn } from "./names";
import { RoleField, roleWords } from "./RoleField";

type Token = Schemas["Token"];

const columns: Column<Token>[] = [
  {
    title: "Token",
    kind: "main",
    cell: ({ name, workflows }) => (
      <Named detail={workflows?.length ? `Only ${workflows.join(", ")}` : "All workflows"}>{name}</Named>
    ),
  },
  { title: "Role", cell: ({ role }) => roleWords[role].label },
  { title: "Made", kind: "extra", cell: ({ createdAt }) => <Time value={createdAt} /> },
  { title: "Expires", kind: "extra", cell: ({ expiresAt }) => (expiresAt ? <Time value={expiresAt} /> : "Never") },
];

export function Tokens() {
  return (
    <Collection
      noun="token"
      icon={KeyRound}
      intro="Credentials for programs that call the API."
      query={useAll("/v1/tokens")}
      columns={columns}
      Editor={TokenDialog}
      fixed
      removal={{
        verb: "Revoke",
        consequence: "Whatever uses it will be refused from now on.",
        run: ({ id }) => api.delete("/v1/tokens/{id}", { path: { id } }),
      }}
    />
  );
}

function TokenDialog({ onClose }: EditorProps<Token>) {
  const [name, setName] = useState("");
  const [role, setRole] = useState<Role>("operator");
  const [workflows, setWorkflows] = useState("");
  const [user, setUser] = useState("");
  const [expiresIn, setExpiresIn] = useState("90d");
  const only = namesIn(workflows);
  const body = {
    name,
    role,
    workflows: only.length > 0 ? only : undefined,
    user: user || undefined,
    expiresIn: expiresIn || undefined,
  };
  const create = useAction(() => api.post("/v1/tokens", { body }), { inline: true, refresh: ["/v1/tokens"] });

  const token = create.data?.token;
  if (token) {
    return (
      <Dialog
        title="Copy the token now"
        onClose={onClose}
        footer={
          <Button variant="primary" onClick={onClose}>
            Done
          </Button>
        }
      >
        <p>It will not be shown again.</p>
        <div className="row">
          <input
            className="mono"
            aria-label="Token"
            readOnly
            value={token}
            onFocus={(event) => event.target.select()}
          />
          <CopyButton text={token} />
        </div>
      </Dialog>
    );
  }
  return (
    <ActionDialog title="Add a token" submit="Create" action={create} onClose={onClose}>
      <TextField label="Name" hint="The audit log shows it." required value={name} onChange={setName} />
      <RoleField value={role} onChange={setRole} />
      <TextField
        label="Only these workflows"
        hint="Keys, separated by commas. Leave it empty for all."
        value={workflows}
        onChange={setWorkflows}
      />
      <TextField
        label="Acts for"
        hint="The email address of a user whose tasks it may decide, if any."
        value={user}
        onChange={setUser}
      />
      <Field label="Expires">
        <select value={expiresIn} onChange={(event) => setExpiresIn(event.target.value)}>
          {[7, 30, 90, 365].map((days) => (
            <option key={days} value={`${days}d`}>
              In {days} days
            </option>
          ))}
          <option value="">Never</option>
        </select>
      </Field>
    </ActionDialog>
  );
}
