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

/** What the server found wrong with one field of a request. */
export function fieldError(error: unknown, path: string): string | undefined {
  const found = error instanceof ApiError ? error.errors.find((each) => each.path === path) : undefined;
  return found && sentence([found.message, found.suggestion].filter(Boolean).join("; "));
}
