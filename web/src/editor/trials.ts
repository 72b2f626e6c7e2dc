import { useMemo, useState } from "react";
import { api, useAction, type Schemas } from "../api";
import type { Instruction } from "../graph/catalog";
import { allNodes, type WorkflowNode } from "../graph/definition";
import { marksOf, summarize } from "../graph/marks";
import type { Editor } from "./context";

/** Null lets a node really run. */
export type MockChoice = Schemas["Mock"] | null;

/** Whether running a node may change something in the world. A calculation only runs apart from the engine. */
export const reachesOut = (instruction?: Instruction) => !!instruction?.outside && instruction.group !== "calculation";

/** The trials of the draft: what they are given, which lasts while the editor is open, and the last result. */
export function useTrials({ session, draft, definition, catalog }: Editor) {
  const [input, setInput] = useState<unknown>({});
  const [choices, setChoices] = useState<ReadonlyMap<string, MockChoice>>(new Map());
  /** Sample values for testing one node, by variable path. */
  const [samples, setSamples] = useState<ReadonlyMap<string, unknown>>(new Map());

  function mockOf({ key, type }: WorkflowNode): MockChoice {
    return choices.has(key) ? (choices.get(key) ?? null) : reachesOut(catalog.get(type)) ? {} : null;
  }
  async function send(body: Schemas["TrialRequest"]) {
    await session.save();
    return api.post("/v1/workflows/{key}/draft/trial", { path: { key: draft.key }, body });
  }
  const run = useAction(
    () => {
      const mocked = allNodes(definition.nodes).flatMap((node) => {
        const mock = mockOf(node);
        return mock ? [[node.key, mock] as const] : [];
      });
      return send({ input, mocks: Object.fromEntries(mocked) });
    },
    { inline: true },
  );
  const result = run.data;
  return {
    input,
    setInput,
    samples,
    setSample: (path: string, value: unknown) => setSamples(new Map(samples).set(path, value)),
    mockOf,
    isChosen: (key: string) => choices.has(key),
    setMock: (key: string, choice: MockChoice) => setChoices(new Map(choices).set(key, choice)),
    send,
    run,
    marks: useMemo(() => result && marksOf(summarize(result.jobs), result.execution.waitingFor), [result]),
  };
}

export type Trials = ReturnType<typeof useTrials>;
