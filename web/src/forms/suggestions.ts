import { use, useMemo } from "react";
import { useAll, useApi } from "../api";
import { FormContext, VariablesContext } from "./context";
import { memberOf } from "./schema";
import { asText } from "./spelling";

export interface Suggestion {
  label: string;
  detail?: string;
}

const aboutColumns = ["column", "columns", "values", "filter"];

/** The values that a widget knows of, to choose among while typing. Tables and columns follow the config's source. */
export function useSuggestions(widget: string): Suggestion[] {
  const { whole, disabled } = use(FormContext);
  const editing = use(VariablesContext) !== null && !disabled;
  const [name = "", table = ""] = ["source", "table"].map((field) => asText.show(memberOf(whole, field)));
  const when = (wanted: boolean) => ({ enabled: editing && wanted, staleTime: 30_000 });
  const needsColumns = aboutColumns.includes(widget);

  const workflows = useAll("/v1/workflows", undefined, when(widget === "workflow")).data;
  const people = useAll("/v1/people", undefined, when(widget === "people")).data;
  const sources = useAll("/v1/sources", undefined, when(needsColumns || /^(source|table)$/.test(widget))).data;
  const sourceKnown = !!sources?.some((source) => source.name === name);
  const tables = useAll(
    "/v1/sources/{name}/tables",
    { path: { name } },
    when(sourceKnown && (needsColumns || widget === "table")),
  ).data;
  const tableKnown = !!tables?.some((each) => each.name === table);
  const columns = useApi(
    "/v1/sources/{name}/tables/{table}",
    { path: { name, table } },
    when(needsColumns && tableKnown),
  ).data?.columns;

  return useMemo(() => {
    switch (needsColumns ? "column" : widget) {
      case "timezone":
        return ["UTC", ...Intl.supportedValuesOf("timeZone")].map((label) => ({ label }));
      case "workflow":
        return workflows?.map(({ key, title }) => ({ label: key, detail: title })) ?? [];
      case "people":
        return people?.map(({ email, name }) => ({ label: email, detail: name })) ?? [];
      case "source":
        return sources?.map(({ name, kind }) => ({ label: name, detail: kind })) ?? [];
      case "table":
        return tables?.map(({ name }) => ({ label: name })) ?? [];
      case "column":
        return columns?.map(({ name, type }) => ({ label: name, detail: type })) ?? [];
      default:
        return [];
    }
  }, [widget, needsColumns, workflows, people, sources, tables, columns]);
}
