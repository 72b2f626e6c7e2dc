// The frame that the editor and an execution share: a bar, and under it a canvas beside a panel.
import { ArrowLeft, X } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "wouter";
import { classes, IconButton } from "../ui";
import "./workbench.css";

interface BarProps {
  back: { href: string; label: string };
  title: ReactNode;
  /** A line under the title. */
  detail: ReactNode;
  badge?: ReactNode;
  children: ReactNode;
}

export function Bar({ back, title, detail, badge, children }: BarProps) {
  return (
    <header className="bench-bar">
      <div className="row bench-title">
        <Link href={back.href} className="button ghost square" aria-label={back.label} title={back.label}>
          <ArrowLeft aria-hidden />
        </Link>
        <div>
          <div className="row">
            <h1 className="truncate">{title}</h1>
            {badge}
          </div>
          <p className="small muted truncate">{detail}</p>
        </div>
      </div>
      <div className="row bench-actions">{children}</div>
    </header>
  );
}

interface SidePanelProps {
  title: string;
  detail?: ReactNode;
  icon?: ReactNode;
  actions?: ReactNode;
  tabs?: ReactNode;
  /** Without it the panel is the one that shows by default, which a narrow screen has no room for. */
  onClose?: () => void;
  children: ReactNode;
}

/** The keyboard goes on from a panel that was opened by something that is gone, such as the list of node types. */
function takeLostFocus(panel: HTMLElement | null) {
  if (document.activeElement === document.body) panel?.focus({ preventScroll: true });
}

export function SidePanel({ title, detail, icon, actions, tabs, onClose, children }: SidePanelProps) {
  return (
    <aside
      ref={onClose && takeLostFocus}
      tabIndex={-1}
      className={classes("bench-panel", !onClose && "wide-only")}
      aria-label={title}
    >
      <header className="row">
        {icon}
        <div className="grow">
          <h2 className="truncate">{title}</h2>
          {detail && <p className="small muted truncate">{detail}</p>}
        </div>
        {actions}
        {onClose && <IconButton icon={X} label="Close the panel" onClick={onClose} />}
      </header>
      {tabs}
      <div className="bench-panel-body stack">{children}</div>
    </aside>
  );
}

interface TabsProps<Name extends string> {
  names: readonly Name[];
  current: Name;
  onChange: (name: Name) => void;
  /** The tabs that hold a problem. */
  troubled?: (name: Name) => boolean;
}

export function Tabs<Name extends string>({ names, current, onChange, troubled }: TabsProps<Name>) {
  return (
    <div className="tabs" role="tablist">
      {names.map((name) => (
        <button key={name} type="button" role="tab" aria-selected={name === current} onClick={() => onChange(name)}>
          {name} {troubled?.(name) && <span className="dot" data-tone="danger" title="It has a problem" />}
        </button>
      ))}
    </div>
  );
}

export function Section({ title, children }: { title: string; children: ReactNode }) {
  return (
    <section className="bench-section" aria-label={title}>
      <h3>{title}</h3>
      {children}
    </section>
  );
}
