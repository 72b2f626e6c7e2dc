import { useEffect, useMemo, useState, useSyncExternalStore } from "react";
import { messageOf, useApi, useCan, type Schemas } from "../api";
import { namer, useCatalog, type Catalog } from "../graph/catalog";
import { Loaded, toast, useTitle } from "../ui";
import { EditorContext, type Editor } from "./context";
import "./editor.css";
import { GraphView } from "./GraphView";
import { Notices } from "./Notices";
import { problemsOf } from "./problems";
import { DraftSession } from "./session";
import { useShortcuts } from "./shortcuts";
import { Toolbar, type View } from "./Toolbar";
import { useTrials } from "./trials";
import { YamlView } from "./YamlView";

const checkEvery = 5000;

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

/** Keeps a session in step with the server for as long as it is shown, and saves it on leaving. */
function useSession(first: Schemas["Draft"]) {
  const [session] = useState(() => new DraftSession(first));
  useEffect(() => {
    const check = () => void (document.hidden || session.check());
    const warn = (event: Event) => session.read().unsaved && event.preventDefault();
    const timer = setInterval(check, checkEvery);
    addEventListener("focus", check);
    addEventListener("beforeunload", warn);
    return () => {
      clearInterval(timer);
      removeEventListener("focus", check);
      removeEventListener("beforeunload", warn);
      session.save().catch((error) => toast(`Your last change was not saved. ${messageOf(error)}`, "danger"));
    };
  }, [session]);
  return session;
}

function Workspace({ first, catalog }: { first: Schemas["Draft"]; catalog: Catalog }) {
  const session = useSession(first);
  const state = useSyncExternalStore(session.subscribe, session.read);
  const { draft, definition, failure } = state;
  const [selected, select] = useState<string | null>(null);
  const [view, setView] = useState<View>("graph");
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
