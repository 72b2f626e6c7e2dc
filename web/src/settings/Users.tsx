import { Users as UsersIcon } from "lucide-react";
import { useState } from "react";
import { api, fieldError, useAction, useAll, type Role, type Schemas } from "../api";
import { ActionDialog, Badge, Checkbox, Named, TextField, Time, type Column } from "../ui";
import { Collection, type EditorProps } from "./Collection";
import { namesIn } from "./names";
import { RoleField, roleWords } from "./RoleField";

type User = Schemas["User"];

const columns: Column<User>[] = [
  {
    title: "User",
    kind: "main",
    cell: ({ name, email, disabled }) => (
      <Named detail={email}>
        {name} {disabled && <Badge>Disabled</Badge>}
      </Named>
    ),
  },
  { title: "Role", cell: ({ role }) => roleWords[role].label },
  { title: "Groups", kind: "extra", cell: ({ groups }) => groups.join(", ") || <span className="faint">—</span> },
  { title: "Added", kind: "extra", cell: ({ createdAt }) => <Time value={createdAt} /> },
];

export function Users() {
  return (
    <Collection
      noun="user"
      icon={UsersIcon}
      intro="The people who can sign in and be given tasks."
      query={useAll("/v1/users", { query: { limit: 1000 } })}
      columns={columns}
      Editor={UserDialog}
      removal={{
        verb: "Delete",
        consequence: "Their sessions and tokens end with them. To keep the user, edit and disable them instead.",
        run: ({ id }) => api.delete("/v1/users/{id}", { path: { id } }),
      }}
    />
  );
}

function UserDialog({ item, others, onClose }: EditorProps<User>) {
  const [name, setName] = useState(item?.name ?? "");
  const [email, setEmail] = useState(item?.email ?? "");
  const [role, setRole] = useState<Role>(item?.role ?? (others.length === 0 ? "admin" : "task-only"));
  const [groups, setGroups] = useState(item?.groups.join(", ") ?? "");
  const [password, setPassword] = useState("");
  const [disabled, setDisabled] = useState(item?.disabled ?? false);
  const body = { name, email, role, groups: namesIn(groups), password: password || undefined };
  const save = useAction(
    () =>
      item
        ? api.patch("/v1/users/{id}", { path: { id: item.id }, body: { ...body, disabled } })
        : api.post("/v1/users", { body }),
    {
      inline: true,
      refresh: ["/v1/users", "/v1/people", "me"],
      onSuccess: onClose,
    },
  );
  const error = (field: string) => fieldError(save.error, field);
  return (
    <ActionDialog
      title={item ? `Edit ${item.name}` : "Add a user"}
      submit="Save"
      action={save}
      fields={["name", "email", "groups", "password"]}
      onClose={onClose}
    >
      <TextField label="Name" required value={name} onChange={setName} error={error("name")} />
      <TextField
        label="Email"
        inputMode="email"
        autoCapitalize="none"
        required
        value={email}
        onChange={setEmail}
        error={error("email")}
      />
      <RoleField value={role} onChange={setRole} />
      <TextField
        label="Groups"
        hint="Separated by commas. A task can go to a whole group."
        value={groups}
        onChange={setGroups}
        error={error("groups")}
      />
      <TextField
        label="Password"
        type="password"
        autoComplete="new-password"
        hint={
          item?.hasPassword
            ? "Leave it empty to keep the one they have."
            : "Without one they use single sign-on, or the links in their mail."
        }
        value={password}
        onChange={setPassword}
        error={error("password")}
      />
      {item && (
        <Checkbox label="Disabled: cannot sign in or be given tasks" checked={disabled} onChange={setDisabled} />
      )}
    </ActionDialog>
  );
}
