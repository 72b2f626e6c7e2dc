import { CircleAlert, Download, Eraser, FlaskConical, History, List, Play, Redo2, Undo2 } from "lucide-react";
import { useState } from "react";
import { useLocation } from "wouter";
import { api, useAction, useCan } from "../api";
import { START } from "../graph/scene";
import { Bar } from "../graph/Workbench";
import { ActionDialog, Badge, Button, IconButton, links, Menu, plural, Segments, toast } from "../ui";
import { exportFile } from "../workflows/catalogue";
import { RunDialog } from "../workflows/RunDialog";
import { useEditor } from "./context";
import { headline } from "./problems";
import { PublishDialog } from "./PublishDialog";
import { VersionsDialog } from "./VersionsDialog";

const views = [
  { value: "graph", label: "Graph" },
  { value: "yaml", label: "YAML" },
] as const;
export type View = (typeof views)[number]["value"];

const problemsListed = 30;

interface ToolbarProps {
  view: View;
  onView: (view: View) => void;
  onTest: () => void;
}

export function Toolbar({ view, onView, onTest }: ToolbarProps) {
  const { session, draft, definition, catalog, problems, readOnly, unsaved, failure, past, future, nameOf, select } =
    useEditor();
  const { key, current = 0 } = draft;
  const [, navigate] = useLocation();
  const operator = useCan("operator");
  const [dialog, setDialog] = useState<"publish" | "versions" | "run" | "discard">();
  const close = () => setDialog(undefined);
  const changed = draft.unpublished || unsaved;

  // What follows is done with the draft that the server has.
  const { mutate: onceSaved } = useAction(async (act: () => unknown) => {
    await session.save();
    await act();
  });
  const listed = [...problems].flatMap(([node, own]) =>
    own.map((problem) => ({
      label: `${node === START ? "Workflow" : nameOf(node)}: ${headline(problem, node, definition, catalog)}`,
      onSelect: () => select(node),
    })),
  );
  function publish() {
    const [first] = session.read().draft.problems;
    if (!first) return setDialog("publish");
    select(first.node ?? START);
    toast("Mend the problems before publishing.", "danger");
  }
  const discard = useAction(
    async () => {
      await session.abandon();
      await session.replace((revision) =>
        api.delete("/v1/workflows/{key}/draft", { path: { key }, query: { revision } }),
      );
    },
    { inline: true, onSuccess: close },
  );

  const saving = failure ? "Not saved" : unsaved ? "Saving…" : "Saved";
  const state = changed ? (current > 0 ? `${saving}. Version ${current} is live` : saving) : `Version ${current}`;
  return (
    <>
      <Bar
        back={{ href: "/workflows", label: "All workflows" }}
        title={definition.title || key}
        badge={changed ? <Badge tone="warning">Draft</Badge> : <Badge tone="success">Published</Badge>}
        detail={
          <span className={failure && "graph-problem"}>
            {readOnly ? `${changed ? "Not published" : state}. Read-only` : state}
          </span>
        }
      >
        {listed.length > 0 && (
          <Menu
            items={listed.slice(0, problemsListed)}
            trigger={
              <Button
                variant="ghost"
                icon={CircleAlert}
                className="editor-problems"
                aria-label={plural(listed.length, "problem")}
              >
                <span className="wide-only">{plural(listed.length, "problem")}</span>
              </Button>
            }
          />
        )}
        {!readOnly && (
          <div className="editor-history">
            <IconButton icon={Undo2} label="Undo" disabled={past.length === 0} onClick={session.undo} />
            <IconButton
              icon={Redo2}
              label="Redo"
              className="wide-only"
              disabled={future.length === 0}
              onClick={session.redo}
            />
          </div>
        )}
        <Segments label="View" value={view} options={views} onChange={(next) => onceSaved(() => onView(next))} />
        {!readOnly && (
          <Button icon={FlaskConical} aria-label="Test" onClick={() => onceSaved(onTest)}>
            <span className="wide-only">Test</span>
          </Button>
        )}
        {operator && current > 0 && (
          <Button
            icon={Play}
            variant={changed ? "default" : "primary"}
            className={changed ? "wide-only" : undefined}
            onClick={() => setDialog("run")}
          >
            Run
          </Button>
        )}
        {!readOnly && changed && (
          <Button variant="primary" onClick={() => onceSaved(publish)}>
            Publish
          </Button>
        )}
        <Menu
          items={[
            {
              label: "Executions",
              icon: List,
              disabled: current === 0,
              onSelect: () => navigate(links.executions({ workflow: key })),
            },
            {
              label: "Versions",
              icon: History,
              disabled: current === 0,
              onSelect: () => onceSaved(() => setDialog("versions")),
            },
            { label: "Download as YAML", icon: Download, onSelect: () => onceSaved(() => exportFile(key, "draft")) },
            !readOnly &&
              changed &&
              current > 0 && {
                label: "Discard the draft",
                icon: Eraser,
                danger: true,
                onSelect: () => setDialog("discard"),
              },
          ]}
        />
      </Bar>
      {dialog === "publish" && <PublishDialog onClose={close} />}
      {dialog === "versions" && <VersionsDialog onClose={close} />}
      {dialog === "run" && <RunDialog workflowKey={key} onClose={close} />}
      {dialog === "discard" && (
        <ActionDialog title="Discard the draft?" submit="Discard" danger action={discard} onClose={close}>
          <p>The workflow goes back to version {current}, for everyone who is editing it.</p>
        </ActionDialog>
      )}
    </>
  );
}
