import { use, useState } from "react";
import { Checkbox, Segments } from "../ui";
import { AddButton, RemoveButton } from "./AnyControl";
import { FormContext, type ControlProps } from "./context";
import { asSchema, withMember, type Schema } from "./schema";
import { asJson, asRows, useSpelling, type Spelling } from "./spelling";
import { TextControl, Unreadable } from "./TextControl";

const types = {
  "": "Anything",
  string: "Text",
  number: "Number",
  integer: "Whole number",
  boolean: "Yes or no",
  array: "List",
  object: "Object",
};

const modes = [
  { value: "fields", label: "Fields" },
  { value: "json", label: "JSON" },
] as const;

interface Member {
  name: string;
  /** Undefined for one that is only named as required. */
  schema?: unknown;
  required: boolean;
}

/** An object's schema as a list of its members. Its other keywords are kept. */
function asMembers(whole: Schema): Spelling<Member[]> {
  return {
    show: () => {
      const properties = new Map(asRows.show(whole.properties));
      const required = Array.isArray(whole.required) ? whole.required : [];
      const names = new Set([...properties.keys(), ...required]);
      return Array.from(names, (name) => ({ name, schema: properties.get(name), required: required.includes(name) }));
    },
    read: (members) => {
      const properties = asRows.read(members.map(({ name, schema }) => [name, schema ?? {}]));
      const required = members.filter((member) => member.name && member.required).map((member) => member.name);
      const described = withMember({ type: "object", ...whole }, "properties", properties);
      const next = withMember(described, "required", required.length > 0 ? required : undefined);
      return Object.keys(next).length > 1 ? next : undefined;
    },
  };
}

/** A JSON Schema, written as a list of fields where it is an object's. */
export function ShapeControl(props: ControlProps) {
  const { label, value, onChange } = props;
  const { disabled } = use(FormContext);
  const whole = asSchema(value);
  const listable = typeof value !== "boolean" && (whole.type ?? "object") === "object";
  const [mode, setMode] = useState<"fields" | "json">(listable ? "fields" : "json");
  const { shown: members, error, type } = useSpelling(asMembers(whole), value, onChange);
  const [added, setAdded] = useState(false);
  const switcher = listable && (
    <div className="form-modes">
      <Segments label={`How to write ${label}`} value={mode} options={modes} onChange={setMode} />
    </div>
  );
  if (mode === "json" || !listable) {
    return (
      <>
        {switcher}
        <TextControl {...props} spelling={asJson} />
      </>
    );
  }
  return (
    <>
      {switcher}
      {members.map((member, index) => {
        const change = (part: Partial<Member>) => type(members.with(index, { ...member, ...part }));
        const current = String(asSchema(member.schema).type ?? "");
        return (
          <div key={index} className="form-row form-member">
            <input
              aria-label={`Name ${index + 1} in ${label}`}
              placeholder="Name"
              value={member.name}
              disabled={disabled}
              autoFocus={added && member.name === ""}
              onChange={(event) => change({ name: event.target.value })}
            />
            <select
              aria-label={`Type of ${member.name || "this field"}`}
              value={current}
              disabled={disabled}
              onChange={(event) =>
                change({ schema: withMember(member.schema, "type", event.target.value || undefined) })
              }
            >
              {Object.entries({ [current]: current, ...types })
                .sort()
                .map(([type, name]) => (
                  <option key={type} value={type}>
                    {name}
                  </option>
                ))}
            </select>
            <Checkbox
              label="Required"
              checked={member.required}
              disabled={disabled}
              onChange={(required) => change({ required })}
            />
            {!disabled && (
              <RemoveButton name={member.name || "this field"} onClick={() => type(members.toSpliced(index, 1))} />
            )}
          </div>
        );
      })}
      <Unreadable error={error} />
      <AddButton
        what="a field"
        to={label}
        onClick={() => {
          setAdded(true);
          type([...members, { name: "", schema: { type: "string" }, required: false }]);
        }}
      />
    </>
  );
}
