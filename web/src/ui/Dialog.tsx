import { X } from "lucide-react";
import { useId, useLayoutEffect, useRef, type ReactNode } from "react";
import { Button, IconButton } from "./Button";
import { classes } from "./classes";
import { ErrorNotice } from "./States";

interface DialogProps {
  title: string;
  onClose: () => void;
  children: ReactNode;
  footer?: ReactNode;
  wide?: boolean;
  onSubmit?: () => void;
}

/** A field that is still loading gets the focus when it comes, unless the user has moved that by then. */
function focusFirstField(dialog: HTMLElement): () => void {
  const atFirst = document.activeElement;
  const observer = new MutationObserver(look);
  function look() {
    const field = dialog.querySelector<HTMLElement>(
      ".dialog-body :is(:is(input, select, textarea):enabled, .code:not(.disabled) [contenteditable])",
    );
    if (!field) return;
    observer.disconnect();
    if (document.activeElement === atFirst) field.focus();
  }
  observer.observe(dialog, { childList: true, subtree: true });
  look();
  return () => observer.disconnect();
}

/** A modal dialog, open for as long as it is rendered. */
export function Dialog({ title, onClose, children, footer, wide, onSubmit }: DialogProps) {
  const ref = useRef<HTMLDialogElement>(null);
  const heading = useId();
  useLayoutEffect(() => {
    const dialog = ref.current;
    if (!dialog) return;
    dialog.showModal();
    const stopLooking = focusFirstField(dialog);
    return () => {
      stopLooking();
      dialog.close();
    };
  }, []);

  const content = (
    <>
      <header>
        <h2 id={heading}>{title}</h2>
        <IconButton icon={X} label="Close" onClick={onClose} />
      </header>
      <div className="dialog-body stack">{children}</div>
      {footer && <footer>{footer}</footer>}
    </>
  );
  return (
    <dialog
      ref={ref}
      className={classes("dialog", wide && "wide")}
      aria-labelledby={heading}
      onCancel={(event) => {
        // A file picker's cancel event bubbles up to here too.
        if (event.target === event.currentTarget) onClose();
      }}
    >
      {onSubmit ? (
        <form
          onSubmit={(event) => {
            event.preventDefault();
            event.stopPropagation();
            onSubmit();
          }}
        >
          {content}
        </form>
      ) : (
        <div>{content}</div>
      )}
    </dialog>
  );
}

interface ActionDialogProps extends Omit<DialogProps, "footer" | "onSubmit"> {
  /** What useAction gave, with inline set. */
  action: { mutate: () => void; isPending: boolean; error: Error | null };
  submit: string;
  danger?: boolean;
  disabled?: boolean;
  /** The fields that show their own errors. */
  fields?: string[];
}

/** A form or a question in a dialog, with the button that acts on it. */
export function ActionDialog({ action, submit, danger, disabled, fields, children, ...rest }: ActionDialogProps) {
  const footer = (
    <>
      <Button onClick={rest.onClose}>Cancel</Button>
      <Button type="submit" variant={danger ? "danger" : "primary"} busy={action.isPending} disabled={disabled}>
        {submit}
      </Button>
    </>
  );
  return (
    <Dialog {...rest} footer={footer} onSubmit={() => action.mutate()}>
      {children}
      <ErrorNotice error={action.error} except={fields} />
    </Dialog>
  );
}
