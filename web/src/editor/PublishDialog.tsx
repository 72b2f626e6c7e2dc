import { api, useAction } from "../api";
import { ActionDialog, Notice } from "../ui";
import { Changes } from "./Changes";
import { useEditor } from "./context";

export function PublishDialog({ onClose }: { onClose: () => void }) {
  const { session, draft, definition } = useEditor();
  const { key, base, current = 0 } = draft;
  const overwrite = base !== current;
  const publish = useAction(
    () =>
      session.replace((revision) =>
        api.post("/v1/workflows/{key}/draft/publish", { path: { key }, body: { revision, overwrite } }),
      ),
    { inline: true, done: "Published", refresh: ["/v1/drafts"], onSuccess: onClose },
  );
  return (
    <ActionDialog
      title="Publish the draft"
      submit={overwrite ? "Publish over it" : "Publish"}
      danger={overwrite}
      action={publish}
      onClose={onClose}
    >
      {overwrite && (
        <Notice tone="warning">
          Version {current} was published after this draft began. What it changed is lost, unless the draft has it too.
        </Notice>
      )}
      <p className="muted">
        New executions will use it as version {current + 1}.{" "}
        {current > 0
          ? "Those under way stay on their own."
          : !!definition.triggers?.length && "Its triggers begin to fire."}
      </p>
      {current > 0 && !publish.isPending && <Changes key={`${draft.revision} ${current}`} from="current" to="draft" />}
    </ActionDialog>
  );
}
