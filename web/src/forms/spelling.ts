import { useState } from "react";
import { isLongNumber, isObject, parseJson, parseNumber, toJson } from "../api";

/** How a value is shown in a control, and read back. Reading may throw. */
export interface Spelling<Shown> {
  show: (value: unknown) => Shown;
  read: (shown: Shown) => unknown;
}

/**
 * Keeps what was typed for as long as the value is what came of it, so that "1." or
 * half a list is not rewritten under the cursor. What cannot be read changes nothing.
 */
export function useSpelling<Shown>(spelling: Spelling<Shown>, value: unknown, onChange: (value: unknown) => void) {
  const [typed, setTyped] = useState<{ shown: Shown; json: string; error?: string }>();
  const json = toJson(value);
  const current = typed && typed.json === json ? typed : undefined;
  function type(shown: Shown) {
    let read;
    try {
      read = spelling.read(shown);
    } catch (error) {
      setTyped({ shown, json, error: error instanceof Error ? error.message : String(error) });
      return;
    }
    setTyped({ shown, json: toJson(read) });
    if (toJson(read) !== json) onChange(read);
  }
  return { shown: current ? current.shown : spelling.show(value), error: current?.error, type };
}

const numeral = /^-?(0|[1-9]\d*)(\.\d+)?([eE][+-]?\d+)?$/;

const isScalarJson = (text: string) => numeral.test(text) || /^(true|false|null)$/.test(text);

function isJson(text: string): boolean {
  try {
    return isScalarJson(text) || (/^[[{]/.test(text) && isStructure(parseJson(text)));
  } catch {
    return false;
  }
}

const unquoted = (text: string) => text.replace(/^"+|"+$/g, "");

export const asText: Spelling<string> = {
  show: (value) => (typeof value === "string" ? value : value === undefined ? "" : toJson(value)),
  read: (text) => text || undefined,
};

/** What is no number stays text: it may be a placeholder, and otherwise the server says what is wrong. */
export const asNumber: Spelling<string> = {
  show: asText.show,
  read: (text) => (numeral.test(text.trim()) ? parseNumber(text.trim()) : text || undefined),
};

/** Text, except for what looks like another value and is not quoted, as in YAML. */
function asTextUnless(looksOther: (text: string) => boolean): Spelling<string> {
  return {
    show: (value) => (typeof value === "string" && looksOther(unquoted(value)) ? `"${value}"` : asText.show(value)),
    read: (text) => {
      if (looksOther(text)) return parseJson(text);
      return /^".*"$/.test(text) && looksOther(unquoted(text)) ? text.slice(1, -1) : text || undefined;
    },
  };
}

export const asScalar = asTextUnless(isScalarJson);
export const asAnything = asTextUnless(isJson);

export const asJson: Spelling<string> = {
  show: (value) => (value === undefined ? "" : toJson(value, toJson(value).length > 40 ? 2 : 0)),
  read: (text) => {
    try {
      return text.trim() ? parseJson(text) : undefined;
    } catch (cause) {
      throw new Error("This is not valid JSON yet, so it is not used.", { cause });
    }
  },
};

export type Row = [name: string, value: unknown];

/** An object as rows. One with no name yet is left out. */
export const asRows: Spelling<Row[]> = {
  show: (value) => (isObject(value) ? Object.entries(value) : []),
  read: (rows) => {
    const named = rows.filter(([name]) => name !== "");
    const object = Object.fromEntries(named);
    if (Object.keys(object).length < named.length) throw new Error("Two fields have the same name.");
    return named.length > 0 ? object : undefined;
  },
};

export const isStructure = (value: unknown) => isObject(value) || Array.isArray(value);
export const isNumber = (value: unknown) => typeof value === "number" || isLongNumber(value);
