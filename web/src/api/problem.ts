import type { components } from "./schema";

export type FieldError = components["schemas"]["FieldError"];

/** Why a call failed. The status is 0 if the server gave no reply. */
export class ApiError extends Error {
  constructor(
    readonly status: number,
    detail: string,
    readonly errors: FieldError[] = [],
  ) {
    super(detail);
  }
}

export function hasStatus(error: unknown, status: number): error is ApiError {
  return error instanceof ApiError && error.status === status;
}

/** The server words its messages as clauses; this makes one stand alone. */
export function sentence(text: string): string {
  return text.replace(/^[a-z](?=[a-z]*[ ,;])/, (first) => first.toUpperCase());
}

export function messageOf(error: unknown): string {
  return sentence(error instanceof Error ? error.message : String(error));
}

/** A problem and its suggestion, as one sentence. */
export function wording({ message, suggestion }: FieldError): string {
  return sentence([message, suggestion].filter(Boolean).join("; "));
}

/** What the server found wrong with a request, field by field. */
export function errorsOf(error: unknown): FieldError[] {
  return error instanceof ApiError ? error.errors : [];
}

/** What the server found wrong with one field of a request. */
export function fieldError(error: unknown, path: string): string | undefined {
  const found = errorsOf(error).find((each) => each.path === path);
  return found && wording(found);
}

/** Whether a path is that of a field, or of something in it. */
export function isWithin(path: string, field: string): boolean {
  return path.startsWith(field) && /^($|[.[])/.test(path.slice(field.length));
}
