import { api, useAll, type Schemas } from "../api";
import { download } from "../ui";

/** A workflow that is published, has a draft, or both. */
export interface Entry {
  key: string;
  title: string;
  updatedAt: string | null;
  published?: Schemas["Workflow"];
  draft?: Schemas["Draft"];
}

export const workflowPaths = ["/v1/workflows", "/v1/drafts", "/v1/schedules"];

export function usePublished(staleTime = 0) {
  return useAll("/v1/workflows", { query: { limit: 1000 } }, { staleTime });
}

export function useCatalogue() {
  const workflows = usePublished();
  const drafts = useAll("/v1/drafts", { query: { limit: 1000 } });
  return {
    data: workflows.data && drafts.data && merge(workflows.data, drafts.data),
    error: workflows.error ?? drafts.error,
    refetch: () => Promise.all([workflows.refetch(), drafts.refetch()]),
  };
}

function merge(workflows: Schemas["Workflow"][], drafts: Schemas["Draft"][]): Entry[] {
  const entries = new Map<string, Entry>();
  for (const published of workflows) {
    const { key, title, updatedAt } = published;
    entries.set(key, { key, title: title || key, updatedAt, published });
  }
  for (const draft of drafts) {
    const { key, title, updatedAt } = draft;
    entries.set(key, { key, title: title || key, ...entries.get(key), updatedAt, draft });
  }
  return [...entries.values()].sort((a, b) => a.title.localeCompare(b.title));
}

export async function exportFile(key: string, version: "current" | "draft") {
  const { name, text } = await api.get("/v1/workflows/{key}/export", { path: { key }, query: { version } });
  download(name, text);
}

/** The key at the top of a workflow file in YAML. The server checks it against the file. */
export function keyIn(file: string): string | undefined {
  return /^["']?key["']?\s*:\s*["']?([^\s"'#]+)/m.exec(file)?.[1];
}
