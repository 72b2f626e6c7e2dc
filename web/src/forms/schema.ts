import { createSchemaUtils, type RJSFSchema, type ValidatorType } from "@rjsf/utils";
import { isObject, isWithin, toJson, type Schemas } from "../api";

/** A JSON Schema, with the form hints of a description. */
export type Schema = RJSFSchema & { "x-trellis-kind"?: string; "x-trellis-widget"?: string };

/** Its path is taken from the value that it is handed down with. */
export type Problem = Schemas["FieldError"];

// Validators compile schemas to code, which the content security policy forbids. The server validates.
const noValidator: ValidatorType = {
  isValid: () => false,
  rawValidation: () => ({}),
  validateFormData: () => ({ errors: [], errorSchema: {} }),
};

export const asSchema = (schema: unknown): Schema => (isObject(schema) ? schema : {});

/** Gives a function that follows a part's references and merges its allOf. What it cannot follow takes any value. */
export function resolverOf(root: Schema): (part: unknown) => Schema {
  const utilities = createSchemaUtils(noValidator, root);
  return (part) => {
    const schema = asSchema(part);
    try {
      return schema.$ref || schema.allOf ? utilities.retrieveSchema(schema) : schema;
    } catch {
      return { title: schema.title, description: schema.description };
    }
  };
}

/** The one type that a schema allows besides null, if there is just one. */
export function typeOf(schema: Schema): string | undefined {
  const types = [schema.type ?? (schema.properties ? "object" : [])].flat().filter((type) => type !== "null");
  return types.length === 1 ? types[0] : undefined;
}

export function choicesOf(schema: Schema): { value: unknown; label: string }[] | undefined {
  const text = (value: unknown) => (typeof value === "string" ? value : toJson(value));
  if (schema.enum) return schema.enum.map((value) => ({ value, label: text(value) }));
  const options = (schema.oneOf ?? schema.anyOf)?.map(asSchema);
  if (!options?.every((option) => "const" in option)) return undefined;
  return options.map((option) => ({ value: option.const, label: option.title ?? text(option.const) }));
}

/** Whether it names any member, if only by requiring it. */
export const hasMembers = (schema: Schema) => !!schema.properties || !!schema.required?.length;

/** A step of a path as the server writes it: .name, ["any name"] or [0]. */
export function stepOf(step: string | number): string {
  return typeof step === "string" && /^[\p{L}\p{N}_$-]+$/u.test(step) ? `.${step}` : `[${toJson(step)}]`;
}

function below(problem: Problem, prefix: string): string | undefined {
  const path = (problem.path ?? "").replace(/^(?=[^.[])/, ".");
  return isWithin(path, prefix) ? path.slice(prefix.length) : undefined;
}

/** The problems in one part of a value, with their paths taken from there. */
export function problemsUnder(problems: Problem[], ...steps: (string | number)[]): Problem[] {
  const prefix = steps.map(stepOf).join("");
  return problems.flatMap((problem) => {
    const path = below(problem, prefix);
    return path === undefined ? [] : [{ ...problem, path }];
  });
}

/** The problems that are in none of these parts of a value. */
export function problemsOutside(problems: Problem[], steps: (string | number)[]): Problem[] {
  return problems.filter((problem) => steps.every((step) => below(problem, stepOf(step)) === undefined));
}

/** A copy of an object with one member set or, for undefined, left out. */
export function withMember(object: unknown, name: string, value: unknown): Record<string, unknown> {
  const copy = { ...(isObject(object) ? object : {}), [name]: value };
  if (value === undefined) delete copy[name];
  return copy;
}

export function memberOf(object: unknown, name: string): unknown {
  return isObject(object) && Object.hasOwn(object, name) ? object[name] : undefined;
}
