import { messageOf, type Schemas } from "../api";
import type { Instruction } from "../graph/catalog";
import type { Position, WorkflowNode } from "../graph/definition";
import { plural, toast } from "../ui";
import type { Editor } from "./context";

function freeBranchName(node: Pick<WorkflowNode, "branches">): string {
  let number = 1;
  while (node.branches?.some(({ name }) => name === `branch-${number}`)) number++;
  return `branch-${number}`;
}

/** The branches that a new node begins with: those that it must have, and two if its author names them. */
function firstBranches({ branches = [], anyBranches }: Instruction) {
  const required = branches.filter((branch) => branch.required).map((branch) => branch.name);
  return [...(anyBranches ? ["branch-1", "branch-2"] : []), ...required].map((name) => ({ name, nodes: [] }));
}

/** The changes to the graph. Each selects the node that it concerned, and says what else it broke. */
export function actionsOf({ session, select, nameOf }: Editor) {
  function edit(request: Omit<Schemas["EditRequest"], "revision">, selects = true) {
    session.edit(request).then(
      ({ node, broken = [] }) => {
        if (selects) select(request.op === "delete" ? null : (node ?? null));
        const [first, ...others] = new Set(broken.map((problem) => problem.node));
        if (!first) return;
        const who =
          others.length > 0
            ? `${nameOf(first)} and ${plural(others.length, "other node")} now have`
            : `${nameOf(first)} now has`;
        toast(`${who} a problem: ${broken[0]?.message}`, "danger");
      },
      (error) => toast(messageOf(error), "danger"),
    );
  }
  return {
    insert: (instruction: Instruction, at: Position) =>
      edit({ op: "insert", at, node: { type: instruction.type, branches: firstBranches(instruction) } }),
    move: (key: string, at: Position) => edit({ op: "move", key, at }),
    duplicate: (key: string) => edit({ op: "duplicate", key }),
    remove: (key: string, keptBranch?: string) => edit({ op: "delete", key, branch: keptBranch }),
    rekey: (node: WorkflowNode, key: string) =>
      edit({ op: "update", key: node.key, node: { ...node, key, branches: undefined } }),
    addBranch: (node: WorkflowNode) => edit({ op: "addBranch", key: node.key, branch: freeBranchName(node) }, false),
    removeBranch: (key: string, branch: string) => edit({ op: "removeBranch", key, branch }, false),
  };
}
