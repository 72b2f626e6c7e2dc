import { useState } from "react";
import { api, useAction, usePages } from "../api";
import { Badge, Button, Dialog, ErrorNotice, Loaded, LoadMore, Segments, Time } from "../ui";
import { Changes } from "./Changes";
import { useEditor } from "./context";

const comparisons = [
  { value: "before", label: "What it changed" },
  { value: "current", label: "What going back changes" },
] as const;

export function VersionsDialog({ onClose }: { onClose: () => void }) {
  const { session, draft, readOnly } = useEditor();
  const { current = 0, unpublished } = draft;
  const path = { key: draft.key };
  const versions = usePages("/v1/workflows/{key}/versions", { path });
  /** 0 is the draft. */
  const [chosen, choose] = useState(unpublished ? 0 : current);
  const [comparison, setComparison] = useState<"before" | "current">("current");
  const earlier = chosen > 0 && chosen < current;

  const rollBack = useAction(
    () => session.replace(() => api.post("/v1/workflows/{key}/rollback", { path, body: { version: chosen } })),
    { inline: true, done: `Version ${chosen} is published again`, onSuccess: onClose },
  );
  const restore = useAction(
    () =>
      session.replace(async (revision) => {
        const { text } = await api.get("/v1/workflows/{key}/export", { path, query: { version: String(chosen) } });
        await api.put("/v1/workflows/{key}/draft", { path, query: { revision }, text });
      }),
    { inline: true, onSuccess: onClose },
  );
  const footer = earlier && !readOnly && (
    <>
      <Button busy={restore.isPending} onClick={() => restore.mutate()}>
        {unpublished ? "Replace the draft with it" : "Edit it as a draft"}
      </Button>
      <Button variant="primary" busy={rollBack.isPending} onClick={() => rollBack.mutate()}>
        Roll back to version {chosen}
      </Button>
    </>
  );
  const [from, to] =
    chosen === 0
      ? ["current", "draft"]
      : [String(earlier && comparison === "current" ? current : chosen - 1), String(chosen)];
  return (
    <Dialog title="Versions" wide onClose={onClose} footer={footer}>
      <Loaded query={versions}>
        {(items) => (
          <div className="editor-versions">
            <nav aria-label="Versions">
              {unpublished && (
                <button type="button" aria-pressed={chosen === 0} onClick={() => choose(0)}>
                  <strong>Draft</strong>
                  <span className="small muted">
                    <Time value={draft.updatedAt} />
                  </span>
                </button>
              )}
              {items.map(({ version, createdAt }) => (
                <button key={version} type="button" aria-pressed={chosen === version} onClick={() => choose(version)}>
                  <strong>
                    Version {version} {version === current && <Badge tone="success">Current</Badge>}
                  </strong>
                  <span className="small muted">
                    <Time value={createdAt} />
                  </span>
                </button>
              ))}
              <LoadMore query={versions} />
            </nav>
            <div className="stack">
              {earlier && (
                <Segments label="Compare" value={comparison} options={comparisons} onChange={setComparison} />
              )}
              {from === "0" ? <p className="muted">This is the first version.</p> : <Changes from={from} to={to} />}
              <ErrorNotice error={rollBack.error ?? restore.error} />
            </div>
          </div>
        )}
      </Loaded>
    </Dialog>
  );
}
