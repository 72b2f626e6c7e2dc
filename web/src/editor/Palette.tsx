import * as Popover from "@radix-ui/react-popover";
import { Command } from "cmdk";
import { useState } from "react";
import { sentence } from "../api";
import { groups, type Instruction } from "../graph/catalog";
import type { Position } from "../graph/definition";
import { TypeIcon } from "../graph/parts";
import { labelOf } from "../ui";
import { useEditor, usePlace } from "./context";

interface PaletteProps {
  at: Position;
  /** What it opens beside. */
  anchor: Element;
  onChoose: (instruction: Instruction) => void;
  onClose: () => void;
}

/** These lead their groups. */
const commonest = [
  "condition",
  "loop",
  "parallel",
  "delay",
  "try",
  "output",
  "calculation",
  "script",
  "request",
  "approval",
];
const rarity = ({ type }: Instruction) => (commonest.includes(type) ? commonest.indexOf(type) : commonest.length);
const order = [...groups.keys()];
const rank = ({ group }: Instruction) => (order.includes(group) ? order.indexOf(group) : order.length);

/** 0 for the best match, and -1 for none. */
function closeness({ title, type, summary = "" }: Instruction, search: string): number {
  const [name, wanted] = [title.toLowerCase(), search.trim().toLowerCase()];
  return [name.startsWith(wanted), `${name} ${type}`.includes(wanted), summary.toLowerCase().includes(wanted)].indexOf(
    true,
  );
}

/** The node types, to choose one for a place. Those that cannot stand there say why. */
export function Palette({ at, anchor, onChoose, onClose }: PaletteProps) {
  const { catalog, generation } = useEditor();
  const [search, setSearch] = useState("");
  const reasons = new Map(usePlace(at, generation)?.types.map(({ type, reason }) => [type, reason]));
  const found = [...catalog.values()]
    .filter((instruction) => closeness(instruction, search) >= 0)
    .sort(
      (a, b) =>
        closeness(a, search) - closeness(b, search) ||
        rank(a) - rank(b) ||
        Number(!!reasons.get(a.type)) - Number(!!reasons.get(b.type)) ||
        rarity(a) - rarity(b) ||
        a.title.localeCompare(b.title),
    );
  const byGroup = Map.groupBy(found, ({ group }) => (search ? "" : (groups.get(group)?.title ?? labelOf(group))));
  return (
    <Popover.Root open onOpenChange={onClose}>
      <Popover.Anchor virtualRef={{ current: anchor }} />
      <Popover.Portal>
        <Popover.Content
          className="popover"
          side={innerWidth > 760 ? "right" : "bottom"}
          sideOffset={6}
          collisionPadding={8}
          aria-label="Add a node"
          onEscapeKeyDown={() => anchor.querySelector("button")?.focus()}
        >
          <Command className="chooser" shouldFilter={false} label="Node types">
            <Command.Input placeholder="Search node types" value={search} onValueChange={setSearch} />
            <Command.List>
              <Command.Empty>No node type matches. Plugins can add more.</Command.Empty>
              {Array.from(byGroup, ([heading, instructions]) => (
                <Command.Group key={heading} heading={heading || undefined}>
                  {instructions.map((instruction) => {
                    const reason = reasons.get(instruction.type);
                    const note = reason ? sentence(reason) : instruction.summary;
                    return (
                      <Command.Item
                        key={instruction.type}
                        value={instruction.type}
                        className="menu-item graph-choice"
                        title={note}
                        disabled={!!reason}
                        onSelect={() => onChoose(instruction)}
                      >
                        <TypeIcon instruction={instruction} />
                        <span className="grow">
                          <strong className="truncate">{instruction.title}</strong>
                          <span className="graph-summary small muted">{note}</span>
                        </span>
                      </Command.Item>
                    );
                  })}
                </Command.Group>
              ))}
            </Command.List>
          </Command>
        </Popover.Content>
      </Popover.Portal>
    </Popover.Root>
  );
}
