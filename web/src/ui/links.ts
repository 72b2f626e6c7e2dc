import { urlOf } from "../api/client";

/** The addresses of the UI's pages. */
export const links = {
  workflow: (key: string) => `/workflows/${encodeURIComponent(key)}`,
  execution: (id: string) => `/executions/${encodeURIComponent(id)}`,
  executions: (query: { workflow?: string; status?: string; parent?: string; tag?: string }) =>
    urlOf("/executions", { query }),
  task: (id: string) => `/inbox/${encodeURIComponent(id)}`,
};
