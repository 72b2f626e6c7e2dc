import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { createContext, use } from "react";
import { api } from "../api";
import type { Catalog } from "../graph/catalog";
import type { Position } from "../graph/definition";
import type { NodeProblems } from "./problems";
import type { DraftSession, SessionState } from "./session";

export interface Editor extends SessionState {
  session: DraftSession;
  catalog: Catalog;
  problems: NodeProblems;
  readOnly: boolean;
  nameOf: (key: string) => string;
  select: (key: string | null) => void;
}

export const EditorContext = createContext<Editor | null>(null);

export function useEditor(): Editor {
  const editor = use(EditorContext);
  if (!editor) throw new Error("not inside the editor");
  return editor;
}

/** The node types and variables at a place. They are read again when the occasion is another. */
export function usePlace(query: Position | { node: string }, occasion: string | number) {
  const { session, draft } = useEditor();
  return useQuery({
    queryKey: ["place", draft.key, query, occasion],
    queryFn: async ({ signal }) => {
      await session.save().catch(() => undefined); // the last draft that was saved will do
      return api.get("/v1/workflows/{key}/draft/place", { path: { key: draft.key }, query, signal });
    },
    placeholderData: keepPreviousData,
    gcTime: 0,
  }).data;
}
