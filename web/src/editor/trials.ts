import { useMemo, useState } from "react";
import { api, useAction, type Schemas } from "../api";
import type { Instruction } from "../graph/catalog";
import { allNodes, type WorkflowNode } from "../graph/definition";
import { marksOf, summarize } from "../graph/marks";
import type { Editor } from "./context";

/** What a trial does about a node. With neither, the node really runs and nobody answers it. */
export interface NodeChoice {
  mock?: Schemas["Mock"];
  answer?: Schemas["TrialAnswer"];
}

/** Whether running a node may change something in the world. A calculation only runs apart from the engine. */
export const reachesOut = (instruction?: Instruction) => !!instruction?.outside && instruction.group !== "calculation";

/** The trials of the draft: what they are given, which lasts while the editor is open, and the last result. */
export function useTrials({ session, draft, definition, catalog }: Editor) {
  const [input, setInput] = useState<unknown>({});
  const [choices, setChoices] = useState<ReadonlyMap<string, NodeChoice>>(new Map());
  /** Sample values for testing one node, by variable path. */
  const [samples, setSamples] = useState<ReadonlyMap<string, unknown>>(new Map());

  function choiceOf({ key, type }: WorkflowNode): NodeChoice {
    return choices.get(key) ?? (reachesOut(catalog.get(type)) ? { mock: {} } : {});
  }
  async function send(body: Schemas["TrialRequest"]) {
    await session.save();
    return api.post("/v1/workflows/{key}/draft/trial", { path: { key: draft.key }, body });
  }
  const run = useAction(
    () => {
      const byKey = <Part>(partOf: (choice: NodeChoice) => Part | undefined) =>
        Object.fromEntries(
          allNodes(definition.nodes).flatMap((node) => {
            const part = partOf(choiceOf(node));
            return part ? [[node.key, part] as const] : [];
          }),
        );
      return send({ input, mocks: byKey(({ mock }) => mock), answers: byKey(({ answer }) => answer) });
    },
    { inline: true },
  );
  const result = run.data;
  return {
    input,
    setInput,
    samples,
    setSample: (path: string, value: unknown) => setSamples(new Map(samples).set(path, value)),
    choiceOf,
    isChosen: (key: string) => choices.has(key),
    choose: (key: string, choice: NodeChoice) => setChoices(new Map(choices).set(key, choice)),
    send,
    run,
    marks: useMemo(() => result && marksOf(summarize(result.jobs), result.execution.waitingFor), [result]),
  };
}

export type Trials = ReturnType<typeof useTrials>;
