import { autocompletion, startCompletion, type CompletionSource } from "@codemirror/autocomplete";
import { javascript } from "@codemirror/lang-javascript";
import { json } from "@codemirror/lang-json";
import { sql } from "@codemirror/lang-sql";
import type { Extension } from "@codemirror/state";
import { EditorView, keymap } from "@codemirror/view";
import { use, useMemo, useRef } from "react";
import { classes } from "../ui";
import { Code, type CodeHandle } from "./Code";
import { FormContext, VariablesContext, type ControlProps } from "./context";
import { useSuggestions, type Suggestion } from "./suggestions";
import { typeOf, type Schema } from "./schema";
import { asAnything, asJson, asScalar, asText, isNumber, useSpelling, type Spelling } from "./spelling";
import { VariablePicker } from "./VariablePicker";
import { flatten, variableSupport, type Syntax, type Variable } from "./variables";

const languages: Record<string, () => Extension> = { javascript, json, sql };
const examples: Record<string, string> = {
  duration: "90s, 2h or 30d",
  datetime: "2030-01-31T09:00:00Z",
  cron: "0 9 * * 1-5",
  secret: "<<env.NAME>>",
};
const inputTypes: Record<string, string> = { date: "date", email: "email", uri: "url" };
const suggestWhenEmpty = EditorView.domEventObservers({
  click: (_, view) => void (view.state.doc.length === 0 && startCompletion(view)),
});
const noNewLines = keymap.of([{ key: "Enter", run: () => true }]);

/** The variables that a field can take, or undefined if it takes none. */
export function useVariables(schema: Schema): Variable[] | undefined {
  const variables = use(VariablesContext);
  const kind = schema["x-trellis-kind"];
  const secret = schema["x-trellis-widget"] === "secret";
  return useMemo(() => {
    if (!variables) return undefined;
    if (secret) return flatten(variables.tree.filter((root) => root.value === "env"));
    return kind === "literal" || kind === "schema" || (!kind && variables.onlyMarked)
      ? undefined
      : flatten(variables.tree);
  }, [variables, kind, secret]);
}

/** Any value that is typed. It is a code editor where it takes variables or has a language, and otherwise native. */
export function TextControl({ spelling, ...props }: ControlProps & { spelling: Spelling<string> }) {
  const { id, label, schema, value, onChange, problems } = props;
  const { disabled } = use(FormContext);
  const { shown, error, type } = useSpelling(spelling, value, onChange);
  const code = useRef<CodeHandle>(null);
  const variables = useVariables(schema);
  const widget = spelling === asJson ? "json" : (schema["x-trellis-widget"] ?? "");
  const suggestions = useSuggestions(widget);
  const syntax: Syntax = schema["x-trellis-kind"] === "expression" ? "expression" : "template";
  const language = Object.hasOwn(languages, widget) ? languages[widget] : undefined;
  const tall = widget === "textarea" || (schema.maxLength ?? 0) > 200 || (!!language && widget !== "json");
  const oneLine = !tall && !language && syntax === "template";

  const extensions = useMemo(() => {
    const support = variables && variableSupport(variables, syntax);
    const suggest: CompletionSource = () => ({ from: 0, options: suggestions });
    return [
      language?.() ?? [],
      support ? [support.chips, autocompletion({ override: [support.complete, suggest], icons: false })] : [],
      oneLine ? noNewLines : [],
      suggestions.length > 0 ? suggestWhenEmpty : [],
    ];
  }, [variables, syntax, language, suggestions, oneLine]);

  function insert(path: string) {
    const quote = widget === "json" && !shown.trim() ? '"' : "";
    const inText = widget === "json" ? path.replace(/["\\]/g, "\\$&") : path;
    code.current?.insert(syntax === "expression" ? path : `${quote}<<${inText}>>${quote}`);
  }

  const invalid = problems.length > 0 || !!error;
  const placeholder = asText.show(schema.default) || examples[schema.format === "date-time" ? "datetime" : widget];
  const native = { id, "aria-label": label, "aria-invalid": invalid, value: shown, disabled, placeholder };
  const mono = !!language || syntax === "expression";
  return (
    <>
      {variables || language ? (
        <div className="form-text">
          <Code
            {...{ id, label, disabled, invalid, placeholder, extensions }}
            ref={code}
            value={shown}
            onChange={type}
            className={classes(mono && "mono", tall && "tall")}
          />
          {[asScalar, asAnything].includes(spelling) && isNumber(value) && <span className="form-type">number</span>}
          {variables && !disabled && (
            <VariablePicker {...{ label, variables }} onPick={insert} onClosed={() => code.current?.focus()} />
          )}
        </div>
      ) : tall ? (
        <textarea {...native} rows={3} onChange={(event) => type(event.target.value)} />
      ) : (
        <>
          <input
            {...native}
            type={inputTypes[schema.format ?? ""] ?? "text"}
            inputMode={
              /number|integer/.test(typeOf(schema) ?? "") && (schema.minimum ?? -1) >= 0 ? "decimal" : undefined
            }
            autoComplete="off"
            list={suggestions.length > 0 ? `${id}-list` : undefined}
            onChange={(event) => type(event.target.value)}
          />
          <Suggestions id={`${id}-list`} suggestions={suggestions} />
        </>
      )}
      <Unreadable error={error} />
    </>
  );
}

/** Says why what was typed is not used, and keeps an enclosing form from being sent without it. */
export function Unreadable({ error }: { error?: string }) {
  if (!error) return null;
  return (
    <p className="field-error form-unreadable" role="alert">
      {error}
      <input className="visually-hidden" tabIndex={-1} aria-hidden ref={(input) => input?.setCustomValidity(error)} />
    </p>
  );
}

export function Suggestions({ id, suggestions }: { id: string; suggestions: Suggestion[] }) {
  return (
    <datalist id={id}>
      {suggestions.map(({ label, detail }) => (
        <option key={label} value={label} label={detail} />
      ))}
    </datalist>
  );
}
