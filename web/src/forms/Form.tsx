import { ArrowUp } from "lucide-react";
import { use, useId, useMemo, type ReactNode } from "react";
import { isObject, toJson } from "../api";
import { classes, IconButton, labelOf, ProblemText } from "../ui";
import { AddButton, AnyControl, RemoveButton } from "./AnyControl";
import { FormContext, type ControlProps } from "./context";
import {
  asSchema,
  choicesOf,
  hasMembers,
  memberOf,
  problemsOutside,
  problemsUnder,
  resolverOf,
  typeOf,
  withMember,
  type Problem,
  type Schema,
} from "./schema";
import { ShapeControl } from "./ShapeControl";
import { asJson, asNumber, asScalar, asText, isStructure } from "./spelling";
import { TextControl, useVariables } from "./TextControl";
import { VariablePicker } from "./VariablePicker";
import { hasPlaceholder } from "./variables";

export interface FormProps {
  schema: unknown;
  value: unknown;
  onChange: (value: unknown) => void;
  /** What the server found wrong, with paths taken from the value. */
  problems?: Problem[];
  disabled?: boolean;
}

/** The controls for a value, from its schema alone. It adds nothing to the value by itself. */
export function Form({ schema, value, onChange, problems = [], disabled = false }: FormProps) {
  const resolve = useMemo(() => resolverOf(asSchema(schema)), [schema]);
  const root = resolve(schema);
  const props = { schema: root, value, onChange, problems };
  return (
    <FormContext value={{ resolve, disabled, whole: value }}>
      {hasMembers(root) ? <Members {...props} /> : <Field {...props} label={root.title ?? "Value"} />}
    </FormContext>
  );
}

function Members({ schema, value, onChange, problems }: Omit<ControlProps, "id" | "label">) {
  const { resolve } = use(FormContext);
  // A member that the schema does not declare is shown too, so that it can be given or taken away.
  const given = isObject(value) ? Object.keys(value) : [];
  const names = [...new Set([...Object.keys(schema.properties ?? {}), ...(schema.required ?? []), ...given])];
  return (
    <div className="form">
      <Problems problems={problemsOutside(problems, names)} />
      {names.map((name) => {
        const member = resolve(memberOf(schema.properties, name));
        return (
          <Field
            key={name}
            label={member.title || labelOf(name)}
            schema={member}
            required={schema.required?.includes(name)}
            value={memberOf(value, name)}
            onChange={(next) => onChange(withMember(value, name, next))}
            problems={problemsUnder(problems, name)}
          />
        );
      })}
    </div>
  );
}

type Control = "shape" | "choice" | "checkbox" | "object" | "list" | "any" | "text";

function controlOf(schema: Schema, value: unknown): Control {
  const [type, kind, widget] = [typeOf(schema), schema["x-trellis-kind"], schema["x-trellis-widget"]];
  const unset = value == null;
  if (kind === "schema") return "shape";
  if (choicesOf(schema) && !hasPlaceholder(value)) return "choice";
  if ((type === "boolean" || widget === "checkbox") && (unset || typeof value === "boolean")) return "checkbox";
  if (type === "object" && hasMembers(schema) && (unset || isObject(value))) return "object";
  if (type === "array" && (unset || Array.isArray(value))) return "list";
  const open = type
    ? type === "object" && !hasMembers(schema)
    : kind !== "expression" && (!widget || widget === "people");
  return open || isStructure(value) ? "any" : "text";
}

function spellingOf(schema: Schema) {
  const type = typeOf(schema);
  if (type === "number" || type === "integer") return asNumber;
  return type === "boolean" || schema["x-trellis-widget"] === "checkbox" ? asScalar : asText;
}

function ControlOf({ control, required, ...props }: ControlProps & { control: Control; required?: boolean }) {
  const { schema, onChange } = props;
  switch (control) {
    case "shape":
      return <ShapeControl {...props} />;
    case "choice":
      return <Choice {...props} required={required} />;
    case "checkbox":
      return <Tick {...props} required={required} />;
    case "list":
      return <List {...props} />;
    case "any":
      return <AnyControl {...props} />;
    case "text":
      return <TextControl {...props} spelling={isStructure(props.value) ? asJson : spellingOf(schema)} />;
    case "object": {
      const dropIfEmpty = (next: unknown) => onChange(toJson(next) === "{}" && !required ? undefined : next);
      return (
        <div className="form-group">
          <Members {...props} onChange={dropIfEmpty} />
        </div>
      );
    }
  }
}

function Field({ required, bare, ...props }: Omit<ControlProps, "id"> & { required?: boolean; bare?: boolean }) {
  const id = useId();
  const { label, schema, value, problems } = props;
  const control = controlOf(schema, value);
  const grouped = control === "object" || control === "list";
  const hint = !bare && schema.description && <p className="field-hint">{schema.description}</p>;
  const items = control === "list" && Array.isArray(value) ? [...value.keys()] : [];
  return (
    <div className="field form-field" role={grouped ? "group" : undefined} aria-label={grouped ? label : undefined}>
      {!bare && control !== "checkbox" && (
        // A label does not focus an editable element by itself.
        <label
          htmlFor={id}
          className={classes(required && "form-required")}
          onClick={() => document.getElementById(id)?.focus()}
        >
          {label}
        </label>
      )}
      {grouped && hint}
      <ControlOf {...props} {...{ id, control, required }} />
      {control !== "object" && <Problems problems={problemsOutside(problems, items)} />}
      {!grouped && hint}
    </div>
  );
}

export function Problems({ problems }: { problems: Problem[] }) {
  return problems.map(({ path, message, suggestion }, index) => (
    <p key={index} className="field-error" role="alert">
      <ProblemText problem={{ path, suggestion, message: message.replace(/^(?=is |must |has )/, "this ") }} />
    </p>
  ));
}

/** Offers a variable in place of the value of a control that is not typed in. */
function OrVariable({ label, schema, onChange, children }: ControlProps & { children: ReactNode }) {
  const variables = useVariables(schema);
  const { disabled } = use(FormContext);
  return (
    <div className="form-or">
      {children}
      {variables && !disabled && (
        <VariablePicker {...{ label, variables }} onPick={(path) => onChange(`<<${path}>>`)} />
      )}
    </div>
  );
}

function Choice({ required, ...props }: ControlProps & { required?: boolean }) {
  const { id, label, schema, value, onChange, problems } = props;
  const declared = choicesOf(schema) ?? [];
  const current = value === undefined ? schema.default : value;
  const known = current === undefined || declared.some((choice) => toJson(choice.value) === toJson(current));
  const choices = known ? declared : [...declared, { value: current, label: asText.show(current) }];
  return (
    <OrVariable {...props}>
      <select
        id={id}
        aria-label={label}
        aria-invalid={problems.length > 0}
        disabled={use(FormContext).disabled}
        value={choices.findIndex((choice) => toJson(choice.value) === toJson(current))}
        onChange={(event) => onChange(choices[Number(event.target.value)]?.value)}
      >
        {schema.default === undefined && <option value={-1}>{required ? "Choose…" : "Not set"}</option>}
        {choices.map((choice, index) => (
          <option key={index} value={index}>
            {choice.label}
          </option>
        ))}
      </select>
    </OrVariable>
  );
}

function Tick({ required, ...props }: ControlProps & { required?: boolean }) {
  const { label, schema, value, onChange } = props;
  const off = required || schema.default !== undefined ? false : undefined;
  return (
    <OrVariable {...props}>
      <label className="checkbox">
        <input
          type="checkbox"
          disabled={use(FormContext).disabled}
          checked={(value ?? schema.default) === true}
          onChange={(event) => onChange(event.target.checked || off)}
        />
        {label}
      </label>
    </OrVariable>
  );
}

const blanks: Record<string, unknown> = { object: {}, array: [], boolean: false };

function List(props: ControlProps) {
  const { label, schema, value, onChange, problems } = props;
  const { resolve, disabled } = use(FormContext);
  const items: unknown[] = Array.isArray(value) ? value : [];
  const each: Schema = { "x-trellis-widget": schema["x-trellis-widget"], ...resolve(schema.items) };
  const blank = each.default ?? blanks[typeOf(each) ?? ""] ?? "";
  const add = <AddButton what="an item" to={label} onClick={() => onChange([...items, blank])} />;
  return (
    <>
      {items.map((item, index) => (
        <div key={index} className="form-row">
          <div className="grow">
            <Field
              bare
              required
              label={`${label} ${index + 1}`}
              schema={each}
              value={item === "" ? undefined : item}
              onChange={(next) => onChange(items.with(index, next === undefined ? blank : next))}
              problems={problemsUnder(problems, index)}
            />
          </div>
          {!disabled && (
            <div className={classes("form-item-actions", !!each.properties && "upright")}>
              {index > 0 && (
                <IconButton
                  icon={ArrowUp}
                  size="small"
                  className="form-remove"
                  label={`Move ${label} ${index + 1} up`}
                  onClick={() => onChange(items.toSpliced(index - 1, 2, item, items[index - 1]))}
                />
              )}
              <RemoveButton
                name={`${label} ${index + 1}`}
                onClick={() => onChange(items.length > 1 ? items.toSpliced(index, 1) : undefined)}
              />
            </div>
          )}
        </div>
      ))}
      {items.length === 0 ? <OrVariable {...props}>{add}</OrVariable> : add}
    </>
  );
}
