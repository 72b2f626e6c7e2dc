import { Plus, X } from "lucide-react";
import { use, useState } from "react";
import { isObject } from "../api";
import { Button, IconButton, Segments } from "../ui";
import { FormContext, VariablesContext, type ControlProps } from "./context";
import { asJson, asRows, asScalar, asText, isStructure, useSpelling } from "./spelling";
import { TextControl, Unreadable } from "./TextControl";

const modes = [
  { value: "text", label: "Text" },
  { value: "fields", label: "Fields" },
  { value: "json", label: "JSON" },
] as const;
type Mode = (typeof modes)[number]["value"];

function fits(mode: Mode, value: unknown) {
  return mode === "json" || value === undefined || (mode === "text" ? !isStructure(value) : isObject(value));
}

/** A value of any shape: one text, fields by name, or JSON. */
export function AnyControl(props: ControlProps) {
  const { label, schema, value, onChange } = props;
  const { disabled } = use(FormContext);
  const usual = schema.type === "object" || /^(values by name|an object)/i.test(schema.description ?? "");
  const [chosen, choose] = useState<Mode>(use(VariablesContext) ? (usual ? "fields" : "text") : "json");
  const mode = fits(chosen, value) ? chosen : (modes.find((each) => fits(each.value, value))?.value ?? "json");
  if (mode !== chosen) choose(mode);
  // What a mode cannot show is set aside, and comes back with a mode that can.
  const [aside, setAside] = useState<unknown>();
  function change(next: Mode) {
    choose(next);
    if (!fits(next, value)) {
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
  const onlyText = isObject(schema.additionalProperties) && schema.additionalProperties.type === "string";
  return (
    <>
      {rows.map(([name, item], index) => (
        <div key={index} className="form-row">
          <input
            className="form-name"
            aria-label={`Name ${index + 1} in ${label}`}
            placeholder="Name"
            value={name}
            disabled={disabled}
            autoFocus={added && name === ""}
            onChange={(event) => type(rows.with(index, [event.target.value, item]))}
          />
          <div className="grow">
            <TextControl
              id={`${id}-${index}`}
              label={name || `Value ${index + 1} in ${label}`}
              schema={{ "x-trellis-kind": schema["x-trellis-kind"] }}
              spelling={isStructure(item) ? asJson : onlyText ? asText : asScalar}
              value={item === "" ? undefined : item}
              onChange={(next) => type(rows.with(index, [name, next === undefined ? "" : next]))}
              problems={[]}
            />
          </div>
          {!disabled && <RemoveButton name={name || "this field"} onClick={() => type(rows.toSpliced(index, 1))} />}
        </div>
      ))}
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
