// What the canvas is made of. A part's data is flat, so that an unchanged one is not drawn again.
import type { Node, NodeProps } from "@xyflow/react";
import {
  Check,
  ChevronDown,
  ChevronUp,
  CircleAlert,
  Hourglass,
  LoaderCircle,
  Minus,
  Plus,
  X,
  type LucideIcon,
} from "lucide-react";
import { createElement, memo } from "react";
import { classes, plural, type Tone } from "../ui";
import { iconOf, type Instruction } from "./catalog";
import type { Position } from "./definition";

export type CardData = {
  key: string;
  name: string;
  gist: string;
  icon: LucideIcon;
  group: string;
  chosen: boolean;
  problem?: string;
  status?: string;
  tone?: Tone;
  tally?: string;
  failures?: boolean;
  unreached?: boolean;
  lifted?: boolean;
  opens?: boolean;
  /** How many nodes it hides, if it is folded. */
  hidden?: number;
};

export type Part =
  | Node<CardData, "card">
  | Node<{ chosen: boolean }, "frame">
  | Node<{ opener: string; text: string; hint?: string; absent: boolean }, "label">
  | Node<Position & { label: string; alone: boolean; state?: "offered" | "aimed" }, "slot">
  | Node<{ tone?: Tone }, "end">;

type PropsOf<Type> = NodeProps<Extract<Part, { type?: Type }>>;

const statusIcons = { success: Check, danger: X, warning: Hourglass, info: LoaderCircle, neutral: Minus };

export function TypeIcon({ instruction }: { instruction: Instruction | undefined }) {
  return <Emblem icon={iconOf(instruction)} group={instruction?.group ?? ""} />;
}

export function Emblem({ icon, group }: { icon: LucideIcon; group: string }) {
  return (
    <span className="graph-emblem" data-group={group}>
      {createElement(icon, { "aria-hidden": true })}
    </span>
  );
}

function Card({ data }: PropsOf<"card">) {
  const { name, gist, problem, status, tone, tally, hidden } = data;
  const StatusIcon = tone && statusIcons[tone];
  const folded = hidden !== undefined;
  return (
    <>
      <button
        type="button"
        className={classes("graph-card", data.unreached && "unreached", data.lifted && "lifted", folded && "folded")}
        data-node={data.key}
        data-tone={problem ? "danger" : tone}
        aria-pressed={data.chosen}
        aria-label={[name, status, tally, problem].filter(Boolean).join(", ")}
        title={problem ?? status}
      >
        <Emblem icon={data.icon} group={data.group} />
        <span className="grow">
          <strong className="truncate">{name}</strong>
          <span className={classes("truncate small", problem ? "graph-problem" : "muted")}>{problem ?? gist}</span>
        </span>
        {problem ? (
          <CircleAlert className="graph-problem" aria-hidden />
        ) : (
          StatusIcon && (
            <span className="graph-status">
              <StatusIcon className={classes(tone === "info" && "spin")} aria-hidden />
            </span>
          )
        )}
        {tally && <span className={classes("graph-tally", data.failures && "failures")}>{tally}</span>}
      </button>
      {data.opens && (
        <button
          type="button"
          className="graph-fold nodrag"
          aria-expanded={!folded}
          aria-label={`${folded ? "Show" : "Hide"} the branches of ${name}`}
        >
          {folded && plural(hidden, "node")}
          {folded ? <ChevronDown aria-hidden /> : <ChevronUp aria-hidden />}
        </button>
      )}
    </>
  );
}

function Frame({ data }: PropsOf<"frame">) {
  return <div className={classes("graph-frame", data.chosen && "chosen")} />;
}

function Label({ data }: PropsOf<"label">) {
  return (
    <span className={classes("graph-pill truncate", data.absent && "absent")} title={data.hint ?? data.text}>
      {data.text}
    </span>
  );
}

function Slot({ data }: PropsOf<"slot">) {
  return (
    <button
      type="button"
      className={classes("graph-slot", data.alone && "alone", data.state)}
      aria-label={data.label}
      title={data.label}
    >
      <Plus aria-hidden />
    </button>
  );
}

function End({ data }: PropsOf<"end">) {
  return (
    <span className="graph-pill" data-tone={data.tone}>
      End
    </span>
  );
}

export const partTypes = { card: memo(Card), frame: memo(Frame), label: memo(Label), slot: memo(Slot), end: memo(End) };
