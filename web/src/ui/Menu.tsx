import * as Dropdown from "@radix-ui/react-dropdown-menu";
import { Ellipsis, type LucideIcon } from "lucide-react";
import { useState, type ReactElement } from "react";
import { IconButton } from "./Button";
import { classes } from "./classes";

export interface MenuItem {
  label: string;
  icon?: LucideIcon;
  onSelect: () => void;
  danger?: boolean;
  disabled?: boolean;
}

interface MenuProps {
  /** False entries are left out. */
  items: (MenuItem | "separator" | false)[];
  /** The name of the default trigger, a button of three dots. */
  label?: string;
  trigger?: ReactElement;
  align?: "start" | "end";
}

export function Menu({ items, label = "More", trigger, align = "end" }: MenuProps) {
  const [button, setButton] = useState<HTMLElement | null>(null);
  return (
    <Dropdown.Root modal={false}>
      <Dropdown.Trigger asChild ref={setButton}>
        {trigger ?? <IconButton icon={Ellipsis} label={label} />}
      </Dropdown.Trigger>
      {/* All that is outside a modal dialog is inert. */}
      <Dropdown.Portal container={button?.closest("dialog")}>
        <Dropdown.Content className="popover menu" align={align} sideOffset={4} collisionPadding={8}>
          {items.map((item, index) =>
            item === "separator" ? (
              <Dropdown.Separator key={index} className="menu-separator" />
            ) : (
              item && (
                <Dropdown.Item
                  key={index}
                  className={classes("menu-item", item.danger && "danger")}
                  disabled={item.disabled}
                  onSelect={item.onSelect}
                >
                  {item.icon && <item.icon aria-hidden />}
                  {item.label}
                </Dropdown.Item>
              )
            ),
          )}
        </Dropdown.Content>
      </Dropdown.Portal>
    </Dropdown.Root>
  );
}
