import { expect, test } from "vitest";
import { allNodes, type WorkflowNode } from "./definition";
import { layOut, neighbour, type Box } from "./layout";

/** A graph of any shape, the same for each seed. */
function randomGraph(seed: number): WorkflowNode[] {
  let keys = 0;
  const below = (limit: number) => (seed = (seed * 48271) % 2147483647) % limit;
  const list = (depth: number): WorkflowNode[] =>
    Array.from({ length: below(4) }, () => ({
      key: `n${keys++}`,
      type: "any",
      branches: Array.from({ length: depth < 4 ? below(4) : 0 }, (_, i) => ({ name: `b${i}`, nodes: list(depth + 1) })),
    }));
  return list(0);
}

const lanes = (node: WorkflowNode) => node.branches?.map((branch) => branch.name) ?? [];
const overlap = (a: Box, b: Box) =>
  a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;
const holds = (outer: Box, inner: Box) =>
  outer.x <= inner.x &&
  outer.y <= inner.y &&
  inner.x + inner.width <= outer.x + outer.width &&
  inner.y + inner.height <= outer.y + outer.height;
const seeds = Array.from({ length: 40 }, (_, i) => 7919 * (i + 1));

test.each(seeds)("nothing overlaps, and a frame holds the nodes of its branches and no others (seed %i)", (seed) => {
  const nodes = randomGraph(seed);
  const { start, end, cards, labels, frames, slots, wires, bounds } = layOut(nodes, { lanes });
  const boxes = [start, end, ...cards, ...labels];
  expect(boxes.filter((a) => boxes.some((b) => a !== b && overlap(a, b)))).toEqual([]);
  expect([...boxes, ...frames].filter((box) => !holds(bounds, box))).toEqual([]);
  for (const frame of frames) {
    const inside = cards.filter((card) => card.node !== frame.node && overlap(frame, card));
    expect(inside.map((card) => card.node.key)).toEqual(
      allNodes([frame.node])
        .slice(1)
        .map((node) => node.key),
    );
  }
  expect(slots).toHaveLength(1 + cards.length + labels.length);
  expect(wires.flatMap((wire) => wire.to ?? [])).toEqual(allNodes(nodes).map((node) => node.key));
});

const fork: WorkflowNode[] = [
  { key: "if", type: "any", branches: ["then", "else"].map((name) => ({ name, nodes: [{ key: name, type: "any" }] })) },
  { key: "after", type: "any" },
];

test("a folded node hides its branches", () => {
  const { cards, frames } = layOut(fork, { lanes, folded: new Set(["if"]) });
  expect(cards.map((card) => card.node.key)).toEqual(["if", "after"]);
  expect(frames).toEqual([]);
});

test("the arrow keys go into a branch, across to the next, and out", () => {
  const layout = layOut(fork, { lanes });
  const card = (key: string) => layout.cards.find(({ node }) => node.key === key)!;
  expect(neighbour(layout, card("if"), [0, 1])).toBe(card("then"));
  expect(neighbour(layout, card("then"), [1, 0])).toBe(card("else"));
  expect(neighbour(layout, card("else"), [0, 1])).toBe(card("after"));
  expect(neighbour(layout, card("after"), [0, 1])).toBeUndefined();
});
