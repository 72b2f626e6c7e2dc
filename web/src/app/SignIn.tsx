import { useState } from "react";
import { api, meKey, queryClient, urlOf, useAction, useApi } from "../api";
import icon from "../icon.svg";
import { Button, ErrorNotice, TextField, useTitle } from "../ui";

export function SignIn() {
  useTitle("Sign in");
  const methods = useApi("/auth/methods");
  const [byToken, setByToken] = useState(false);
  const [email, setEmail] = useState("");
  const [secret, setSecret] = useState("");
  const signIn = useAction(
    () =>
      byToken
        ? api.post("/auth/token", { body: { token: secret } })
        : api.post("/auth/sign-in", { body: { email, password: secret } }),
    {
      inline: true,
      onSuccess: (me) => {
        // What the last person read is not for this one.
        queryClient.removeQueries({ type: "inactive" });
        queryClient.setQueryData(meKey, me);
      },
    },
  );
  function switchMethod() {
    setByToken(!byToken);
    setSecret("");
    signIn.reset();
  }

  return (
    <main className="sign-in stack">
      <img src={icon} alt="" width={40} height={40} />
      <h1>Sign in to Trellis</h1>
      <form
        className="card stack"
        onSubmit={(event) => {
          event.preventDefault();
          signIn.mutate();
        }}
      >
        {!byToken && (
          <TextField
            label="Email"
            inputMode="email"
            autoCapitalize="none"
            autoComplete="username"
            required
            autoFocus
            value={email}
            onChange={setEmail}
          />
        )}
        <TextField
          label={byToken ? "Token" : "Password"}
          hint={
            byToken && "The first admin token is TRELLIS_TOKEN, or the file named token in the server's data folder."
          }
          type="password"
          autoComplete={byToken ? "off" : "current-password"}
          required
          value={secret}
          onChange={setSecret}
        />
        <ErrorNotice error={signIn.error} />
        <Button type="submit" variant="primary" size="large" busy={signIn.isPending}>
          Sign in
        </Button>
        {methods.data?.oidc && (
          <a
            className="button large"
            href={urlOf("/auth/oidc", { query: { next: location.pathname + location.search } })}
          >
            Use single sign-on
          </a>
        )}
      </form>
      <Button variant="ghost" onClick={switchMethod}>
        {byToken ? "Use a password instead" : "Use a token instead"}
      </Button>
    </main>
  );
}
