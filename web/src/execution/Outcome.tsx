import type { Schemas } from "../api";
import { Section } from "../graph/Workbench";
import { JsonView, Notice } from "../ui";
import { Waiting } from "./Waiting";

interface OutcomeProps {
  execution: Schemas["Execution"];
  nameOf: (node: string) => string;
  onSelect: (node: string) => void;
}

/** How a run, stored or tried, has ended, or what it waits for. */
export function Outcome({ execution: { error, waitingFor, status, output }, nameOf, onSelect }: OutcomeProps) {
  const link = (node?: string) =>
    node && (
      <button type="button" className="run-node" onClick={() => onSelect(node)}>
        {nameOf(node)}
      </button>
    );
  return (
    <>
      {error && (
        <Notice tone="danger">
          {link(error.node)}
          <p className="prose run-error">{error.message}</p>
        </Notice>
      )}
      {waitingFor.map((wait, index) => (
        <Waiting key={index} wait={wait}>
          {link(wait.node)}
        </Waiting>
      ))}
      {(status === "completed" || output != null) && (
        <Section title="Output">
          <JsonView value={output} />
        </Section>
      )}
    </>
  );
}
