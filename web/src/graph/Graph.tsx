import {
  NodeToolbar,
  Panel,
  Position as Side,
  ReactFlow,
  ReactFlowProvider,
  useReactFlow,
  ViewportPortal,
  type CoordinateExtent,
} from "@xyflow/react";
import "@xyflow/react/dist/base.css";
import { Maximize, ZoomIn, ZoomOut } from "lucide-react";
import { useMemo, useRef, useState, type KeyboardEvent, type MouseEvent, type ReactNode } from "react";
import { IconButton } from "../ui";
import { trail, type Position } from "./definition";
import { useDrawing } from "./drawing";
import { Finder } from "./Finder";
import "./graph.css";
import { CARD, neighbour, type Direction } from "./layout";
import { partTypes, type Part } from "./parts";
import { destinations, START, type Scene } from "./scene";
import { glide, MIN_ZOOM, useViewportOn } from "./viewport";

export interface Editing {
  onAdd: (at: Position, button: Element) => void;
  onMove: (key: string, to: Position) => void;
  /** A node that the next click on a place moves there. */
  moving?: string;
  /** Shown beside the selected node. */
  tools: ReactNode;
}

interface GraphProps extends Scene {
  onSelect: (key: string | null) => void;
  /** The node to have in view while none is selected. */
  focus?: string;
  editing?: Editing;
  children?: ReactNode;
}

/** How near to a place a dragged node must come. */
const REACH = 150;
/** How far the view can be taken from the graph. */
const SLACK = 1500;
const directions: Record<string, Direction> = {
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
};

/** A workflow, laid out by itself, to be edited or to show a run. */
export function Graph(props: GraphProps) {
  return (
    <ReactFlowProvider>
      <Canvas {...props} />
    </ReactFlowProvider>
  );
}

function Canvas({ onSelect, focus, editing, children, ...scene }: GraphProps) {
  const { definition, catalog, selected } = scene;
  const flow = useReactFlow();
  const root = useRef<HTMLDivElement>(null);
  const [drag, setDrag] = useState<{ key: string; to: { x: number; y: number }; aimed?: Position }>();
  const [folded, setFolded] = useState<ReadonlySet<string>>(new Set());

  const hiding = trail(definition.nodes, selected ?? START)
    .slice(0, -1)
    .map((node) => node.key)
    .filter((key) => folded.has(key));
  if (hiding.length > 0) setFolded(new Set([...folded].filter((key) => !hiding.includes(key))));

  const moving = drag?.key ?? editing?.moving;
  const { layout, wires, parts } = useDrawing(scene, {
    editable: !!editing,
    folded,
    moving,
    aimed: drag?.aimed,
    dragged: drag?.to,
  });

  const boxOf = (key?: string | null) =>
    key === START ? layout.start : layout.cards.find(({ node }) => node.key === key);
  const fit = useViewportOn(layout.bounds, boxOf(selected ?? focus), selected);
  const { x, width, height } = layout.bounds;
  const extent = useMemo<CoordinateExtent>(
    () => [
      [x - 4 * SLACK, -SLACK],
      [x + width + 4 * SLACK, height + 4 * SLACK],
    ],
    [x, width, height],
  );

  function click(event: MouseEvent, part: Part) {
    if (part.type === "slot") {
      const { after, opener, branch } = part.data;
      if (editing?.moving) editing.onMove(editing.moving, { after, opener, branch });
      else editing?.onAdd({ after, opener, branch }, event.currentTarget);
    } else if (part.type === "label") {
      onSelect(part.data.opener);
    } else if (part.type === "card") {
      const { key } = part.data;
      if (!(event.target as Element).closest(".graph-fold")) return onSelect(key);
      if (trail(definition.nodes, selected ?? START).some((node) => node.key === key)) onSelect(key);
      setFolded(new Set(folded.has(key) ? [...folded].filter((other) => other !== key) : [...folded, key]));
    }
  }

  function aim({ position, data }: Part) {
    const key = "key" in data ? data.key : START;
    const distance = (slot: { x: number; y: number }) =>
      Math.hypot(slot.x - position.x - CARD.width / 2, slot.y - position.y - CARD.height / 2);
    const [nearest] = layout.slots.toSorted((a, b) => distance(a) - distance(b));
    const within = nearest && distance(nearest) < REACH && destinations(layout, key).includes(nearest);
    return { key, to: position, aimed: within ? nearest.at : undefined };
  }

  function drop(part: Part) {
    const { key, aimed } = aim(part);
    setDrag(undefined);
    if (aimed) editing?.onMove(key, aimed);
  }

  function step(event: KeyboardEvent) {
    const direction = directions[event.key];
    if (!direction || !root.current?.contains(event.target as Element)) return;
    event.preventDefault();
    const from = boxOf(selected);
    const next: ReturnType<typeof neighbour> = from ? neighbour(layout, from, direction) : layout.start;
    if (!next) return;
    onSelect(next.node?.key ?? START);
    // The node that had the focus may leave the view, and with it the page.
    root.current.focus({ preventScroll: true });
  }

  return (
    <div
      ref={root}
      className="graph"
      role="group"
      aria-label="Graph. The arrow keys choose a node."
      tabIndex={0}
      onKeyDown={step}
    >
      <ReactFlow
        nodes={parts}
        nodeTypes={partTypes}
        onNodeClick={click}
        onNodeDrag={(_, part) => setDrag(aim(part))}
        onNodeDragStop={(_, part) => drop(part)}
        onPaneClick={() => onSelect(null)}
        nodeDragThreshold={6}
        nodeClickDistance={6}
        nodesDraggable={false}
        nodesConnectable={false}
        nodesFocusable={false}
        elementsSelectable={false}
        disableKeyboardA11y
        deleteKeyCode={null}
        selectionKeyCode={null}
        panActivationKeyCode={null}
        onlyRenderVisibleElements
        panOnScroll
        panOnScrollSpeed={1}
        zoomOnDoubleClick={false}
        minZoom={MIN_ZOOM}
        maxZoom={1.5}
        translateExtent={extent}
      >
        <ViewportPortal>
          {editing && definition.nodes.length === 0 && <p className="graph-hint">Add the first node here</p>}
          <svg className="graph-wires" aria-hidden>
            <path d={wires.all} />
            <path d={wires.taken} className="taken" />
          </svg>
        </ViewportPortal>
        {editing && selected && !moving && (
          <NodeToolbar
            nodeId={`node ${selected}`}
            isVisible
            position={Side.Right}
            offset={10}
            className="graph-tools upright nopan"
          >
            {editing.tools}
          </NodeToolbar>
        )}
        <Panel position="bottom-left" className="graph-tools">
          <Finder {...{ definition, catalog, onSelect }} />
          <IconButton icon={ZoomOut} label="Zoom out" onClick={() => void flow.zoomOut(glide())} />
          <IconButton icon={ZoomIn} label="Zoom in" onClick={() => void flow.zoomIn(glide())} />
          <IconButton icon={Maximize} label="Fit to the window" onClick={fit} />
        </Panel>
        {children && (
          <Panel position="top-center" className="graph-banner">
            {children}
          </Panel>
        )}
      </ReactFlow>
    </div>
  );
}
