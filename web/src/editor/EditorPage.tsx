import { useMemo, useState, useSyncExternalStore } from "react";
import { useApi, useCan, type Schemas } from "../api";
import { namer, useCatalog, type Catalog } from "../graph/catalog";
import { Loaded, useTitle } from "../ui";
import { EditorContext, type Editor } from "./context";
import "./editor.css";
import { GraphView } from "./GraphView";
import { Notices } from "./Notices";
import { problemsOf } from "./problems";
import { useShortcuts } from "./shortcuts";
import { Toolbar, type View } from "./Toolbar";
import { useTrials } from "./trials";
import { TriggerNotices } from "./TriggerNotices";
import { useSession } from "./useSession";
import { YamlView } from "./YamlView";

export function EditorPage({ workflowKey }: { workflowKey: string }) {
  // The session takes over from here, so this is read once for each visit.
  const draft = useApi("/v1/workflows/{key}/draft", { path: { key: workflowKey } }, { gcTime: 0, staleTime: Infinity });
  const catalog = useCatalog();
  return (
    <Loaded query={draft}>
      {(first) => (
        <Loaded query={catalog}>{(types) => <Workspace key={workflowKey} first={first} catalog={types} />}</Loaded>
      )}
    </Loaded>
  );
}

function Workspace({ first, catalog }: { first: Schemas["Draft"]; catalog: Catalog }) {
  const session = useSession(first);
  const state = useSyncExternalStore(session.subscribe, session.read);
  const { draft, definition, failure } = state;
  const [selected, select] = useState<string | null>(null);
  const [view, setView] = useState<View>(state.text === undefined ? "graph" : "yaml");
  const [testing, setTesting] = useState(false);
  const editor: Editor = {
    ...state,
    session,
    catalog,
    select,
    readOnly: !useCan("editor"),
    problems: useMemo(() => problemsOf({ draft, definition, failure }), [draft, definition, failure]),
    nameOf: useMemo(() => namer(definition, catalog), [definition, catalog]),
  };
  const trials = useTrials(editor);
  useTitle(definition.title || draft.key);
  useShortcuts({ "Mod+z": session.undo, "Mod+Shift+z": session.redo, "Mod+y": session.redo });

  function test() {
    setView("graph");
    setTesting(true);
    select(null);
  }
  return (
    <EditorContext value={editor}>
      <div className="bench">
        <Toolbar view={view} onView={setView} onTest={test} />
        <Notices />
        {!!draft.current && <TriggerNotices key={draft.current} />}
        <div className="bench-body">
          {view === "yaml" ? (
            <YamlView />
          ) : (
            <GraphView {...{ selected, trials }} onEndTesting={testing ? () => setTesting(false) : undefined} />
          )}
        </div>
      </div>
    </EditorContext>
  );
}
