import { FlaskConical, Play } from "lucide-react";
import { useEffect, useRef, useState } from "react";
import { JobRows } from "../execution/JobDetails";
import { Outcome } from "../execution/Outcome";
import { SchemaForm } from "../forms/SchemaForm";
import { allNodes } from "../graph/definition";
import { Emblem } from "../graph/parts";
import { Section, SidePanel } from "../graph/Workbench";
import { Button, ErrorNotice, StatusBadge } from "../ui";
import { useEditor } from "./context";
import { NodeChoiceFields } from "./NodeChoiceFields";
import type { Trials } from "./trials";

const jobsAtOnce = 50;

/** Runs the whole draft without storing anything, with chosen nodes mocked or answered. */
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
        <Section title="Mocks and answers">
          {listed.map((node) => (
            <NodeChoiceFields key={node.key} node={node} trials={trials} />
          ))}
          {others.length > 0 && (
            <select
              aria-label="Mock a node"
              value=""
              onChange={(event) => trials.choose(event.target.value, { mock: {} })}
            >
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
                A test run asks nobody, so it stops here. To go on, answer or mock the node above.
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
