import { useRef, useState } from "react";
import { api, fieldError, isObject, useAction, type Schemas } from "../api";
import { SchemaForm } from "../forms/SchemaForm";
import { ActionDialog, Button, ErrorNotice, Field, TextField } from "../ui";
import { taskPaths, type Task } from "./tasks";

/** The form and buttons of an open task. */
export function Answer({ task, form }: { task: Task; form: Schemas["TaskForm"] }) {
  const path = { id: task.id };
  const [values, setValues] = useState<unknown>(task.draft?.values ?? form.values ?? {});
  const [comment, setComment] = useState(task.draft?.comment ?? "");
  const [delegating, setDelegating] = useState(false);
  const filled = { comment, values: form.schema && isObject(values) ? values : undefined };
  const decide = useAction(
    (action: string) => api.post("/v1/tasks/{id}/decide", { path, body: { action, ...filled } }),
    { refresh: taskPaths, inline: true },
  );
  const save = useAction(() => api.put("/v1/tasks/{id}/draft", { path, body: filled }), { done: "Saved for later" });

  // Without this, a field that cannot be read would be left out of an answer that is final.
  const fields = useRef<HTMLFormElement>(null);
  const readable = () => fields.current?.reportValidity() ?? true;
  const primary = form.actions.find((action) => action.accepts);

  return (
    <section className="card padded stack">
      {!!form.schema && (
        // Enter must not choose an action.
        <form ref={fields} onSubmit={(event) => event.preventDefault()}>
          <SchemaForm schema={form.schema} value={values} onChange={setValues} error={decide.error} field="values" />
        </form>
      )}
      <Field label="Comment" error={fieldError(decide.error, "comment")}>
        <textarea rows={2} value={comment} onChange={(event) => setComment(event.target.value)} />
      </Field>
      <ErrorNotice error={decide.error} except={form.schema ? ["comment", "values"] : ["comment"]} />
      <div className="task-actions">
        {form.actions.map((action) => (
          <Button
            key={action.key}
            size="large"
            variant={action === primary ? "primary" : "default"}
            disabled={decide.isPending}
            busy={decide.isPending && decide.variables === action.key}
            onClick={() => readable() && decide.mutate(action.key)}
          >
            {action.title}
          </Button>
        ))}
      </div>
      <div className="row wrap task-extras">
        <Button variant="ghost" busy={save.isPending} onClick={() => readable() && save.mutate()}>
          Save for later
        </Button>
        {form.delegable && (
          <Button variant="ghost" onClick={() => setDelegating(true)}>
            Hand to someone else
          </Button>
        )}
      </div>
      {delegating && <DelegateDialog id={task.id} onClose={() => setDelegating(false)} />}
    </section>
  );
}

function DelegateDialog({ id, onClose }: { id: string; onClose: () => void }) {
  const [to, setTo] = useState("");
  const [comment, setComment] = useState("");
  const delegate = useAction(() => api.post("/v1/tasks/{id}/delegate", { path: { id }, body: { to, comment } }), {
    refresh: taskPaths,
    inline: true,
    onSuccess: onClose,
  });
  return (
    <ActionDialog title="Hand to someone else" submit="Hand over" action={delegate} fields={["to"]} onClose={onClose}>
      <TextField
        label="Their email address"
        inputMode="email"
        autoCapitalize="none"
        required
        value={to}
        onChange={setTo}
        error={fieldError(delegate.error, "to")}
      />
      <TextField label="Reason" value={comment} onChange={setComment} />
    </ActionDialog>
  );
}
