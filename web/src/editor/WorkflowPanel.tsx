import { Play, Plus } from "lucide-react";
import { useMemo, useState } from "react";
import { useApi } from "../api";
import { RemoveButton } from "../forms/AnyControl";
import { VariablesContext } from "../forms/context";
import { Form, Problems } from "../forms/Form";
import { problemsOutside, problemsUnder, type Problem } from "../forms/schema";
import type { Trigger } from "../graph/definition";
import { Emblem } from "../graph/parts";
import { SidePanel, Tabs } from "../graph/Workbench";
import { Button, CopyButton, Menu } from "../ui";
import { useEditor, usePlace } from "./context";
import { workflowInput, workflowLimits, workflowSettings } from "./settings";
import { problemsIn, SettingsForm } from "./SettingsForm";

const fieldsByTab = { Start: workflowInput, Settings: workflowSettings, Limits: workflowLimits };
type Tab = keyof typeof fieldsByTab;
const tabs = Object.keys(fieldsByTab) as Tab[];
const known = [...Object.values(fieldsByTab).flatMap((fields) => Object.keys(fields)), "triggers"];

export function WorkflowPanel({ problems, onClose }: { problems: Problem[]; onClose?: () => void }) {
  const { session, definition, draft } = useEditor();
  const [tab, setTab] = useState<Tab>("Start");
  const tree = usePlace({}, draft.revision)?.variables;
  const variables = useMemo(
    () => ({ tree: (tree ?? []).filter((root) => ["input", "context", "env"].includes(root.value)), onlyMarked: true }),
    [tree],
  );
  const troubled = (name: Tab) =>
    problemsIn(problems, fieldsByTab[name]).length > 0 ||
    (name === "Start" && problemsUnder(problems, "triggers").length > 0);
  return (
    <SidePanel
      title="Workflow"
      detail={draft.key}
      icon={<Emblem icon={Play} group="start" />}
      onClose={onClose}
      tabs={<Tabs names={tabs} current={tab} onChange={setTab} troubled={troubled} />}
    >
      <VariablesContext value={variables}>
        <Problems problems={problemsOutside(problems, known)} />
        <SettingsForm
          key={tab}
          fields={fieldsByTab[tab]}
          owner={definition}
          problems={problems}
          onChange={(change) => session.change(tab, change)}
        />
        {tab === "Start" && <Triggers problems={problemsUnder(problems, "triggers")} />}
      </VariablesContext>
    </SidePanel>
  );
}

function Triggers({ problems }: { problems: Problem[] }) {
  const { session, definition, readOnly } = useEditor();
  const types = useApi("/v1/triggers", undefined, { staleTime: 60_000 }).data?.items;
  const triggers = definition.triggers ?? [];
  const set = (next: Trigger[], topic = "") => session.change(topic, (old) => ({ ...old, triggers: next }));
  const [added, setAdded] = useState<number>();
  const hook = `${location.origin}/hooks/${definition.key}`;
  if (!types) return null;
  const offers = types.map(({ type, title, single }) => ({
    label: title,
    disabled: single && triggers.some((trigger) => trigger.type === type),
    onSelect: () => {
      setAdded(triggers.length);
      set([...triggers, { type }]);
    },
  }));
  return (
    <div className="field" role="group" aria-label="Triggers">
      <label>Triggers</label>
      <Problems problems={problemsOutside(problems, [...triggers.keys()])} />
      {triggers.map((trigger, index) => {
        const description = types.find(({ type }) => type === trigger.type);
        const title = description?.title ?? trigger.type;
        const own = problemsUnder(problems, index);
        return (
          <details key={`${index} ${trigger.type}`} className="form-group editor-trigger" open={index === added}>
            <summary>
              <strong className="grow">{title}</strong>
              {own.length > 0 && <span className="dot" data-tone="danger" title="It has a problem" />}
              {!readOnly && (
                <RemoveButton name={`the trigger ${title}`} onClick={() => set(triggers.toSpliced(index, 1))} />
              )}
            </summary>
            <div className="stack">
              <p className="small muted">{description?.summary}</p>
              {trigger.type === "webhook" && (
                <div className="row">
                  <code className="grow truncate">{hook}</code>
                  <CopyButton text={hook} label="Copy the webhook's URL" />
                </div>
              )}
              <Problems problems={problemsOutside(own, ["config"])} />
              <Form
                schema={description?.configSchema}
                value={trigger.config}
                problems={problemsUnder(own, "config")}
                disabled={readOnly}
                onChange={(config) =>
                  set(triggers.with(index, { ...trigger, config: config as Trigger["config"] }), `trigger ${index}`)
                }
              />
            </div>
          </details>
        );
      })}
      {!readOnly && (
        <Menu
          align="start"
          items={offers}
          trigger={
            <Button size="small" icon={Plus} className="form-add">
              Add a trigger
            </Button>
          }
        />
      )}
      <p className="field-hint">It can always be started by hand and through the API.</p>
    </div>
  );
}
