import { createContext, use } from "react";
import type { Schemas } from "./client";

export type Role = Schemas["Me"]["role"];

/** From the lowest up. Each may do all that those before it may. */
export const roles: Role[] = ["task-only", "viewer", "operator", "editor", "admin"];

export const MeContext = createContext<Schemas["Me"] | null>(null);

export function useMe(): Schemas["Me"] {
  const me = use(MeContext);
  if (!me) throw new Error("nobody is signed in");
  return me;
}

/** Whether the user has this role or a higher one. */
export function useCan(needed: Role): boolean {
  return roles.indexOf(useMe().role) >= roles.indexOf(needed);
}
