import { useState, type ComponentProps } from "react";

type NameInputProps = Omit<ComponentProps<"input">, "value"> & { value: string; onRename: (name: string) => void };

/** An input for a name that others refer to, which therefore changes only when the typing is over. */
export function NameInput({ value, onRename, ...input }: NameInputProps) {
  const [typed, setTyped] = useState<string>();
  function finish() {
    const name = typed?.trim();
    if (name && name !== value) onRename(name);
    setTyped(undefined);
  }
  return (
    <input
      {...input}
      autoComplete="off"
      spellCheck={false}
      value={typed ?? value}
      onChange={(event) => setTyped(event.target.value)}
      onBlur={finish}
      onKeyDown={(event) => event.key === "Enter" && finish()}
    />
  );
}
