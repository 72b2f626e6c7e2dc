import { Plus } from "lucide-react";
import { useMemo, useState } from "react";
import { RemoveButton } from "../forms/AnyControl";
import { VariablesContext, type Variables } from "../forms/context";
import { Form, Problems } from "../forms/Form";
import { problemsOutside, problemsUnder } from "../forms/schema";
import { nameOf } from "../graph/catalog";
import { allNodes, withNode, type WorkflowNode } from "../graph/definition";
import { TypeIcon } from "../graph/parts";
import { Section, SidePanel, Tabs } from "../graph/Workbench";
import { Button, Field, Menu, plural, TextField, type MenuItem } from "../ui";
import { actionsOf } from "./actions";
import { useEditor, usePlace } from "./context";
import { NameInput } from "./NameInput";
import { NodeTest } from "./NodeTest";
import { nodeOptions } from "./settings";
import { problemsIn, SettingsForm } from "./SettingsForm";
import type { Trials } from "./trials";

type Tab = "Settings" | "Options" | "Test";

/** Puts the nearest nodes first, and what the trigger gave after all nodes. */
function likeliestFirst(tree: Variables["tree"]): Variables["tree"] {
  const order = ["scopes", "input", "jobsMapByNodeKey", "context", "env", "system"];
  return tree
    .map((root) => (root.value === "jobsMapByNodeKey" ? { ...root, children: root.children?.toReversed() } : root))
    .sort((a, b) => order.indexOf(a.value) - order.indexOf(b.value));
}

interface NodePanelProps {
  node: WorkflowNode;
  tools: MenuItem[];
  trials: Trials;
  firstTab: Tab;
}

export function NodePanel({ node, tools, trials, firstTab }: NodePanelProps) {
  const editor = useEditor();
  const { session, catalog, readOnly, generation, select } = editor;
  const [tab, setTab] = useState(firstTab);
  const instruction = catalog.get(node.type);
  const tree = usePlace({ node: node.key }, generation)?.variables;
  const variables = useMemo(() => ({ tree: likeliestFirst(tree ?? []) }), [tree]);
  const problems = editor.problems.get(node.key) ?? [];
  const inOptions = problemsIn(problems, nodeOptions).length;
  const change = (topic: string, update: (node: WorkflowNode) => WorkflowNode) =>
    session.change(`${node.key} ${topic}`, (definition) => withNode(definition, node.key, update));

  return (
    <SidePanel
      title={nameOf(node, catalog)}
      detail={`${instruction?.title ?? node.type} · ${node.key}`}
      icon={<TypeIcon instruction={instruction} />}
      actions={!readOnly && <Menu label="Actions on this node" items={tools} />}
      onClose={() => select(null)}
      tabs={
        <Tabs<Tab>
          names={readOnly ? ["Settings", "Options"] : ["Settings", "Options", "Test"]}
          current={tab}
          onChange={setTab}
          troubled={(name) => (name === "Options" ? inOptions > 0 : name === "Settings" && problems.length > inOptions)}
        />
      }
    >
      {tab === "Settings" && (
        <>
          {instruction?.summary && <p className="small muted">{instruction.summary}</p>}
          <Problems problems={problemsOutside(problems, ["config", ...Object.keys(nodeOptions)])} />
          <TextField
            label="Node name"
            value={node.title ?? ""}
            placeholder={nameOf({ ...node, title: "" }, catalog)}
            disabled={readOnly}
            onChange={(title) => change("title", (old) => ({ ...old, title }))}
          />
          <VariablesContext value={variables}>
            <Form
              schema={instruction?.configSchema}
              value={node.config}
              problems={problemsUnder(problems, "config")}
              disabled={readOnly}
              onChange={(config) => change("config", (old) => ({ ...old, config: config as WorkflowNode["config"] }))}
            />
          </VariablesContext>
          <Branches node={node} />
        </>
      )}
      {tab === "Options" && (
        <>
          <Field label="Key" hint="Later nodes read its result by this. Their references follow a change.">
            <NameInput
              className="mono"
              value={node.key}
              disabled={readOnly}
              onRename={(key) => actionsOf(editor).rekey(node, key)}
            />
          </Field>
          <SettingsForm
            fields={nodeOptions}
            owner={node}
            problems={problems}
            onChange={(update) => change("options", update)}
          />
        </>
      )}
      {tab === "Test" && <NodeTest node={node} trials={trials} />}
    </SidePanel>
  );
}

function Branches({ node }: { node: WorkflowNode }) {
  const editor = useEditor();
  const { session, catalog, readOnly } = editor;
  const { addBranch, removeBranch } = actionsOf(editor);
  const { anyBranches = false, branches: described = [] } = catalog.get(node.type) ?? {};
  if (!node.branches?.length && !anyBranches) return null;
  const rename = (old: string, name: string) =>
    session.change("", (definition) =>
      withNode(definition, node.key, (opener) => ({
        ...opener,
        branches: opener.branches?.map((branch) => (branch.name === old ? { ...branch, name } : branch)),
      })),
    );
  return (
    <Section title="Branches">
      {node.branches?.map(({ name, nodes }, index) => {
        const description = described.find((branch) => branch.name === name);
        return (
          <div key={index} className="row editor-branch">
            {description ? (
              <span className="grow truncate" title={description.summary}>
                {name}
              </span>
            ) : (
              <NameInput
                aria-label={`Name of branch ${index + 1}`}
                value={name}
                disabled={readOnly}
                onRename={(next) => rename(name, next)}
              />
            )}
            <span className="small faint numeric">{plural(allNodes(nodes).length, "node")}</span>
            {!readOnly && !description?.required && (
              <RemoveButton name={`the branch ${name}`} onClick={() => removeBranch(node.key, name)} />
            )}
          </div>
        );
      })}
      {anyBranches && !readOnly && (
        <Button size="small" icon={Plus} className="form-add" onClick={() => addBranch(node)}>
          Add a branch
        </Button>
      )}
    </Section>
  );
}
