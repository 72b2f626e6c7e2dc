import { ChevronRight } from "lucide-react";
import { useState } from "react";
import { isLongNumber, isObject, toJson } from "../api/json";
import { CopyButton } from "./CopyButton";
import { plural } from "./format";

const entriesAtOnce = 100;
const charactersAtOnce = 2000;

/** A value as a tree that folds. Only what is open is rendered, so any size is quick. */
export function JsonView({ value, depth = 2 }: { value: unknown; depth?: number }) {
  return (
    <div className="json">
      <CopyButton text={() => toJson(value ?? null, 2)} label="Copy as JSON" />
      <Entry value={value ?? null} depth={depth} />
    </div>
  );
}

function Entry({ name, value, depth }: { name?: string; value: unknown; depth: number }) {
  const entries = Array.isArray(value) || isObject(value) ? Object.entries<unknown>(value) : [];
  const [open, setOpen] = useState(depth > 0 && (name === undefined || entries.length <= 20));
  const [shown, setShown] = useState(entriesAtOnce);
  const key = name !== undefined && <span className="json-key">{name}: </span>;
  if (entries.length === 0) {
    return (
      <div className="json-line">
        {key}
        <Scalar value={value} />
      </div>
    );
  }
  return (
    <>
      <button type="button" className="json-line" aria-expanded={open} onClick={() => setOpen(!open)}>
        <ChevronRight aria-hidden />
        {key}
        <span className="faint">{plural(entries.length, Array.isArray(value) ? "item" : "field")}</span>
      </button>
      {open && (
        <div className="json-children">
          {entries.slice(0, shown).map(([child, item]) => (
            <Entry key={child} name={child} value={item} depth={depth - 1} />
          ))}
          {shown < entries.length && (
            <button type="button" className="json-line link" onClick={() => setShown(shown * 2)}>
              Show more
            </button>
          )}
        </div>
      )}
    </>
  );
}

function Scalar({ value }: { value: unknown }) {
  const [whole, setWhole] = useState(false);
  const text = typeof value === "string" ? `"${value}"` : toJson(value);
  const cut = !whole && text.length > charactersAtOnce;
  return (
    <span className={`json-${isLongNumber(value) ? "number" : typeof value}`}>
      {cut ? text.slice(0, charactersAtOnce) : text}
      {cut && (
        <button type="button" className="link" onClick={() => setWhole(true)}>
          … show all
        </button>
      )}
    </span>
  );
}
