import { useEffect, useEffectEvent } from "react";

/** Binds keys such as "Delete" or "Mod+z", except while they are meant for a field, a menu or a dialog. */
export function useShortcuts(bindings: Record<string, (() => void) | undefined>) {
  const pressed = useEffectEvent((event: KeyboardEvent) => {
    const elsewhere = "input, textarea, select, [contenteditable], dialog, [role=dialog], [role=menu]";
    if (event.defaultPrevented || (event.target as Element).closest(elsewhere)) return;
    const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
    const act = bindings[`${event.ctrlKey || event.metaKey ? "Mod+" : ""}${event.shiftKey ? "Shift+" : ""}${key}`];
    if (!act) return;
    event.preventDefault();
    act();
  });
  useEffect(() => {
    const listener = (event: KeyboardEvent) => pressed(event);
    addEventListener("keydown", listener);
    return () => removeEventListener("keydown", listener);
  }, []);
}
