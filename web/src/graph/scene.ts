// Turns a layout into what React Flow draws.
import { Play } from "lucide-react";
import { gistOf, iconOf, nameOf, type Catalog } from "./catalog";
import { allNodes, type Definition, type Position } from "./definition";
import { pathOf, type Box, type Layout, type Wire } from "./layout";
import { lookOf, tallyOf, type Marks } from "./marks";
import type { Part } from "./parts";

/** Stands for the start of the workflow where a node's key is expected. No node has it. */
export const START = "";

const SLOT = 32;

export interface Scene {
  definition: Definition;
  catalog: Catalog;
  selected: string | null;
  /** The first problem of each node that has any. */
  problems?: ReadonlyMap<string, string>;
  marks?: Marks;
  /** The run that the marks are of reached its end. */
  completed?: boolean;
}

export interface Handling {
  editable: boolean;
  folded: ReadonlySet<string>;
  /** The node that is looking for a new place. */
  moving?: string;
  aimed?: Position;
  dragged?: { x: number; y: number };
}

// With its size and handles given, React Flow need not draw a part to learn whether it is in view.
function boxed({ x, y, width, height }: Box) {
  return { position: { x, y }, width, height };
}
const noHandles: Part["handles"] = [];

/** The places that a node can be moved to: not inside itself, and not where it is. */
export function destinations(layout: Layout, key: string): Layout["slots"] {
  const card = layout.cards.find(({ node }) => node.key === key);
  const inside = new Set(card ? allNodes([card.node]).map((node) => node.key) : []);
  return layout.slots.filter(({ at, before }) => before !== key && !inside.has(at.after ?? at.opener ?? START));
}

export function partsOf(layout: Layout, scene: Scene, handling: Handling): Part[] {
  const { definition, catalog, selected, problems, marks } = scene;
  const byKey = new Map(layout.cards.map(({ node }) => [node.key, node]));
  const named = (key: string) => {
    const node = byKey.get(key);
    return node ? nameOf(node, catalog) : key;
  };
  const parts: Part[] = [];
  const add = (part: Part, top: number) => parts.push({ ...part, handles: noHandles, zIndex: top });

  for (const frame of layout.frames) {
    add(
      { id: `frame ${frame.node.key}`, type: "frame", ...boxed(frame), data: { chosen: frame.node.key === selected } },
      0,
    );
  }
  const triggers = [...new Set(definition.triggers?.map((trigger) => trigger.type))].join(", ");
  const start = {
    key: START,
    name: "Start",
    gist: triggers ? `By ${triggers}` : "By hand or through the API",
    icon: Play,
  };
  add(
    {
      id: "start",
      type: "card",
      ...boxed(layout.start),
      data: { ...start, group: "start", chosen: selected === START, problem: problems?.get(START) },
    },
    2,
  );

  for (const { node, opens, ...box } of layout.cards) {
    const { key } = node;
    const [instruction, mark, lifted] = [catalog.get(node.type), marks?.get(key), handling.moving === key];
    const data = {
      key,
      name: nameOf(node, catalog),
      gist: gistOf(node, catalog),
      icon: iconOf(instruction),
      group: instruction?.group ?? "",
      chosen: key === selected,
      problem: problems?.get(key),
      status: mark && lookOf(mark).label,
      tone: mark && lookOf(mark).tone,
      tally: mark && tallyOf(mark),
      failures: mark && mark.failures > 0,
      unreached: marks && !mark,
      lifted,
      opens,
      hidden: opens && handling.folded.has(key) ? allNodes([node]).length - 1 : undefined,
    };
    const place = boxed({ ...box, ...(lifted && handling.dragged) });
    add(
      { id: `node ${key}`, type: "card", ...place, data, draggable: handling.editable && hasMouse() },
      lifted ? 3 : 2,
    );
  }

  for (const { opener, branch, ...box } of layout.labels) {
    const absent = !byKey.get(opener)?.branches?.some(({ name }) => name === branch);
    const hint = catalog.get(byKey.get(opener)?.type ?? "")?.branches?.find(({ name }) => name === branch)?.summary;
    add(
      { id: `lane ${opener} ${branch}`, type: "label", ...boxed(box), data: { opener, text: branch, hint, absent } },
      1,
    );
  }

  const slots = !handling.editable ? [] : handling.moving ? destinations(layout, handling.moving) : layout.slots;
  for (const { x, y, at, alone } of slots) {
    const where = at.after
      ? `after ${named(at.after)}`
      : at.opener
        ? `in ${at.branch} of ${named(at.opener)}`
        : "at the start";
    const label = `${handling.moving ? "Move it" : "Add a node"} ${where}`;
    const state = handling.aimed === at ? "aimed" : handling.moving ? "offered" : undefined;
    const box = boxed({ x: x - SLOT / 2, y: y - SLOT / 2, width: SLOT, height: SLOT });
    add(
      { id: `slot ${at.after} ${at.opener} ${at.branch}`, type: "slot", ...box, data: { ...at, label, alone, state } },
      1,
    );
  }
  add({ id: "end", type: "end", ...boxed(layout.end), data: { tone: scene.completed ? "success" : undefined } }, 1);
  // The order of the page is that of the Tab key.
  return parts.sort((a, b) => Number(b.type === "frame") - Number(a.type === "frame") || a.position.y - b.position.y);
}

// A finger on a node pans the canvas instead.
const hasMouse = () => !coarsePointer.matches;
const coarsePointer = matchMedia("(pointer: coarse)");

function sameMembers(a: object, b: object) {
  const others = b as Record<string, unknown>;
  return Object.entries(a).every(([name, value]) => value === others[name]);
}

/** Gives a function that swaps each part for the one that it gave last time, if they are alike. */
export function partKeeper(): (parts: Part[]) => Part[] {
  let last = new Map<string, Part>();
  return (parts) => {
    const kept = parts.map((part) => {
      const old = last.get(part.id);
      if (!old || !sameMembers(part.data, old.data)) return part;
      const alike =
        sameMembers(part.position, old.position) &&
        sameMembers({ ...part, data: old.data, position: old.position }, old);
      return alike ? old : { ...part, data: old.data };
    }) as Part[];
    last = new Map(kept.map((part) => [part.id, part]));
    return kept;
  };
}

/** Whether a run went along a wire. Of several empty lanes, its jobs do not tell which it took. */
function isTaken({ from, to, beside }: Wire, marks: Marks): boolean {
  if (to) return marks.has(to);
  const passed = from === undefined || marks.get(from)?.status === "resolved";
  return passed && (beside ?? []).every((first) => first !== undefined && !marks.has(first));
}

export function wiresOf(layout: Layout, { marks, completed }: Pick<Scene, "marks" | "completed">) {
  const last = layout.wires.at(-1);
  const taken = layout.wires.filter((wire) => marks && isTaken(wire, marks) && (wire !== last || completed));
  const join = (wires: Wire[]) => wires.map((wire) => pathOf(wire.points)).join("");
  return { all: join(layout.wires), taken: join(taken) };
}
