// JSON in which numbers keep every digit. One that a double cannot hold is a LosslessNumber.
//
// The browser reads and writes the text. lossless-json's own parser drops a key named
// __proto__, and its writer takes any object with an isLosslessNumber key for a number.
import { isSafeNumber, LosslessNumber } from "lossless-json";

declare global {
  interface JSON {
    rawJSON(text: string): unknown;
    parse(text: string, reviver: (key: string, value: unknown, context: { source: string }) => unknown): unknown;
  }
}

const mayLoseDigits = /\d[\d.]{15}|\d[eE][+-]?\d{3}/;

/** Throws a SyntaxError if the text is not JSON. */
export function parseJson(text: string): unknown {
  if (!mayLoseDigits.test(text)) return JSON.parse(text);
  return JSON.parse(text, (_: string, value: unknown, context: { source: string }) =>
    typeof value === "number" ? parseNumber(context.source) : value,
  );
}

/** Throws if the text is not a JSON number. */
export function parseNumber(text: string): number | LosslessNumber {
  return isSafeNumber(text) ? Number(text) : new LosslessNumber(text);
}

export function toJson(value: unknown, indent?: number): string {
  return JSON.stringify(value, (_, item: unknown) => (isLongNumber(item) ? JSON.rawJSON(item.value) : item), indent);
}

export function isLongNumber(value: unknown): value is LosslessNumber {
  return value instanceof LosslessNumber;
}

export function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value) && !isLongNumber(value);
}
