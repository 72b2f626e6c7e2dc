// The forms for what a workflow file holds besides configs. The server checks the values.
import type { Schema } from "../forms/schema";

type Fields = Record<string, Schema>;

const literal = { "x-trellis-kind": "literal" };
const text = (title: string, description?: string): Schema => ({ ...literal, type: "string", title, description });
const count = (title: string, description?: string): Schema => ({ ...text(title, description), type: "integer" });
const flag = (title: string, description: string): Schema => ({ ...text(title, description), type: "boolean" });
const duration = (title: string, description?: string): Schema => ({
  ...text(title, description),
  "x-trellis-widget": "duration",
});
const shape = (title: string, description: string): Schema => ({ title, description, "x-trellis-kind": "schema" });
const group = (title: string, description: string, properties: Fields): Schema => ({
  type: "object",
  title,
  description,
  properties,
});
const notes: Schema = { ...text("Description"), "x-trellis-widget": "textarea" };

export const nodeOptions: Fields = {
  description: notes,
  timeout: duration("Time limit", "For each attempt, its branches included."),
  retry: group("Retry", "With no number of attempts, it is tried once.", {
    attempts: count("Attempts", "In all, the first included."),
    delay: { ...duration("First pause"), default: "1s" },
    factor: { ...text("Each pause is longer by a factor of"), type: "number", default: 2 },
    maxDelay: { ...duration("Longest pause"), default: "1h" },
  }),
  atMostOnce: flag("At most once", "Outside work that a crash cut off fails instead of being repeated."),
};

export const workflowInput: Fields = {
  input: shape("Input", "What it is started with. A start whose input does not fit is refused."),
};

export const workflowSettings: Fields = {
  title: text("Title"),
  description: notes,
  sync: flag("Answer the caller", "A start answers when the execution has finished, so no node may wait."),
  output: shape("Output", "An execution whose output does not fit fails."),
};

export const workflowLimits: Fields = {
  timeout: duration("Time limit", "For a whole execution, waiting included."),
  concurrency: group("Concurrency", "How many executions may be active at once.", {
    limit: count("At once"),
    key: { ...text("For each", "Each value of this has the limit to itself."), "x-trellis-kind": "template" },
    overflow: {
      ...text("One too many", "queue: it waits. drop: it is cancelled. replace: the oldest is."),
      enum: ["queue", "drop", "replace"],
      default: "queue",
    },
  }),
  rateLimit: group("Rate", "How many may begin in a stretch of time. The rest queue.", {
    limit: count("Starts"),
    per: duration("In every"),
  }),
  retention: group("Retention", "How long finished executions are kept.", {
    all: duration("All"),
    completed: duration("Completed"),
    failed: duration("Failed"),
    cancelled: duration("Cancelled"),
    timedout: duration("Timed out"),
  }),
};
