import * as Popover from "@radix-ui/react-popover";
import { Command } from "cmdk";
import { Braces } from "lucide-react";
import { useState } from "react";
import { IconButton } from "../ui";
import type { Variable } from "./variables";

const shownInAGroup = 60;

interface PickerProps {
  /** The label of the field that it serves. */
  label: string;
  variables: Variable[];
  onPick: (path: string) => void;
  /** Takes the focus when the picker closes. */
  onClosed?: () => void;
}

export function VariablePicker({ label, variables, onPick, onClosed }: PickerProps) {
  const [open, setOpen] = useState(false);
  const [button, setButton] = useState<HTMLElement | null>(null);
  function pick(path: string) {
    setOpen(false);
    onPick(path);
  }
  return (
    <Popover.Root open={open} onOpenChange={setOpen}>
      <Popover.Trigger asChild ref={setButton}>
        <IconButton icon={Braces} size="small" className="variable-button" label={`Insert a variable in ${label}`} />
      </Popover.Trigger>
      <Popover.Portal container={button?.closest("dialog")}>
        <Popover.Content
          className="popover"
          align="end"
          sideOffset={6}
          collisionPadding={8}
          onCloseAutoFocus={(event) => {
            if (!onClosed || document.activeElement !== document.body) return;
            event.preventDefault();
            onClosed();
          }}
        >
          <VariableList variables={variables} onPick={pick} />
        </Popover.Content>
      </Popover.Portal>
    </Popover.Root>
  );
}

function VariableList({ variables, onPick }: Pick<PickerProps, "variables" | "onPick">) {
  const [search, setSearch] = useState("");
  const words = search.toLowerCase().split(/\s+/).filter(Boolean);
  const found = variables.filter(({ path, labels }) => {
    const text = `${path} ${labels.join(" ")}`.toLowerCase();
    return (labels.length > 1 || path === "input") && words.every((word) => text.includes(word));
  });
  return (
    <Command className="chooser" shouldFilter={false} label="Variables">
      <Command.Input placeholder="Search variables" value={search} onValueChange={setSearch} />
      <Command.List>
        <Command.Empty>No variable matches. You can also type its path in the field.</Command.Empty>
        {Array.from(
          Map.groupBy(found, ({ labels }) => labels[0]),
          ([root, group]) => (
            <Command.Group key={root} heading={root}>
              {group.slice(0, shownInAGroup).map(({ path, labels }) => (
                <Command.Item key={path} value={path} className="menu-item" title={path} onSelect={() => onPick(path)}>
                  <span className="truncate" style={{ paddingLeft: search ? 0 : 14 * Math.max(0, labels.length - 2) }}>
                    {labels.slice(search ? 1 : Math.max(1, labels.length - 1)).join(" › ") || "The whole input"}
                  </span>
                  <code className="variable-source truncate">{path.replace(/^jobsMapByNodeKey\./, "")}</code>
                </Command.Item>
              ))}
              {group.length > shownInAGroup && <p className="chooser-note">Search to find the rest.</p>}
            </Command.Group>
          ),
        )}
      </Command.List>
    </Command>
  );
}
