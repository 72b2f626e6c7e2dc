// The workflow file, as far as the canvas and the editor need to understand it.

export interface WorkflowNode {
  key: string;
  type: string;
  title?: string;
  description?: string;
  config?: Record<string, unknown>;
  branches?: Branch[];
  [setting: string]: unknown;
}

export interface Branch {
  name: string;
  nodes: WorkflowNode[];
}

export interface Trigger {
  type: string;
  config?: Record<string, unknown>;
}

export interface Definition {
  key: string;
  title?: string;
  triggers?: Trigger[];
  input?: unknown;
  nodes: WorkflowNode[];
  [setting: string]: unknown;
}

/** A place between nodes: after one, at the start of a branch or, if empty, at the start of the workflow. */
export type Position = { after?: string; opener?: string; branch?: string };

/** Every node, depth first, in the order of the file. */
export function allNodes(nodes: WorkflowNode[]): WorkflowNode[] {
  const all: WorkflowNode[] = [];
  const visit = (node: WorkflowNode) => {
    all.push(node);
    node.branches?.forEach((branch) => branch.nodes.forEach(visit));
  };
  nodes.forEach(visit);
  return all;
}

/** The nodes on the way down to the one with the key, which comes last. Empty if there is none. */
export function trail(nodes: WorkflowNode[], key: string): WorkflowNode[] {
  for (const node of nodes) {
    if (node.key === key) return [node];
    for (const branch of node.branches ?? []) {
      const below = trail(branch.nodes, key);
      if (below.length > 0) return [node, ...below];
    }
  }
  return [];
}

export function findNode(nodes: WorkflowNode[], key: string): WorkflowNode | undefined {
  return trail(nodes, key).at(-1);
}

/** A copy of the definition in which one node has been changed. */
export function withNode(
  definition: Definition,
  key: string,
  change: (node: WorkflowNode) => WorkflowNode,
): Definition {
  const openers = new Set(trail(definition.nodes, key));
  const visit = (node: WorkflowNode): WorkflowNode => {
    if (node.key === key) return change(node);
    if (!openers.has(node)) return node;
    return { ...node, branches: node.branches?.map((branch) => ({ ...branch, nodes: branch.nodes.map(visit) })) };
  };
  return { ...definition, nodes: definition.nodes.map(visit) };
}
