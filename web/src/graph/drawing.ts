import { useDeferredValue, useMemo, useState } from "react";
import { lanesOf } from "./catalog";
import { layOut } from "./layout";
import { partKeeper, partsOf, wiresOf, type Handling, type Scene } from "./scene";

/** What the canvas draws. It follows the definition at leisure, so that a large graph does not hold up typing. */
export function useDrawing(scene: Scene, { editable, folded, moving, aimed, dragged }: Handling) {
  const { catalog, selected, marks, completed } = scene;
  const definition = useDeferredValue(scene.definition);
  const problems = useDeferredValue(scene.problems);
  const [keep] = useState(partKeeper);
  const layout = useMemo(
    () =>
      layOut(definition.nodes, { folded, lanes: (node) => (editable || node.branches ? lanesOf(node, catalog) : []) }),
    [definition, catalog, folded, editable],
  );
  const wires = useMemo(() => wiresOf(layout, { marks, completed }), [layout, marks, completed]);
  const parts = useMemo(
    () =>
      keep(
        partsOf(
          layout,
          { definition, catalog, selected, problems, marks, completed },
          { editable, folded, moving, aimed, dragged },
        ),
      ),
    [keep, layout, definition, catalog, selected, problems, marks, completed, editable, folded, moving, aimed, dragged],
  );
  return { layout, wires, parts };
}
