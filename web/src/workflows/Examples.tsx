import { Workflow } from "lucide-react";
import { useLocation } from "wouter";
import { api, useAction, useAll, useCan, type Schemas } from "../api";
import { Empty, links, Loaded } from "../ui";
import { keyIn } from "./catalogue";
import "./workflows.css";

/** What an install without workflows shows. */
export function Examples() {
  const [, navigate] = useLocation();
  const editor = useCan("editor");
  const examples = useAll("/v1/examples", {}, { enabled: editor });
  const begin = useAction(
    ({ text }: Schemas["File"]) => api.put("/v1/workflows/{key}/draft", { path: { key: keyIn(text) ?? "" }, text }),
    {
      onSuccess: (draft) => navigate(links.workflow(draft.key)),
    },
  );
  return (
    <div>
      <Empty icon={Workflow} title="No workflows yet">
        {editor
          ? "Start from an example. It opens as a draft, and nothing runs until you publish it."
          : "They appear here once an editor has made one."}
      </Empty>
      {editor && (
        <Loaded query={examples}>
          {(files) => (
            <div className="examples">
              {files.map((file) => (
                <button
                  key={file.name}
                  type="button"
                  className="card padded"
                  disabled={begin.isPending}
                  onClick={() => begin.mutate(file)}
                >
                  <strong>{file.title || file.name}</strong>
                  <span className="muted">{summaryOf(file.text)}</span>
                </button>
              ))}
            </div>
          )}
        </Loaded>
      )}
    </div>
  );
}

/** The first sentence of the comment that an example opens with. */
function summaryOf(file: string): string {
  const comment = /^(#.*\n)+/.exec(file)?.[0] ?? "";
  return comment.replace(/^# ?/gm, "").split(/(?<=\.)\s|\n\n/)[0] ?? "";
}
