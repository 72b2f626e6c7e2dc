import { useEffect, useEffectEvent } from "react";
import { errorsOf } from "../api";
import { Form } from "./Form";
import { asSchema, memberOf, problemsUnder, typeOf, withMember } from "./schema";
import type { SchemaFormProps } from "./SchemaForm";

/** Begins by putting into the value what it would only appear to hold: the defaults, and no for a required checkbox. */
export function PrefilledForm({ error, field, ...props }: SchemaFormProps) {
  const prefill = useEffectEvent(() => {
    const { properties = {}, required = [] } = asSchema(props.schema);
    let value = props.value;
    for (const [name, member] of Object.entries(properties)) {
      const schema = asSchema(member);
      const usual = schema.default ?? (typeOf(schema) === "boolean" && required.includes(name) ? false : undefined);
      if (usual !== undefined && memberOf(value, name) === undefined) value = withMember(value, name, usual);
    }
    if (value !== props.value) props.onChange(value);
  });
  useEffect(() => prefill(), []);
  return <Form {...props} problems={problemsUnder(errorsOf(error), field)} />;
}
