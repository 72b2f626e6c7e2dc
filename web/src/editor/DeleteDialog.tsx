import { useState } from "react";
import { allNodes, type WorkflowNode } from "../graph/definition";
import { Button, Dialog, plural } from "../ui";
import { actionsOf } from "./actions";
import { useEditor } from "./context";

/** Asks what becomes of the nodes in the branches of one that is deleted. */
export function DeleteDialog({ node, onClose }: { node: WorkflowNode; onClose: () => void }) {
  const editor = useEditor();
  const [kept, keep] = useState("");
  const filled = node.branches?.filter((branch) => branch.nodes.length > 0) ?? [];
  const choices = [
    { name: "", label: `Delete the ${plural(allNodes([node]).length - 1, "node")} in its branches too` },
    ...filled.map(({ name, nodes }) => ({
      name,
      label: `Keep ${name}, with ${plural(allNodes(nodes).length, "node")}, in its place`,
    })),
  ];
  return (
    <Dialog
      title={`Delete ${editor.nameOf(node.key)}`}
      onClose={onClose}
      onSubmit={() => {
        actionsOf(editor).remove(node.key, kept);
        onClose();
      }}
      footer={
        <>
          <Button onClick={onClose}>Cancel</Button>
          <Button type="submit" variant="danger">
            Delete
          </Button>
        </>
      }
    >
      {choices.map(({ name, label }) => (
        <label key={name} className="checkbox">
          <input type="radio" name="kept" checked={kept === name} onChange={() => keep(name)} />
          {label}
        </label>
      ))}
    </Dialog>
  );
}
