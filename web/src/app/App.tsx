import { useQuery } from "@tanstack/react-query";
import { api, hasStatus, MeContext, meKey, messageOf } from "../api";
import { Loaded, toast } from "../ui";
import "./app.css";
import { Shell } from "./Shell";
import { SignIn } from "./SignIn";

/** Uses up the code of a sign-in link, which must not stay in the browser's history. */
async function followSignInLink() {
  const token = new URLSearchParams(location.hash.slice(1)).get("token");
  if (!token) return;
  history.replaceState(null, "", location.pathname + location.search);
  await api.post("/auth/token", { body: { token } }).catch((error: unknown) => {
    toast(hasStatus(error, 401) ? "This sign-in link has been used, or has expired." : messageOf(error), "danger");
  });
}

async function whoAmI() {
  await followSignInLink();
  try {
    return await api.get("/v1/me");
  } catch (error) {
    if (hasStatus(error, 401)) return null;
    throw error;
  }
}

export function App() {
  const me = useQuery({ queryKey: meKey, queryFn: whoAmI });
  return (
    <Loaded query={me}>
      {(me) =>
        me ? (
          <MeContext value={me}>
            <Shell />
          </MeContext>
        ) : (
          <SignIn />
        )
      }
    </Loaded>
  );
}
