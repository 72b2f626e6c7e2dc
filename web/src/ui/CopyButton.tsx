import { Copy } from "lucide-react";
import { IconButton } from "./Button";
import { toast } from "./Toast";

export function CopyButton({ text, label = "Copy" }: { text: string | (() => string); label?: string }) {
  async function copy() {
    try {
      await navigator.clipboard.writeText(typeof text === "string" ? text : text());
      toast("Copied");
    } catch {
      toast("The browser does not allow copying here. Select the text instead.", "danger");
    }
  }
  return <IconButton icon={Copy} size="small" label={label} onClick={() => void copy()} />;
}
