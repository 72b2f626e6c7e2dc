import { notifyManager, type QueryFilters } from "@tanstack/react-query";
import { useEffect, useSyncExternalStore } from "react";
import { ApiError, queryClient } from "../api";
import { Notice } from "../ui";

const tryEvery = 3000;

/** What is shown, but could not be read again. */
const outdated: QueryFilters = {
  type: "active",
  predicate: ({ state: { data, error } }) =>
    data !== undefined && error instanceof ApiError && (error.status === 0 || error.status >= 500),
};

const cache = queryClient.getQueryCache();
const subscribe = (listener: () => void) => cache.subscribe(notifyManager.batchCalls(listener));

/** Says that the page is out of date for as long as it is, and keeps trying to mend that. */
export function Outage() {
  const down = useSyncExternalStore(subscribe, () => cache.findAll(outdated).length > 0);
  useEffect(() => {
    if (!down) return;
    const timer = setInterval(() => void queryClient.refetchQueries(outdated, { cancelRefetch: false }), tryEvery);
    return () => clearInterval(timer);
  }, [down]);
  return down && <Notice tone="danger">The server is not answering, so this page may be out of date.</Notice>;
}
