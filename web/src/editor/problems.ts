import { sentence } from "../api";
import type { Problem } from "../forms/schema";
import type { Catalog, ConfigSchema } from "../graph/catalog";
import { findNode, type Definition, type WorkflowNode } from "../graph/definition";
import { START } from "../graph/scene";
import { labelOf } from "../ui";
import type { SessionState } from "./session";

/** Problems by the key of their node, with paths taken from it. Those of the workflow itself are under START. */
export type NodeProblems = ReadonlyMap<string, Problem[]>;

const nodePath = /^nodes\[\d+\](\.branches\[\d+\]\.nodes\[\d+\])*/;

function nodeAt(definition: Definition, path: string): WorkflowNode | undefined {
  const [first = -1, ...steps] = Array.from(path.matchAll(/\d+/g), Number);
  let node = definition.nodes[first];
  for (let i = 0; i < steps.length; i += 2) node = node?.branches?.[steps[i] ?? -1]?.nodes[steps[i + 1] ?? -1];
  return node;
}

/** What keeps the draft from being saved, and then what keeps it from being published. */
export function problemsOf({
  draft,
  definition,
  failure,
}: Pick<SessionState, "draft" | "definition" | "failure">): NodeProblems {
  const byNode = new Map<string, Problem[]>();
  for (const problem of [...(failure?.errors ?? []), ...draft.problems]) {
    const prefix = nodePath.exec(problem.path ?? "")?.[0] ?? "";
    const key = ("node" in problem ? (problem.node as string) : nodeAt(definition, prefix)?.key) ?? START;
    byNode.set(key, [...(byNode.get(key) ?? []), { ...problem, path: problem.path?.slice(prefix.length) }]);
  }
  return byNode;
}

/** A problem in one line, which names its field as the form does. */
export function headline(
  { path = "", message }: Problem,
  key: string,
  definition: Definition,
  catalog: Catalog,
): string {
  const name = /(\w+)(\[\d+\])*$/.exec(path)?.[1];
  if (!name || !/^(is|must|has) /.test(message)) return sentence(message);
  const schema = catalog.get(findNode(definition.nodes, key)?.type ?? "")?.configSchema as ConfigSchema | undefined;
  return `${schema?.properties?.[name]?.title ?? labelOf(name)} ${message}`;
}
