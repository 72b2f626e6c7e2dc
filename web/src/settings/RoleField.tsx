import { roles, type Role } from "../api";
import { Field } from "../ui";

export const roleWords: Record<Role, { label: string; may: string }> = {
  "task-only": { label: "Tasks only", may: "Sees only an inbox of their own tasks." },
  viewer: { label: "Viewer", may: "Reads workflows and executions." },
  operator: { label: "Operator", may: "Also starts, cancels and retries executions." },
  editor: { label: "Editor", may: "Also changes and publishes workflows." },
  admin: { label: "Admin", may: "May do everything, including these settings." },
};

export function RoleField({ value, onChange }: { value: Role; onChange: (role: Role) => void }) {
  return (
    <Field label="Role" hint={roleWords[value].may}>
      <select value={value} onChange={(event) => onChange(event.target.value as Role)}>
        {roles.map((role) => (
          <option key={role} value={role}>
            {roleWords[role].label}
          </option>
        ))}
      </select>
    </Field>
  );
}
