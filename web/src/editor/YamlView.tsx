import { yaml } from "@codemirror/lang-yaml";
import { linter, type Diagnostic } from "@codemirror/lint";
import type { Text } from "@codemirror/state";
import { lineNumbers } from "@codemirror/view";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useMemo } from "react";
import { api, wording } from "../api";
import { Code } from "../forms/Code";
import type { Problem } from "../forms/schema";
import { Loaded, ProblemText } from "../ui";
import { useEditor } from "./context";

const basics = [yaml(), lineNumbers()];

function diagnose(text: Text, problem: Problem): Diagnostic {
  const line = text.line(Math.min(problem.line ?? 1, text.lines));
  const from = Math.min(line.from + (problem.column ?? 1) - 1, line.to);
  return { from, to: line.to, severity: "error", message: wording(problem) };
}

/** The draft as its file. What is typed is saved like any other change. */
export function YamlView() {
  const { session, draft, text, failure, generation, readOnly } = useEditor();
  const path = { key: draft.key };
  const stored = useQuery({
    queryKey: ["yaml", path, generation],
    queryFn: async () => {
      await session.save().catch(() => undefined); // the editor tells of it
      const [file, { problems }] = await Promise.all([
        api.get("/v1/workflows/{key}/export", { path, query: { version: "draft" } }),
        api.get("/v1/workflows/{key}/draft", { path }),
      ]);
      return { text: file.text, problems };
    },
    placeholderData: keepPreviousData,
    gcTime: 0,
  });
  const problems = text === undefined ? stored.data?.problems : (failure?.errors ?? draft.problems);
  const extensions = useMemo(
    () => [
      basics,
      linter(({ state }) => problems?.map((problem) => diagnose(state.doc, problem)) ?? [], { delay: 100 }),
    ],
    [problems],
  );
  return (
    <Loaded query={stored}>
      {(file) => (
        <div className="editor-yaml">
          <Code
            label="The workflow as YAML"
            className="mono"
            value={text ?? file.text}
            onChange={(typed) => session.type(typed)}
            extensions={extensions}
            disabled={readOnly || stored.isPlaceholderData}
          />
          <footer className="small">
            {problems?.map((problem, index) => (
              <p key={index} className="field-error">
                <ProblemText problem={problem} />
              </p>
            ))}
            <p className="muted">
              This is the file that <code>trellis apply</code> takes. Comments are not kept.
            </p>
          </footer>
        </div>
      )}
    </Loaded>
  );
}
