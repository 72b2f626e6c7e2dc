import { toJson, useApi } from "../api";
import { Badge, Loaded, type Tone } from "../ui";
import { useEditor } from "./context";

const tones: Record<string, Tone> = { added: "success", removed: "danger", moved: "info" };

const show = (value: unknown) => (typeof value === "string" ? value : toJson(value, toJson(value).length > 70 ? 2 : 0));

/** What differs between two states of the workflow, each a version's number, "current" or "draft". */
export function Changes({ from, to }: { from: string; to: string }) {
  const { draft, nameOf } = useEditor();
  const diff = useApi("/v1/workflows/{key}/diff", { path: { key: draft.key }, query: { from, to } }, { gcTime: 0 });
  return (
    <Loaded query={diff}>
      {({ changes }) =>
        changes.length === 0 ? (
          <p className="muted">Nothing differs.</p>
        ) : (
          <ul className="editor-changes">
            {changes.map(({ kind, node, field, before, after }, index) => (
              <li key={index}>
                <div className="row">
                  <Badge tone={tones[kind]}>{kind}</Badge>
                  <strong className="truncate">{node ? nameOf(node) : "The workflow"}</strong>
                  {field && <code className="muted truncate">{field.replace(/^config\./, "")}</code>}
                </div>
                {before !== undefined && (
                  <del className="mono prose" data-tone="danger">
                    {show(before)}
                  </del>
                )}
                {after !== undefined && (
                  <ins className="mono prose" data-tone="success">
                    {show(after)}
                  </ins>
                )}
              </li>
            ))}
          </ul>
        )
      }
    </Loaded>
  );
}
