import { useMemo } from "react";
import { useAll } from "../api";

/** The values that a widget knows of, to choose among while typing. */
export function useSuggestions(widget: string): string[] {
  const workflows = useAll("/v1/workflows", undefined, { enabled: widget === "workflow" }).data;
  return useMemo(() => {
    if (widget === "timezone") return ["UTC", ...Intl.supportedValuesOf("timeZone")];
    return widget === "workflow" ? (workflows?.map((workflow) => workflow.key) ?? []) : [];
  }, [widget, workflows]);
}
