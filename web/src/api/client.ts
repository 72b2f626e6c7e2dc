import { isObject, parseJson, toJson } from "./json";
import { ApiError, type FieldError } from "./problem";
import type { components, paths } from "./schema";

export type Schemas = components["schemas"];

type Method = "get" | "put" | "post" | "patch" | "delete";
export type PathOf<M extends Method> = {
  [P in keyof paths]: paths[P][M] extends { responses: unknown } ? P : never;
}[keyof paths];

type JsonOf<T> = T extends { content: { "application/json": infer Body } } ? Body : undefined;
type BodyOf<Operation> = Operation extends { requestBody?: infer Request } ? JsonOf<NonNullable<Request>> : never;

export type Reply<M extends Method, P extends keyof paths> = paths[P][M] extends { responses: infer Replies }
  ? JsonOf<Replies[keyof Replies & (200 | 201 | 202 | 204)]>
  : never;

export type Options<M extends Method, P extends keyof paths> = (paths[P][M] extends { parameters: infer Given }
  ? Pick<Given, keyof Given & ("path" | "query")>
  : never) & {
  body?: BodyOf<paths[P][M]>;
  /** A body that is sent as it is, such as a workflow file. */
  text?: string;
  signal?: AbortSignal;
};

type Scalar = string | number | boolean | null | undefined;
interface Request {
  path?: Record<string, string | number>;
  query?: Record<string, Scalar | Scalar[]>;
  body?: unknown;
  text?: string;
  signal?: AbortSignal;
}

/** Fills a path in, and leaves out query parameters that are empty. */
export function urlOf(template: string, { path = {}, query = {} }: Request): string {
  const search = new URLSearchParams();
  for (const [name, values] of Object.entries(query)) {
    for (const value of [values].flat()) if (value != null && value !== "") search.append(name, String(value));
  }
  const filled = template.replace(/\{(\w+)\}/g, (_, name: string) => encodeURIComponent(path[name] ?? ""));
  return search.size ? `${filled}?${search}` : filled;
}

async function send(method: string, template: string, request: Request = {}): Promise<unknown> {
  const body = request.body === undefined ? request.text : toJson(request.body);
  const headers = request.body === undefined ? undefined : { "Content-Type": "application/json" };
  let reply: Response, text: string;
  try {
    reply = await fetch(urlOf(template, request), { method, body, headers, signal: request.signal });
    text = await reply.text();
  } catch (cause) {
    throw request.signal?.aborted ? cause : new ApiError(0, "The server cannot be reached.");
  }
  if (reply.ok) return text ? parseJson(text) : undefined;
  if (reply.status === 401 && !template.startsWith("/auth/")) throw new ApiError(401, "You are no longer signed in.");
  const problem = reply.headers.get("Content-Type")?.includes("problem+json") && parseJson(text);
  if (!isObject(problem)) throw new ApiError(reply.status, `The server replied with status ${reply.status}.`);
  throw new ApiError(reply.status, String(problem.detail), problem.errors as FieldError[] | undefined);
}

function caller<M extends Method>(method: M) {
  return <P extends PathOf<M>>(path: P, options?: Options<M, P>) =>
    send(method.toUpperCase(), path, options) as Promise<Reply<M, P>>;
}

/** The HTTP API, typed by its OpenAPI description. A refusal is thrown as an ApiError. */
export const api = {
  get: caller("get"),
  put: caller("put"),
  post: caller("post"),
  patch: caller("patch"),
  delete: caller("delete"),
};
