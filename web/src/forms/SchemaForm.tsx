import { useEffect, useEffectEvent } from "react";
import { Form, type FormProps } from "./Form";
import { asSchema, memberOf, typeOf, withMember } from "./schema";

/**
 * A form for people to fill in, made from a JSON Schema. It begins by putting into the value
 * what it would otherwise only appear to hold: the defaults, and no for a required checkbox.
 */
export function SchemaForm(props: FormProps) {
  const prefill = useEffectEvent(() => {
    const { properties = {}, required = [] } = asSchema(props.schema);
    let value = props.value;
    for (const [name, member] of Object.entries(properties)) {
      const schema = asSchema(member);
      const usual = schema.default ?? (typeOf(schema) === "boolean" && required.includes(name) ? false : undefined);
      if (usual !== undefined && memberOf(value, name) === undefined) value = withMember(value, name, usual);
    }
    if (value !== props.value && !props.disabled) props.onChange(value);
  });
  useEffect(() => prefill(), []);
  return <Form {...props} />;
}
