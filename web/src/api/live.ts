import { useEffect, useEffectEvent } from "react";
import { urlOf } from "./client";

const reopenAfter = 3000;

/**
 * Calls onChange when the chosen executions change: one call at a time, with a rest after
 * each, and always one after the last change. A null filter follows nothing.
 */
export function useLive(filter: { workflow?: string; execution?: string } | null, onChange: () => unknown, rest = 300) {
  const url = filter && urlOf("/v1/updates", { query: filter });
  const changed = useEffectEvent(onChange);

  useEffect(() => {
    if (!url) return;
    let stream: EventSource | undefined;
    let reopening: number | undefined;
    let busy = false;
    let behind = false;

    async function catchUp() {
      behind = true;
      if (busy) return;
      busy = true;
      while (behind && stream) {
        behind = false;
        await Promise.allSettled([changed()]);
        await new Promise((resolve) => setTimeout(resolve, rest));
      }
      busy = false;
    }
    function close() {
      clearTimeout(reopening);
      stream?.close();
      stream = undefined;
    }
    // A browser has few connections to a host, so hidden tabs give theirs up.
    const open = () => {
      close();
      if (document.hidden) return;
      stream = new EventSource(url);
      stream.onmessage = () => void catchUp();
      stream.onerror = () => {
        // A stream does not say why it broke. A call does, and so tells the user.
        void catchUp();
        if (stream?.readyState === EventSource.CLOSED) reopening = window.setTimeout(open, reopenAfter);
      };
    };

    open();
    document.addEventListener("visibilitychange", open);
    return () => {
      document.removeEventListener("visibilitychange", open);
      close();
    };
  }, [url, rest]);
}
