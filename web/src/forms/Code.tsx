import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { bracketMatching, HighlightStyle, syntaxHighlighting } from "@codemirror/language";
import { Annotation, Compartment, EditorState, Transaction, type Extension } from "@codemirror/state";
import { EditorView, keymap, placeholder as showPlaceholder, tooltips } from "@codemirror/view";
import { tags } from "@lezer/highlight";
import { useEffectEvent, useImperativeHandle, useLayoutEffect, useRef, type Ref } from "react";
import { classes, styleNonce } from "../ui";
import "./forms.css";

export interface CodeHandle {
  /** Puts text in place of the selection. */
  insert: (text: string) => void;
  focus: () => void;
}

interface CodeProps {
  id?: string;
  label: string;
  value: string;
  onChange: (value: string) => void;
  /** The editor is set up again whenever this is another value. */
  extensions?: Extension;
  placeholder?: string;
  disabled?: boolean;
  invalid?: boolean;
  className?: string;
  ref?: Ref<CodeHandle>;
}

const colours = HighlightStyle.define([
  { tag: [tags.keyword, tags.bool, tags.null], color: "var(--warning)" },
  { tag: tags.string, color: "var(--success)" },
  { tag: [tags.number, tags.propertyName], color: "var(--info)" },
  { tag: tags.comment, color: "var(--text-faint)", fontStyle: "italic" },
]);

// Left to itself, Chromium gives text typed over a coloured selection an inline style, against the page's policy.
const typeOverSelection = EditorView.domEventHandlers({
  beforeinput({ inputType, data }, view) {
    if (inputType !== "insertText" || !data || view.state.readOnly || view.state.selection.main.empty) return false;
    view.dispatch(view.state.replaceSelection(data), { userEvent: "input.type", scrollIntoView: true });
    return true;
  },
});

const settings = new Compartment();
const fromOutside = Annotation.define<boolean>();

/** A CodeMirror editor as a controlled input. */
export function Code(props: CodeProps) {
  const { id, label, value, extensions, placeholder, disabled = false, invalid = false, className, ref } = props;
  const parent = useRef<HTMLDivElement>(null);
  const view = useRef<EditorView>(null);
  const changed = useEffectEvent(props.onChange);

  useLayoutEffect(() => {
    const editor = new EditorView({
      parent: parent.current ?? undefined,
      extensions: [
        settings.of([]),
        EditorView.cspNonce.of(styleNonce()),
        EditorView.lineWrapping,
        tooltips({ position: "fixed" }),
        typeOverSelection,
        history(),
        bracketMatching(),
        syntaxHighlighting(colours),
        keymap.of([...defaultKeymap, ...historyKeymap]),
        EditorView.updateListener.of(({ docChanged, transactions, state }) => {
          if (docChanged && !transactions.some((each) => each.annotation(fromOutside))) changed(state.doc.toString());
        }),
      ],
    });
    view.current = editor;
    return () => editor.destroy();
  }, []);

  useLayoutEffect(() => {
    const editor = view.current;
    if (!editor || editor.state.doc.toString() === value) return;
    const text = editor.state.toText(value);
    editor.dispatch({
      changes: { from: 0, to: editor.state.doc.length, insert: text },
      selection: { anchor: text.lines > 3 ? 0 : text.length },
      annotations: [fromOutside.of(true), Transaction.addToHistory.of(false)],
    });
  }, [value]);

  useLayoutEffect(() => {
    view.current?.dispatch({
      effects: settings.reconfigure([
        extensions ?? [],
        placeholder ? showPlaceholder(placeholder) : [],
        EditorState.readOnly.of(disabled),
        EditorView.contentAttributes.of({ ...(id && { id }), "aria-label": label, "aria-invalid": String(invalid) }),
      ]),
    });
  }, [extensions, placeholder, disabled, id, label, invalid]);

  useImperativeHandle(ref, () => ({
    insert: (text) => view.current?.dispatch(view.current.state.replaceSelection(text)),
    focus: () => view.current?.focus(),
  }));

  return <div ref={parent} className={classes("code", disabled && "disabled", invalid && "invalid", className)} />;
}
