import { CircleAlert, CircleCheck, X } from "lucide-react";
import { useSyncExternalStore } from "react";
import { IconButton } from "./Button";

interface Message {
  text: string;
  tone: "success" | "danger";
}

let messages: Message[] = [];
const changes = new EventTarget();

function show(next: Message[]) {
  messages = next;
  changes.dispatchEvent(new Event("change"));
}

function dismiss(message: Message) {
  show(messages.filter((each) => each !== message));
}

function subscribe(listener: () => void) {
  changes.addEventListener("change", listener);
  return () => changes.removeEventListener("change", listener);
}

export function toast(text: string, tone: Message["tone"] = "success") {
  const message = { text, tone };
  show([...messages.filter((each) => each.text !== text).slice(-2), message]);
  setTimeout(() => dismiss(message), tone === "danger" ? 10_000 : 3500);
}

// Showing a popover puts it above any dialog that is open.
function raise(element: HTMLElement | null) {
  element?.parentElement?.togglePopover(false);
  element?.parentElement?.togglePopover(true);
}

export function Toasts() {
  const shown = useSyncExternalStore(subscribe, () => messages);
  return (
    <div className="toasts" popover="manual" role="status">
      {shown.map((message) => (
        <div key={message.text} ref={raise} className="popover toast" data-tone={message.tone}>
          {message.tone === "danger" ? <CircleAlert aria-hidden /> : <CircleCheck aria-hidden />}
          <span className="grow">{message.text}</span>
          <IconButton icon={X} size="small" label="Dismiss" onClick={() => dismiss(message)} />
        </div>
      ))}
    </div>
  );
}
