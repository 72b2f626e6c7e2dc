import { FlaskConical, Play } from "lucide-react";
import { useEffect, useRef, useState } from "react";
import { JobRows } from "../execution/JobDetails";
import { Outcome } from "../execution/Outcome";
import { SchemaForm } from "../forms/SchemaForm";
import { allNodes, type WorkflowNode } from "../graph/definition";
import { Emblem } from "../graph/parts";
import { Section, SidePanel } from "../graph/Workbench";
import { Button, ErrorNotice, StatusBadge, TextField } from "../ui";
import { useEditor } from "./context";
import { SampleField } from "./SampleField";
import type { Trials } from "./trials";

const jobsAtOnce = 50;

/** Runs the whole draft without storing anything, with chosen nodes mocked. */
export function TrialPanel({ trials, onClose }: { trials: Trials; onClose: () => void }) {
  const { definition, catalog, nameOf, select } = useEditor();
  const { run } = trials;
  const [shown, setShown] = useState(jobsAtOnce);
  const outcome = useRef<HTMLDivElement>(null);
  useEffect(() => {
    if (run.data || run.error) outcome.current?.scrollIntoView({ block: "nearest" });
  }, [run.data, run.error]);

  const { listed = [], others = [] } = Object.groupBy(allNodes(definition.nodes), ({ key, type }) => {
    const instruction = catalog.get(type);
    return instruction?.outside || instruction?.waits || trials.isChosen(key) ? "listed" : "others";
  });
  return (
    <SidePanel
      title="Test run"
      detail="Nothing is stored, and timers take no time"
      icon={<Emblem icon={FlaskConical} group="outside" />}
      onClose={onClose}
    >
      <form
        className="stack"
        onSubmit={(event) => {
          event.preventDefault();
          run.mutate();
        }}
      >
        <Section title="Input">
          <SchemaForm
            schema={definition.input ?? { title: "Any value" }}
            value={trials.input}
            onChange={trials.setInput}
            error={run.error}
            field="input"
          />
        </Section>
        <Section title="Mocks">
          {listed.map((node) => (
            <MockFields key={node.key} node={node} trials={trials} />
          ))}
          {others.length > 0 && (
            <select aria-label="Mock a node" value="" onChange={(event) => trials.setMock(event.target.value, {})}>
              <option value="">Mock {listed.length > 0 ? "another" : "a"} node…</option>
              {others.map(({ key }) => (
                <option key={key} value={key}>
                  {nameOf(key)}
                </option>
              ))}
            </select>
          )}
        </Section>
        <Button type="submit" variant="primary" icon={Play} busy={run.isPending}>
          Run the draft
        </Button>
      </form>
      <div ref={outcome} className="stack">
        <ErrorNotice error={run.error} except={["input"]} />
        {run.data && (
          <>
            <div role="status">
              <StatusBadge status={run.data.execution.status} />
            </div>
            <Outcome execution={run.data.execution} nameOf={nameOf} onSelect={select} />
            {run.data.execution.status === "listening" && (
              <p className="small muted">
                A test run asks nobody, so it stops here. To go on, give the node a result under Mocks.
              </p>
            )}
          </>
        )}
      </div>
      {run.data && (
        <Section title="Jobs">
          <JobRows jobs={run.data.jobs.slice(0, shown)} nameOf={nameOf} />
          {shown < run.data.jobs.length && (
            <Button className="load-more" onClick={() => setShown(shown * 2)}>
              Show more
            </Button>
          )}
        </Section>
      )}
    </SidePanel>
  );
}

function MockFields({ node, trials }: { node: WorkflowNode; trials: Trials }) {
  const name = useEditor().nameOf(node.key);
  const mock = trials.mockOf(node);
  const set = (next: typeof mock) => trials.setMock(node.key, next);
  const choices = { real: null, resolves: {}, fails: { status: "failed", error: "A mocked failure" } } as const;
  return (
    <div className="form-group editor-mock">
      <label className="row">
        <strong className="grow truncate">{name}</strong>
        <select
          value={mock ? (mock.status ? "fails" : "resolves") : "real"}
          onChange={(event) => set(choices[event.target.value as keyof typeof choices])}
        >
          <option value="real">Really runs</option>
          <option value="resolves">Gives a result</option>
          <option value="fails">Fails</option>
        </select>
      </label>
      {mock?.status ? (
        <TextField label="Error" value={mock.error ?? ""} onChange={(error) => set({ ...mock, error })} />
      ) : (
        mock && <SampleField label="Result" value={mock.result} onChange={(result) => set({ result })} />
      )}
    </div>
  );
}
