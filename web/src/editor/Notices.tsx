import { messageOf, useAction } from "../api";
import { Button, Notice } from "../ui";
import { useEditor } from "./context";

/** What stands between the editor and the server: a conflict, a failed save, or someone else's changes. */
export function Notices() {
  const { session, failure, overtaken, draft } = useEditor();
  const abandon = useAction(session.abandon);
  const insist = useAction(session.insist);
  const retry = useAction(session.save);
  const button = (label: string, action: typeof abandon) => (
    <Button size="small" busy={action.isPending} onClick={() => action.mutate()}>
      {label}
    </Button>
  );
  if (failure?.status === 409) {
    return (
      <Notice tone="warning">
        <div className="row wrap" role="alert">
          <p className="editor-notice">Someone else has changed this workflow, so your last change is not saved.</p>
          {button("Load their changes", abandon)}
          {button("Overwrite with mine", insist)}
        </div>
      </Notice>
    );
  }
  // A value that is refused shows on its field: a notice would push the form about while it is half typed.
  if (failure && failure.status !== 422) {
    return (
      <Notice tone="danger">
        <div className="row wrap">
          <p className="editor-notice">Your changes are not saved. {messageOf(failure)}</p>
          {button("Try again", retry)}
        </div>
      </Notice>
    );
  }
  if (overtaken) {
    return (
      <Notice>
        <div className="row wrap" role="status">
          <p className="editor-notice">Someone else has changed this workflow. You now see their changes.</p>
          <Button size="small" onClick={session.acknowledge}>
            Dismiss
          </Button>
        </div>
      </Notice>
    );
  }
  if (draft.base === (draft.current ?? 0)) return null;
  return (
    <Notice tone="warning">
      Version {draft.current} was published after this draft began. Compare them under Versions.
    </Notice>
  );
}
