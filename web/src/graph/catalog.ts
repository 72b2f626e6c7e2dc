// How node types look. All of it has a fallback, so a plugin's type needs nothing here.
import {
  Ban,
  BadgeCheck,
  Bell,
  Braces,
  Calculator,
  CalendarClock,
  ClipboardList,
  Code,
  Cpu,
  Database,
  Flag,
  GitFork,
  Globe,
  ListTree,
  LogOut,
  Mail,
  Puzzle,
  RadioTower,
  Repeat,
  Reply,
  Route,
  ShieldAlert,
  Split,
  Timer,
  Users,
  Variable,
  Webhook,
  Workflow,
  type LucideIcon,
} from "lucide-react";
import { useMemo } from "react";
import { useApi, type Schemas } from "../api";
import { allNodes, type Definition, type WorkflowNode } from "./definition";

export type Instruction = Schemas["Instruction"];
export type Catalog = ReadonlyMap<string, Instruction>;

/** What the canvas reads of a config's schema. */
export interface ConfigSchema {
  properties?: Record<string, { title?: string; enum?: unknown[] }>;
  required?: string[];
}

export function useCatalog() {
  const query = useApi("/v1/instructions", undefined, { staleTime: 60_000 });
  const items = query.data?.items;
  const data: Catalog | undefined = useMemo(() => items && new Map(items.map((item) => [item.type, item])), [items]);
  return { data, error: query.error, refetch: query.refetch };
}

/** The built-in groups, in the order in which they are offered. */
export const groups = new Map([
  ["control", { title: "Flow", icon: Route }],
  ["calculation", { title: "Calculate", icon: Calculator }],
  ["outside", { title: "Other systems", icon: Globe }],
  ["data", { title: "Data", icon: Database }],
  ["people", { title: "People", icon: Users }],
  ["extended", { title: "Plugins", icon: Puzzle }],
]);

const icons = new Map<string, LucideIcon>(
  Object.entries({
    approval: BadgeCheck,
    callback: Webhook,
    condition: Split,
    "date-calculation": CalendarClock,
    delay: Timer,
    end: Flag,
    "json-query": Braces,
    "json-variable-mapping": Braces,
    loop: Repeat,
    mailer: Mail,
    manual: ClipboardList,
    "multi-conditions": ListTree,
    notification: Bell,
    output: LogOut,
    parallel: GitFork,
    response: Reply,
    "response-message": Reply,
    script: Code,
    signal: RadioTower,
    subflow: Workflow,
    try: ShieldAlert,
    variable: Variable,
    worker: Cpu,
  }),
);

export function iconOf(instruction: Instruction | undefined): LucideIcon {
  return instruction ? (icons.get(instruction.type) ?? groups.get(instruction.group)?.icon ?? Puzzle) : Ban;
}

/** What people call a node: its title, or its key unless that was only made from its type. */
export function nameOf(node: WorkflowNode, catalog: Catalog): string {
  const [, stem, copy = ""] = /^(.*?)(_\d+)?$/.exec(node.key) ?? [];
  const typeTitle = stem === node.type.replace(/\W+/g, "_") ? catalog.get(node.type)?.title : undefined;
  return node.title || (typeTitle ? typeTitle + copy.replace("_", " ") : node.key);
}

/** One line on what a node does: the most telling value in its config, or else what its type is. */
export function gistOf(node: WorkflowNode, catalog: Catalog): string {
  const instruction = catalog.get(node.type);
  const { properties = {}, required = [] } = (instruction?.configSchema ?? {}) as ConfigSchema;
  const names = [...required, ...Object.keys(properties)].sort(
    (a, b) => Number(!!properties[a]?.enum) - Number(!!properties[b]?.enum),
  );
  for (const name of names) {
    const value = node.config?.[name];
    if (typeof value === "number") return `${properties[name]?.title ?? name}: ${value}`;
    if (typeof value === "string" && value)
      return value.slice(0, 200).replace(/<<|>>|jobsMapByNodeKey\.|scopes\./g, "");
  }
  const title = instruction?.title ?? node.type;
  return nameOf(node, catalog).startsWith(title) ? (instruction?.summary ?? node.key) : title;
}

/** The branches that a node has and those that it could have, in the order in which they are drawn. */
export function lanesOf(node: WorkflowNode, catalog: Catalog): string[] {
  const instruction = catalog.get(node.type);
  const own = node.branches?.map((branch) => branch.name) ?? [];
  const described = instruction?.branches?.map((branch) => branch.name) ?? [];
  return [...new Set([...own.filter((name) => !described.includes(name)), ...described])];
}

/** Gives a function that names a node by its key. A key that the workflow lacks is its own name. */
export function namer(definition: Definition | undefined, catalog: Catalog = new Map()): (key: string) => string {
  const names = new Map(allNodes(definition?.nodes ?? []).map((node) => [node.key, nameOf(node, catalog)]));
  return (key) => names.get(key) ?? key;
}
