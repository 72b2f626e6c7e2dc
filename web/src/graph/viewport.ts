import { useReactFlow, useStore } from "@xyflow/react";
import { useEffect, useEffectEvent, useRef } from "react";
import type { Box } from "./layout";

const MARGIN = 40;
/** Below this a graph is not shrunk to fit at first, since its text could not be read. */
const READABLE = 0.8;
export const MIN_ZOOM = 0.15;

export const glide = () => ({
  duration: matchMedia("(prefers-reduced-motion: reduce)").matches ? 0 : 180,
  interpolate: "linear" as const,
});

/**
 * Opens on the whole graph if that is readable, and otherwise on its top or on the box in
 * focus. From then on it brings each new focus into view. It gives a function that fits all in.
 */
export function useViewportOn(bounds: Box, focus: Box | undefined, focusKey: string | null) {
  const flow = useReactFlow();
  const width = useStore((state) => (state.panZoom ? state.width : 0));
  const height = useStore((state) => state.height);
  const lastWidth = useRef(0);

  function overview(leastZoom: number) {
    const fitting = Math.min(1, (width - MARGIN) / bounds.width, (height - 2 * MARGIN) / bounds.height);
    const zoom = Math.max(leastZoom, fitting);
    const middle = bounds.width * zoom <= width ? bounds.x + bounds.width / 2 : 0;
    return { zoom, x: width / 2 - middle * zoom, y: MARGIN };
  }

  const follow = useEffectEvent(() => {
    const first = lastWidth.current === 0;
    const view = first ? overview(READABLE) : { ...flow.getViewport() };
    if (!first) view.x += (width - lastWidth.current) / 2;
    if (bounds.width * view.zoom + MARGIN <= width) {
      const [least, most] = [
        MARGIN / 2 - bounds.x * view.zoom,
        width - MARGIN / 2 - (bounds.x + bounds.width) * view.zoom,
      ];
      view.x = Math.min(Math.max(view.x, least), most);
    }
    if (bounds.height * view.zoom + 2 * MARGIN <= height) view.y = Math.max(view.y, MARGIN);
    lastWidth.current = width;
    const shift = (start: number, length: number, room: number) =>
      start >= MARGIN / 2 && start + length <= room - MARGIN ? 0 : room / 2 - start - length / 2;
    if (focus) {
      view.x += shift(focus.x * view.zoom + view.x, focus.width * view.zoom, width);
      view.y += shift(focus.y * view.zoom + view.y, focus.height * view.zoom, height);
    }
    void flow.setViewport(view, first ? undefined : glide());
  });
  const placed = focus !== undefined;
  useEffect(() => {
    if (width > 0 && height > 0) follow();
  }, [width, height, focusKey, placed, bounds.width]);

  return () => void flow.setViewport(overview(MIN_ZOOM), glide());
}
