import { lazy, type ComponentType } from "react";
import { ApiError } from "../api/problem";

/** A component whose code is fetched when it is first shown. */
export function onDemand<Props extends object>(load: () => Promise<ComponentType<Props>>) {
  return lazy(async () => {
    try {
      return { default: await load() };
    } catch {
      throw new ApiError(0, "The server cannot be reached, or has been upgraded.");
    }
  });
}
