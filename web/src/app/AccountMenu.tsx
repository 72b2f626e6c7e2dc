import { KeyRound, LogOut, Monitor, Moon, Sun } from "lucide-react";
import { useState } from "react";
import { api, fieldError, useAction, useMe } from "../api";
import { ActionDialog, Menu, TextField } from "../ui";
import { chooseTheme } from "./theme";

export function AccountMenu() {
  const me = useMe();
  const [changing, setChanging] = useState(false);
  const signOut = useAction(() => api.post("/auth/sign-out"), { onSuccess: () => location.assign("/") });
  return (
    <>
      <Menu
        align="start"
        trigger={
          <button type="button" className="nav-item account" aria-label={`Account: ${me.name}`}>
            <span className="avatar">{[...me.name][0]}</span>
            <span className="nav-label truncate">{me.name}</span>
          </button>
        }
        items={[
          { label: "Light", icon: Sun, onSelect: () => chooseTheme("light") },
          { label: "Dark", icon: Moon, onSelect: () => chooseTheme("dark") },
          { label: "Follow the system", icon: Monitor, onSelect: () => chooseTheme("system") },
          "separator",
          !!me.user?.hasPassword && { label: "Change password", icon: KeyRound, onSelect: () => setChanging(true) },
          { label: "Sign out", icon: LogOut, onSelect: () => signOut.mutate() },
        ]}
      />
      {changing && <PasswordDialog onClose={() => setChanging(false)} />}
    </>
  );
}

function PasswordDialog({ onClose }: { onClose: () => void }) {
  const [current, setCurrent] = useState("");
  const [password, setPassword] = useState("");
  const change = useAction(() => api.put("/v1/me/password", { body: { current, password } }), {
    inline: true,
    done: "Password changed",
    onSuccess: onClose,
  });
  return (
    <ActionDialog
      title="Change password"
      submit="Change password"
      action={change}
      fields={["current", "password"]}
      onClose={onClose}
    >
      <TextField
        label="Current password"
        type="password"
        autoComplete="current-password"
        required
        value={current}
        onChange={setCurrent}
        error={fieldError(change.error, "current")}
      />
      <TextField
        label="New password"
        hint="You will be signed out everywhere else."
        type="password"
        autoComplete="new-password"
        required
        value={password}
        onChange={setPassword}
        error={fieldError(change.error, "password")}
      />
    </ActionDialog>
  );
}
