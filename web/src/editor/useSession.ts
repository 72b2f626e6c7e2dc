import { useEffect, useState } from "react";
import { messageOf, useMe, type Schemas } from "../api";
import { toast } from "../ui";
import { DraftSession } from "./session";

const checkEvery = 5000;

/** The last session of each person on each workflow, which may hold changes that are not saved. */
const held = new Map<string, DraftSession>();

addEventListener("beforeunload", (event) => {
  if ([...held.values()].some((session) => session.read().unsaved)) event.preventDefault();
});

/**
 * Keeps a session in step with the server for as long as it is shown, and saves it on leaving.
 * If that fails, as when the sign-in has ended, the same person's next visit takes it up.
 */
export function useSession(first: Schemas["Draft"]): DraftSession {
  const me = useMe();
  const name = `${me.user?.id ?? me.name} ${first.key}`;
  const [session] = useState(() => {
    const left = held.get(name);
    return left?.read().unsaved ? left : new DraftSession(first);
  });
  useEffect(() => {
    held.set(name, session);
    const check = () => void (document.hidden || session.check());
    if (session.read().unsaved) check();
    const timer = setInterval(check, checkEvery);
    addEventListener("focus", check);
    return () => {
      clearInterval(timer);
      removeEventListener("focus", check);
      session.save().catch((error) => {
        toast(
          `Your changes are not saved. Open the workflow again in this tab to go on. ${messageOf(error)}`,
          "danger",
        );
      });
    };
  }, [name, session]);
  return session;
}
