import type { Completion, CompletionSource } from "@codemirror/autocomplete";
import type { Extension } from "@codemirror/state";
import { Decoration, EditorView, ViewPlugin, WidgetType, type ViewUpdate } from "@codemirror/view";
import type { Schemas } from "../api";
import { stepOf } from "./schema";

type Tree = Schemas["VariableTree"][];

/** A template holds variables in placeholders; an expression holds them bare. */
export type Syntax = "template" | "expression";

export interface Variable {
  path: string;
  /** The labels on the way down to it, from the root's. */
  labels: string[];
}

export function flatten(tree: Tree, parent?: Variable): Variable[] {
  return tree.flatMap(({ value, label, children = [] }) => {
    const variable = { path: parent ? parent.path + stepOf(value) : value, labels: [...(parent?.labels ?? []), label] };
    return [variable, ...flatten(children, variable)];
  });
}

export const barePath = /\b(?:input|context|jobsMapByNodeKey|scopes|system|env)(?:\.[\p{L}\p{N}_-]+)+/gu;
const placeholder = /<<\s*\$?(\S.*?)\s*>>|\{\{\s*\$?(\S.*?)\s*\}\}/g;

export const hasPlaceholder = (value: unknown) => typeof value === "string" && /<<|\{\{/.test(value);

class Chip extends WidgetType {
  constructor(readonly text: string) {
    super();
  }
  override eq(other: Chip) {
    return other.text === this.text;
  }
  override ignoreEvent() {
    return false;
  }
  toDOM() {
    return Object.assign(document.createElement("span"), { className: "variable-chip", textContent: this.text });
  }
}

/** What a path is called in a chip. A node's own name says enough without its root's. */
function nameOf({ path, labels }: Variable): string {
  return labels.slice(/^(input|context)/.test(path) || labels.length === 1 ? 0 : 1).join(" › ");
}

/** Variables read as labelled chips, and as their paths while the field is being edited. */
function chips(variables: Variable[], syntax: Syntax): Extension {
  const byPath = new Map(variables.map((variable) => [variable.path, variable]));
  const mark = Decoration.mark({ class: "variable-path" });
  const decorate = (view: EditorView) =>
    Decoration.set(
      Array.from(view.state.doc.toString().matchAll(syntax === "template" ? placeholder : barePath), (match) => {
        const variable = view.hasFocus ? undefined : byPath.get(match[1] ?? match[2] ?? match[0]);
        const decoration = variable ? Decoration.replace({ widget: new Chip(nameOf(variable)) }) : mark;
        return decoration.range(match.index, match.index + match[0].length);
      }),
    );
  return ViewPlugin.define(
    (view) => ({
      decorations: decorate(view),
      update(update: ViewUpdate) {
        if (update.docChanged || update.focusChanged) this.decorations = decorate(update.view);
      },
    }),
    { decorations: (plugin) => plugin.decorations },
  );
}

function completeVariables(variables: Variable[], syntax: Syntax): CompletionSource {
  return (context) => {
    const before = context.state.sliceDoc(context.state.doc.lineAt(context.pos).from, context.pos);
    const word = /[\w.-]*$/.exec(before)?.[0] ?? "";
    const inPlaceholder = before.lastIndexOf("<<") > before.lastIndexOf(">>");
    if (syntax === "template" ? !inPlaceholder : !/^[a-z]/i.test(word) && !context.explicit) return null;
    const closing = syntax === "template" && !/^[^<]*>>/.test(context.state.sliceDoc(context.pos)) ? ">>" : "";
    const options = variables.map((variable): Completion => ({ label: variable.path, apply: variable.path + closing }));
    return { from: context.pos - word.length, options, validFor: /^[\w.-]+$/ };
  };
}

export function variableSupport(variables: Variable[], syntax: Syntax) {
  return { chips: chips(variables, syntax), complete: completeVariables(variables, syntax) };
}
