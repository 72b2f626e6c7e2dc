import { isObject, type Schemas } from "../api";
import { SchemaForm } from "../forms/SchemaForm";
import type { WorkflowNode } from "../graph/definition";
import { Field, TextField } from "../ui";
import { useEditor } from "./context";
import { SampleField } from "./SampleField";
import type { NodeChoice, Trials } from "./trials";

type Answer = Schemas["TrialAnswer"];

interface Action {
  key: string;
  title?: string;
}

/** The buttons that a node's tasks have. */
function actionsOf({ type, config = {}, branches = [] }: WorkflowNode): Action[] {
  if (type === "approval") {
    const returns = !!config.returnable || branches.some(({ name }) => name === "returned");
    const usual = [
      { key: "approve", title: "Approve" },
      { key: "reject", title: "Reject" },
    ];
    return returns ? [...usual, { key: "return", title: "Return" }] : usual;
  }
  const own = Array.isArray(config.actions) ? (config.actions as (Action | null)[]) : [];
  const named = own.filter((action): action is Action => !!action?.key);
  return named.length > 0 ? named : [{ key: "submit", title: "Submit" }];
}

function labelOf({ mock, answer }: NodeChoice): string {
  if (answer) return answer.expire ? "Runs out of time" : "Is answered";
  if (mock) return mock.status ? "Fails" : "Gives a result";
  return "Really runs";
}

/** Chooses whether a trial runs, answers or mocks a node, and with what. */
export function NodeChoiceFields({ node, trials }: { node: WorkflowNode; trials: Trials }) {
  const { nameOf, catalog } = useEditor();
  const { awaits, callback } = catalog.get(node.type) ?? {};
  const choice = trials.choiceOf(node);
  const { mock, answer } = choice;
  const set = (next: NodeChoice) => trials.choose(node.key, next);

  const asksPeople = awaits === "person";
  const offered: NodeChoice[] = [{}];
  if (asksPeople || awaits === "signal" || callback) {
    offered.push({ answer: asksPeople ? { action: actionsOf(node)[0]?.key } : {} });
    if (node.timeout || node.config?.deadline || answer?.expire) offered.push({ answer: { expire: true } });
  }
  offered.push({ mock: {} }, { mock: { status: "failed", error: "A mocked failure" } });
  return (
    <div className="form-group editor-mock">
      <label className="row">
        <strong className="grow truncate">{nameOf(node.key)}</strong>
        <select value={labelOf(choice)} onChange={(event) => set(offered[event.target.selectedIndex] ?? {})}>
          {offered.map(labelOf).map((label) => (
            <option key={label}>{label}</option>
          ))}
        </select>
      </label>
      {mock?.status ? (
        <TextField label="Error" value={mock.error ?? ""} onChange={(error) => set({ mock: { ...mock, error } })} />
      ) : (
        mock && <SampleField label="Result" value={mock.result} onChange={(result) => set({ mock: { result } })} />
      )}
      {answer &&
        !answer.expire &&
        (asksPeople ? (
          <DecisionFields node={node} answer={answer} onChange={(next) => set({ answer: next })} />
        ) : (
          <SampleField label="Body" value={answer.body} onChange={(body) => set({ answer: { body } })} />
        ))}
    </div>
  );
}

interface DecisionFieldsProps {
  node: WorkflowNode;
  answer: Answer;
  onChange: (answer: Answer) => void;
}

function DecisionFields({ node, answer, onChange }: DecisionFieldsProps) {
  const actions = actionsOf(node);
  return (
    <>
      <Field label="Action">
        <select value={answer.action} onChange={(event) => onChange({ ...answer, action: event.target.value })}>
          {!actions.some(({ key }) => key === answer.action) && <option>{answer.action}</option>}
          {actions.map(({ key, title }) => (
            <option key={key} value={key}>
              {title ?? key}
            </option>
          ))}
        </select>
      </Field>
      {!!node.config?.schema && (
        <SchemaForm
          schema={node.config.schema}
          value={answer.values ?? {}}
          onChange={(values) => onChange({ ...answer, values: isObject(values) ? values : undefined })}
          error={null}
          field="values"
        />
      )}
      <TextField
        label="Comment"
        value={answer.comment ?? ""}
        onChange={(comment) => onChange({ ...answer, comment })}
      />
    </>
  );
}
