// A workflow is a tree, so it is laid out exactly, in two walks: one measures, one places.
// A list of nodes hangs on a vertical spine; a node's branches are lanes, side by side in a frame.
import type { Position, WorkflowNode } from "./definition";

export const CARD = { width: 252, height: 60 };
export const END = { width: 72, height: 28 };
export const LABEL = { width: 116, height: 22 };
const GAP = 44;
const LANE_GAP = 24;
const FRAME_PADDING = 16;
/** From a card down to where its lanes part, and from there to their labels. */
const FORK = 18;

export type Point = [x: number, y: number];

export interface Box {
  x: number;
  y: number;
  width: number;
  height: number;
}

export interface Wire {
  points: Point[];
  /** The node that it leaves, or the opener of its lane. */
  from?: string;
  /** The node that it leads to. A wire that ends a lane or the workflow has none. */
  to?: string;
  /** On an empty lane, the first nodes of the lanes beside it; undefined for another empty one. */
  beside?: (string | undefined)[];
}

export interface Layout {
  start: Box;
  end: Box;
  cards: (Box & { node: WorkflowNode; opens: boolean })[];
  frames: (Box & { node: WorkflowNode })[];
  labels: (Box & { opener: string; branch: string })[];
  /** Before is the node that follows, and alone says that its list is empty. */
  slots: { x: number; y: number; at: Position; before?: string; alone: boolean }[];
  wires: Wire[];
  bounds: Box;
}

export interface LayoutOptions {
  /** The names of the lanes to draw under a node, which may include branches that it does not have yet. */
  lanes: (node: WorkflowNode) => string[];
  folded?: ReadonlySet<string>;
}

/** How far something reaches to each side of its spine. */
interface Reach {
  left: number;
  right: number;
}

interface Block extends Reach {
  node: WorkflowNode;
  opens: boolean;
  lanes: { name: string; offset: number; blocks: Block[] }[];
}

function reachOf(blocks: Block[]): Reach {
  const widest = (side: keyof Reach) => blocks.reduce((most, block) => Math.max(most, block[side]), LABEL.width / 2);
  return { left: widest("left"), right: widest("right") };
}

function measure(node: WorkflowNode, options: LayoutOptions): Block {
  const names = options.lanes(node);
  const block: Block = { node, opens: names.length > 0, lanes: [], left: CARD.width / 2, right: CARD.width / 2 };
  if (!block.opens || options.folded?.has(node.key)) return block;

  let width = -LANE_GAP;
  for (const name of names) {
    const nodes = node.branches?.find((branch) => branch.name === name)?.nodes ?? [];
    const blocks = nodes.map((inner) => measure(inner, options));
    const { left, right } = reachOf(blocks);
    block.lanes.push({ name, blocks, offset: width + LANE_GAP + left });
    width += LANE_GAP + left + right;
  }
  const spine = ((block.lanes[0]?.offset ?? 0) + (block.lanes.at(-1)?.offset ?? 0)) / 2;
  for (const lane of block.lanes) lane.offset -= spine;
  block.left = Math.max(block.left, spine) + FRAME_PADDING;
  block.right = Math.max(block.right, width - spine) + FRAME_PADDING;
  return block;
}

const centred = (size: { width: number; height: number }, x: number, y: number): Box => ({
  ...size,
  x: x - size.width / 2,
  y,
});

export function layOut(nodes: WorkflowNode[], options: LayoutOptions): Layout {
  const placed: Pick<Layout, "cards" | "frames" | "labels" | "slots" | "wires"> = {
    cards: [],
    frames: [],
    labels: [],
    slots: [],
    wires: [],
  };

  /** Hangs blocks below the end of a lead. It gives the wire that leaves the last, still to be continued. */
  function placeList(blocks: Block[], x: number, top: number, lead: Point[], first: Position) {
    let [y, at, points] = [top, first, lead];
    for (const block of blocks) {
      placed.slots.push({ x, y: y + GAP / 2, at, before: block.node.key, alone: false });
      y += GAP;
      placed.wires.push({ points: [...points, [x, y]], from: at.after ?? at.opener, to: block.node.key });
      placed.cards.push({ ...centred(CARD, x, y), node: block.node, opens: block.opens });
      y = block.lanes.length > 0 ? placeLanes(block, x, y) : y + CARD.height;
      [at, points] = [{ after: block.node.key }, [[x, y]]];
    }
    placed.slots.push({ x, y: y + GAP / 2, at, alone: blocks.length === 0 });
    return { bottom: y + GAP, points, from: at.after ?? at.opener };
  }

  function placeLanes({ node, lanes, left, right }: Block, x: number, top: number): number {
    const frame = { node, x: x - left, y: top + CARD.height / 2, width: left + right, height: 0 };
    placed.frames.push(frame);
    const fork = top + CARD.height + FORK;
    const ends = lanes.map((lane) => {
      const spine = x + lane.offset;
      placed.labels.push({ ...centred(LABEL, spine, fork + FORK), opener: node.key, branch: lane.name });
      const lead: Point[] = [
        [x, top + CARD.height],
        [x, fork],
        [spine, fork],
      ];
      const at = { opener: node.key, branch: lane.name };
      return { lane, spine, ...placeList(lane.blocks, spine, fork + FORK + LABEL.height, lead, at) };
    });
    const join = ends.reduce((lowest, end) => Math.max(lowest, end.bottom), 0);
    const bottom = join + FRAME_PADDING;
    for (const { lane, spine, points, from } of ends) {
      const empty = lane.blocks.length === 0;
      placed.wires.push({
        points: [...points, [spine, join], [x, join], [x, bottom]],
        from,
        beside: empty ? lanes.filter((other) => other !== lane).map((other) => other.blocks[0]?.node.key) : undefined,
      });
    }
    frame.height = bottom - frame.y;
    return bottom;
  }

  const blocks = nodes.map((node) => measure(node, options));
  const { bottom, points, from } = placeList(blocks, 0, CARD.height, [[0, CARD.height]], {});
  placed.wires.push({ points: [...points, [0, bottom]], from });
  const reach = reachOf(blocks);
  const [left, right] = [Math.max(reach.left, CARD.width / 2), Math.max(reach.right, CARD.width / 2)];
  return {
    ...placed,
    start: centred(CARD, 0, 0),
    end: centred(END, 0, bottom),
    bounds: { x: -left, y: 0, width: left + right, height: bottom + END.height },
  };
}

export type Direction = [x: -1 | 0 | 1, y: -1 | 0 | 1];

/** The nearest card in a direction, keeping to the row when going sideways. */
export function neighbour(layout: Layout, from: Box, [right, down]: Direction) {
  const cost = (box: Box) => {
    const [x, y] = [box.x - from.x, box.y - from.y];
    const ahead = x * right + y * down;
    return ahead > 0 ? ahead + Math.abs(x * down) / 8 + Math.abs(y * right) * 8 : Infinity;
  };
  const boxes: (Box & { node?: WorkflowNode })[] = [layout.start, ...layout.cards];
  return boxes.filter((box) => cost(box) < Infinity).toSorted((a, b) => cost(a) - cost(b))[0];
}

const CORNER = 10;

/** The SVG path along horizontal and vertical stretches, with rounded corners. */
export function pathOf(all: Point[]): string {
  const points = all.filter(([x, y], i) => x !== all[i - 1]?.[0] || y !== all[i - 1]?.[1]);
  const steps = points.map(([x, y], i) => {
    const [before, after] = [points[i - 1], points[i + 1]];
    if (!before || !after) return `${before ? "L" : "M"}${x} ${y}`;
    const toward = ([toX, toY]: Point) => {
      const radius = Math.min(CORNER, (Math.abs(toX - x) + Math.abs(toY - y)) / 2);
      return `${x + Math.sign(toX - x) * radius} ${y + Math.sign(toY - y) * radius}`;
    };
    return `L${toward(before)}Q${x} ${y} ${toward(after)}`;
  });
  return steps.join("");
}
