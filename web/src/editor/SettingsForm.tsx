import { useMemo } from "react";
import { Form } from "../forms/Form";
import { problemsOutside, type Problem, type Schema } from "../forms/schema";
import { useEditor } from "./context";

type Settings = Record<string, unknown>;

interface SettingsFormProps {
  fields: Record<string, Schema>;
  /** A node or a workflow, of which the form shows only its fields. */
  owner: Settings;
  problems: Problem[];
  onChange: (change: <Owner extends Settings>(owner: Owner) => Owner) => void;
}

export function problemsIn(problems: Problem[], fields: object): Problem[] {
  const outside = problemsOutside(problems, Object.keys(fields));
  return problems.filter((problem) => !outside.includes(problem));
}

export function SettingsForm({ fields, owner, problems, onChange }: SettingsFormProps) {
  const { readOnly } = useEditor();
  const schema = useMemo(() => ({ properties: fields }), [fields]);
  const part = (whole: Settings, inside: boolean) =>
    Object.fromEntries(Object.entries(whole).filter(([name]) => name in fields === inside));
  return (
    <Form
      schema={schema}
      value={part(owner, true)}
      problems={problemsIn(problems, fields)}
      disabled={readOnly}
      onChange={(next) => onChange((whole) => ({ ...part(whole, false), ...(next as Settings) }) as typeof whole)}
    />
  );
}
