import * as Popover from "@radix-ui/react-popover";
import { Command } from "cmdk";
import { Search } from "lucide-react";
import { useState } from "react";
import "../forms/forms.css";
import { IconButton } from "../ui";
import { gistOf, nameOf, type Catalog } from "./catalog";
import { allNodes, type Definition } from "./definition";
import { TypeIcon } from "./parts";

const shownAtOnce = 50;

interface FinderProps {
  definition: Definition;
  catalog: Catalog;
  onSelect: (key: string) => void;
}

export function Finder({ onSelect, ...rest }: FinderProps) {
  const [open, setOpen] = useState(false);
  function select(key: string) {
    setOpen(false);
    onSelect(key);
  }
  return (
    <Popover.Root open={open} onOpenChange={setOpen}>
      <Popover.Trigger asChild>
        <IconButton icon={Search} label="Find a node" />
      </Popover.Trigger>
      <Popover.Portal>
        <Popover.Content className="popover" side="top" align="start" sideOffset={8} collisionPadding={8}>
          <Matches {...rest} onSelect={select} />
        </Popover.Content>
      </Popover.Portal>
    </Popover.Root>
  );
}

function Matches({ definition, catalog, onSelect }: FinderProps) {
  const [search, setSearch] = useState("");
  const found = allNodes(definition.nodes).filter((node) =>
    [node.key, node.type, nameOf(node, catalog), gistOf(node, catalog)]
      .join(" ")
      .toLowerCase()
      .includes(search.toLowerCase()),
  );
  return (
    <Command className="chooser" shouldFilter={false} label="Nodes">
      <Command.Input placeholder="Find a node" value={search} onValueChange={setSearch} />
      <Command.List>
        <Command.Empty>No node matches.</Command.Empty>
        {found.slice(0, shownAtOnce).map((node) => (
          <Command.Item
            key={node.key}
            value={node.key}
            className="menu-item graph-choice"
            onSelect={() => onSelect(node.key)}
          >
            <TypeIcon instruction={catalog.get(node.type)} />
            <span className="grow">
              <strong className="truncate">{nameOf(node, catalog)}</strong>
              <span className="truncate small muted">{gistOf(node, catalog)}</span>
            </span>
          </Command.Item>
        ))}
        {found.length > shownAtOnce && <p className="chooser-note">Search to find the rest.</p>}
      </Command.List>
    </Command>
  );
}
