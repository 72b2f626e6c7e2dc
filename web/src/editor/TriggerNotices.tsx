import { api, useAction, useApi } from "../api";
import { Button, Notice } from "../ui";
import { workflowPaths } from "../workflows/catalogue";
import { useEditor } from "./context";

/** Why the published version's triggers do not fire, if they do not. */
export function TriggerNotices() {
  const { draft, readOnly } = useEditor();
  const path = { key: draft.key };
  const { data: workflow } = useApi("/v1/workflows/{key}", { path }, { gcTime: 0 });
  const enable = useAction(() => api.post("/v1/workflows/{key}/enable", { path }), { refresh: workflowPaths });
  if (workflow?.enabled === false) {
    return (
      <Notice tone="warning">
        <div className="row wrap">
          <p className="editor-notice">This workflow is disabled, so its triggers do not fire.</p>
          {!readOnly && (
            <Button size="small" busy={enable.isPending} onClick={() => enable.mutate()}>
              Enable
            </Button>
          )}
        </div>
      </Notice>
    );
  }
  return workflow?.triggers?.map(
    ({ type, trouble }, index) =>
      trouble && (
        <Notice key={index} tone="warning">
          The {type} trigger cannot fire: {trouble}
        </Notice>
      ),
  );
}
