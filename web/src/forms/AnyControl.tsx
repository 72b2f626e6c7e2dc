import { Plus, X } from "lucide-react";
import { use, useState } from "react";
import { isObject } from "../api";
import { Button, IconButton, Segments } from "../ui";
import { FormContext, type ControlProps } from "./context";
import { asSchema } from "./schema";
import { asAnything, asJson, asRows, asScalar, asText, isStructure, useSpelling } from "./spelling";
import { useSuggestions } from "./suggestions";
import { Suggestions, TextControl, Unreadable } from "./TextControl";

const modes = [
  { value: "text", label: "Text" },
  { value: "fields", label: "Fields" },
  { value: "list", label: "List" },
  { value: "json", label: "JSON" },
] as const;
type Mode = (typeof modes)[number]["value"];

function fits(mode: Mode, value: unknown) {
  const shapes = { text: !isStructure(value), fields: isObject(value), list: Array.isArray(value), json: true };
  return value === undefined || shapes[mode];
}

/** A value of any shape: one text, fields by name, a list, or JSON. */
export function AnyControl(props: ControlProps) {
  const { label, schema, value, onChange } = props;
  const { disabled } = use(FormContext);
  const named = schema.type === "object" || /^(values by name|an object)/i.test(schema.description ?? "");
  const [chosen, choose] = useState<Mode>(named ? "fields" : "text");
  const mode = fits(chosen, value) ? chosen : (modes.find((each) => fits(each.value, value))?.value ?? "json");
  if (mode !== chosen) choose(mode);
  // What a mode cannot show is set aside, and comes back with a mode that can.
  const [aside, setAside] = useState<unknown>();
  function change(next: Mode) {
    choose(next);
    if (next === "list" && value !== undefined && !isStructure(value)) {
      onChange([value]);
    } else if (!fits(next, value)) {
      setAside(value);
      onChange(undefined);
    } else if (value === undefined && aside !== undefined && fits(next, aside)) onChange(aside);
  }
  return (
    <>
      {!disabled && (
        <div className="form-modes">
          <Segments label={`How to write ${label}`} value={mode} options={modes} onChange={change} />
        </div>
      )}
      {mode === "fields" ? (
        <NamedValues {...props} />
      ) : mode === "list" ? (
        <Values {...props} />
      ) : (
        <TextControl key={mode} {...props} spelling={mode === "text" ? asScalar : asJson} />
      )}
    </>
  );
}

function NamedValues({ id, label, schema, value, onChange }: ControlProps) {
  const { disabled } = use(FormContext);
  const { shown: rows, error, type } = useSpelling(asRows, value, onChange);
  const [added, setAdded] = useState(false);
  const names = useSuggestions(schema["x-trellis-widget"] ?? "");
  return (
    <>
      {rows.map(([name, item], index) => (
        <div key={index} className="form-row">
          <input
            className="form-name"
            aria-label={`Name ${index + 1} in ${label}`}
            placeholder="Name"
            list={`${id}-names`}
            autoComplete="off"
            value={name}
            disabled={disabled}
            autoFocus={added && name === ""}
            onChange={(event) => type(rows.with(index, [event.target.value, item]))}
          />
          <Item
            id={`${id}-${index}`}
            label={name || `Value ${index + 1} in ${label}`}
            schema={{ ...asSchema(schema.additionalProperties), "x-trellis-kind": schema["x-trellis-kind"] }}
            value={item}
            onChange={(next) => type(rows.with(index, [name, next]))}
          />
          {!disabled && <RemoveButton name={name || "this field"} onClick={() => type(rows.toSpliced(index, 1))} />}
        </div>
      ))}
      <Suggestions id={`${id}-names`} suggestions={names} />
      <Unreadable error={error} />
      <AddButton
        what="a field"
        to={label}
        onClick={() => {
          setAdded(true);
          type([...rows, ["", ""]]);
        }}
      />
    </>
  );
}

function Values({ id, label, schema, value, onChange }: ControlProps) {
  const { disabled } = use(FormContext);
  const items: unknown[] = Array.isArray(value) ? value : [];
  return (
    <>
      {items.map((item, index) => (
        <div key={index} className="form-row">
          <Item
            id={`${id}-${index}`}
            label={`${label} ${index + 1}`}
            schema={schema}
            value={item}
            onChange={(next) => onChange(items.with(index, next))}
          />
          {!disabled && (
            <RemoveButton name={`${label} ${index + 1}`} onClick={() => onChange(items.toSpliced(index, 1))} />
          )}
        </div>
      ))}
      <AddButton what="an item" to={label} onClick={() => onChange([...items, ""])} />
    </>
  );
}

/** A value in a row. Emptying it keeps the row. */
function Item({ value, onChange, ...props }: Omit<ControlProps, "problems">) {
  return (
    <div className="grow">
      <TextControl
        {...props}
        spelling={props.schema.type === "string" ? asText : asAnything}
        value={value === "" ? undefined : value}
        onChange={(next) => onChange(next === undefined ? "" : next)}
        problems={[]}
      />
    </div>
  );
}

export function AddButton({ what, to, onClick }: { what: string; to: string; onClick: () => void }) {
  if (use(FormContext).disabled) return null;
  return (
    <Button size="small" icon={Plus} className="form-add" aria-label={`Add ${what} to ${to}`} onClick={onClick}>
      Add {what}
    </Button>
  );
}

export function RemoveButton({ name, onClick }: { name: string; onClick: () => void }) {
  return <IconButton icon={X} size="small" className="form-remove" label={`Remove ${name}`} onClick={onClick} />;
}
