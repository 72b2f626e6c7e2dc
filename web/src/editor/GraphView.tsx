import { Copy, GitFork, Move, Trash2 } from "lucide-react";
import { useMemo, useState } from "react";
import { findNode, type Position } from "../graph/definition";
import { Graph, type Editing } from "../graph/Graph";
import { START } from "../graph/scene";
import { Button, IconButton, StatusBadge, type MenuItem } from "../ui";
import { actionsOf } from "./actions";
import { useEditor } from "./context";
import { DeleteDialog } from "./DeleteDialog";
import { NodePanel } from "./NodePanel";
import { Palette } from "./Palette";
import { headline } from "./problems";
import { useShortcuts } from "./shortcuts";
import { TrialPanel } from "./TrialPanel";
import type { Trials } from "./trials";
import { WorkflowPanel } from "./WorkflowPanel";

interface GraphViewProps {
  selected: string | null;
  trials: Trials;
  /** Set while the test run is open. */
  onEndTesting?: () => void;
}

/** The canvas, and beside it the forms of what is selected. */
export function GraphView({ selected, trials, onEndTesting }: GraphViewProps) {
  const editor = useEditor();
  const { definition, catalog, problems, readOnly, select, nameOf } = editor;
  const actions = actionsOf(editor);
  const [adding, setAdding] = useState<{ at: Position; anchor: Element }>();
  const [mode, setMode] = useState<{ key: string; is: "moving" | "deleting" }>();
  if (mode && mode.key !== selected) setMode(undefined);
  const stop = () => setMode(undefined);
  const node = selected ? findNode(definition.nodes, selected) : undefined;
  const moving = mode?.is === "moving" ? mode.key : undefined;

  const headlines = useMemo(
    () =>
      new Map(
        [...problems].flatMap(([key, [first]]) =>
          first ? [[key, headline(first, key, definition, catalog)] as const] : [],
        ),
      ),
    [problems, definition, catalog],
  );

  const on = (act: (key: string) => void) => () => node && !readOnly && act(node.key);
  const duplicate = on(actions.duplicate);
  const move = on((key) => setMode({ key, is: "moving" }));
  const remove = on((key) =>
    node?.branches?.some((branch) => branch.nodes.length > 0) ? setMode({ key, is: "deleting" }) : actions.remove(key),
  );
  const tools: Required<Pick<MenuItem, "label" | "icon" | "onSelect">>[] = [
    ...(node && catalog.get(node.type)?.anyBranches
      ? [{ label: "Add a branch", icon: GitFork, onSelect: () => actions.addBranch(node) }]
      : []),
    { label: "Move", icon: Move, onSelect: move },
    { label: "Duplicate", icon: Copy, onSelect: duplicate },
    { label: "Delete", icon: Trash2, onSelect: remove },
  ];
  useShortcuts({
    Delete: remove,
    Backspace: remove,
    "Mod+d": node && duplicate,
    Escape: moving ? stop : () => select(null),
  });

  const editing: Editing = {
    moving,
    onAdd: (at, anchor) => setAdding({ at, anchor }),
    onMove: (key, to) => {
      stop();
      actions.move(key, to);
    },
    tools: tools.map(({ label, icon, onSelect }) => (
      <IconButton key={label} size="small" {...{ label, icon }} onClick={onSelect} />
    )),
  };
  const tried = onEndTesting && trials.run.data?.execution;
  return (
    <>
      <Graph
        {...{ definition, catalog }}
        selected={node || selected === START ? selected : null}
        problems={headlines}
        marks={tried && trials.marks}
        completed={tried?.status === "completed"}
        editing={readOnly ? undefined : editing}
        onSelect={select}
      >
        {moving ? (
          <>
            <span className="truncate">
              Choose a new place for <strong>{nameOf(moving)}</strong>
            </span>
            <Button size="small" onClick={stop}>
              Cancel
            </Button>
          </>
        ) : (
          tried &&
          selected !== null && (
            <>
              <StatusBadge status={tried.status} />
              <Button size="small" onClick={() => select(null)}>
                Back to the test run
              </Button>
            </>
          )
        )}
      </Graph>
      {node ? (
        <NodePanel key={node.key} {...{ node, tools, trials }} firstTab={tried ? "Test" : "Settings"} />
      ) : onEndTesting && selected !== START ? (
        <TrialPanel trials={trials} onClose={onEndTesting} />
      ) : (
        <WorkflowPanel
          problems={problems.get(START) ?? []}
          onClose={selected === START ? () => select(null) : undefined}
        />
      )}
      {adding && (
        <Palette
          {...adding}
          onClose={() => setAdding(undefined)}
          onChoose={(instruction) => {
            setAdding(undefined);
            actions.insert(instruction, adding.at);
          }}
        />
      )}
      {node && mode?.is === "deleting" && <DeleteDialog node={node} onClose={stop} />}
    </>
  );
}
