import { X } from "lucide-react";
import { useLocation, useSearchParams } from "wouter";
import type { Schemas } from "../api";
import { Badge, Button, lengths, links, statuses } from "../ui";
import { usePublished } from "../workflows/catalogue";

type Status = Schemas["Execution"]["status"];

const offered: Status[] = [
  "pending",
  "in_progress",
  "listening",
  "paused",
  "completed",
  "failed",
  "timedout",
  "cancelled",
];

const periods = new Map([
  ["1h", { label: "Last hour", length: lengths.hour }],
  ["24h", { label: "Last 24 hours", length: lengths.day }],
  ["7d", { label: "Last 7 days", length: 7 * lengths.day }],
  ["30d", { label: "Last 30 days", length: 30 * lengths.day }],
]);

/** The API's filters for those in the page's address. */
export function queryOf(search: URLSearchParams) {
  const period = periods.get(search.get("period") ?? "");
  return {
    workflow: search.get("workflow") ?? undefined,
    parent: search.get("parent") ?? undefined,
    status: search.getAll("status") as Status[],
    tag: search.getAll("tag"),
    since: period && new Date(Date.now() - period.length).toISOString(),
  };
}

export function Filters() {
  const [, navigate] = useLocation();
  const [search, setSearch] = useSearchParams();
  const workflows = usePublished();

  function set(name: string, value: string) {
    const next = new URLSearchParams(search);
    if (value) next.set(name, value);
    else next.delete(name);
    setSearch(next, { replace: true });
  }
  function find(form: FormData) {
    const text = (form.get("text") as string).trim();
    if (text === "" || text.includes("=")) set("tag", text);
    else navigate(links.execution(text));
  }
  function select(name: string, label: string, any: string, options: [value: string, label: string][]) {
    const chosen = search.get(name) ?? "";
    return (
      <select aria-label={label} value={chosen} onChange={(event) => set(name, event.target.value)}>
        <option value="">{any}</option>
        {chosen && !options.some(([value]) => value === chosen) && <option>{chosen}</option>}
        {options.map(([value, text]) => (
          <option key={value} value={value}>
            {text}
          </option>
        ))}
      </select>
    );
  }

  return (
    <div className="filters">
      {select(
        "workflow",
        "Workflow",
        "All workflows",
        workflows.data?.map(({ key, title }) => [key, title || key]) ?? [],
      )}
      {select("status", "Status", "Any status", [
        ...offered.map((status): [string, string] => [status, statuses[status].label]),
        ["failed,timedout", "Failed or timed out"],
        ["pending,in_progress,listening,paused", "Unfinished"],
      ])}
      {select(
        "period",
        "Period",
        "Any time",
        [...periods].map(([value, { label }]) => [value, label]),
      )}
      <form action={find} key={search.get("tag")}>
        <input
          name="text"
          type="search"
          aria-label="Id or tag"
          placeholder="Id, or tag=value"
          defaultValue={search.get("tag") ?? ""}
        />
      </form>
      {search.has("parent") && <Badge>Children of {search.get("parent")}</Badge>}
      {search.size > 0 && (
        <Button variant="ghost" icon={X} onClick={() => navigate("/executions")}>
          Clear
        </Button>
      )}
    </div>
  );
}
