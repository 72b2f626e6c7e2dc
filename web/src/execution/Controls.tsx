import { CircleStop, Pause, Play, RotateCcw } from "lucide-react";
import { useState } from "react";
import { api, useAction, type Schemas } from "../api";
import { Button, Dialog, ErrorNotice } from "../ui";

/** What an operator can do to an execution as it stands. */
export function Controls({ execution, onRetry }: { execution: Schemas["Execution"]; onRetry: () => void }) {
  const [asking, setAsking] = useState(false);
  const target = { path: { id: execution.id } };
  const refresh = ["/v1/executions"];
  const paused = execution.status === "paused";
  const hold = useAction(
    () => api.post(paused ? "/v1/executions/{id}/continue" : "/v1/executions/{id}/pause", target),
    { refresh },
  );
  const cancel = useAction(() => api.post("/v1/executions/{id}/cancel", target), { refresh, inline: true });
  if (execution.finishedAt) {
    if (execution.status === "completed") return null;
    return (
      <Button variant="primary" icon={RotateCcw} onClick={onRetry}>
        Retry
      </Button>
    );
  }
  const close = () => setAsking(false);
  return (
    <>
      <Button icon={paused ? Play : Pause} busy={hold.isPending} onClick={() => hold.mutate()}>
        {paused ? "Continue" : "Pause"}
      </Button>
      <Button icon={CircleStop} onClick={() => setAsking(true)}>
        Cancel
      </Button>
      {asking && (
        <Dialog
          title="Cancel this execution?"
          onClose={close}
          footer={
            <>
              <Button onClick={close}>Let it run</Button>
              <Button variant="danger" busy={cancel.isPending} onClick={() => cancel.mutate()}>
                Cancel it
              </Button>
            </>
          }
        >
          <p>It stops where it is, and all that it waits for is withdrawn. What it has done is not undone.</p>
          <ErrorNotice error={cancel.error} />
        </Dialog>
      )}
    </>
  );
}
