import { FlaskConical } from "lucide-react";
import { toJson, useAction } from "../api";
import { JobDetails, JobRows } from "../execution/JobDetails";
import { memberOf, withMember } from "../forms/schema";
import { SampleField } from "./SampleField";
import { barePath } from "../forms/variables";
import type { WorkflowNode } from "../graph/definition";
import { Section } from "../graph/Workbench";
import { Button, ErrorNotice, Notice } from "../ui";
import { useEditor } from "./context";
import { reachesOut, type Trials } from "./trials";

const jobsShown = 50;

/** The variables that a node reads and a test must supply. One inside another is given with that. */
function pathsRead(node: WorkflowNode): string[] {
  const all = Array.from(toJson(node.config ?? {}).matchAll(barePath), ([path]) =>
    path.replace(/^context\.data\./, "input."),
  );
  const paths = [...new Set(all)].filter((path) => !/^(env|system)\./.test(path));
  return paths.filter((path) => !paths.some((other) => path.startsWith(`${other}.`)));
}

function withPath(object: unknown, [name, ...rest]: string[], value: unknown): unknown {
  return name === undefined ? value : withMember(object, name, withPath(memberOf(object, name), rest, value));
}

/** Runs one node by itself. The samples begin as what the last trial of the whole draft gave. */
export function NodeTest({ node, trials }: { node: WorkflowNode; trials: Trials }) {
  const { catalog, nameOf } = useEditor();
  const tried = trials.run.data?.jobs ?? [];
  const known = {
    input: trials.input,
    jobsMapByNodeKey: Object.fromEntries(tried.map((job) => [job.node, job.result])),
  };
  const sampleOf = (path: string) =>
    trials.samples.has(path) ? trials.samples.get(path) : path.split(".").reduce<unknown>(memberOf, known);
  const paths = pathsRead(node);
  const test = useAction(
    () => {
      const scope = paths.reduce<unknown>((whole, path) => withPath(whole, path.split("."), sampleOf(path)), {
        input: trials.input,
      });
      return trials.send({ ...(scope as object), node: node.key });
    },
    { inline: true },
  );
  const jobs = test.data?.jobs ?? tried.filter((job) => job.node === node.key);
  return (
    <form
      className="stack"
      onSubmit={(event) => {
        event.preventDefault();
        test.mutate();
      }}
    >
      <p className="small muted">Runs this node alone{paths.length > 0 && ", with these values"}. Nothing is stored.</p>
      {paths.map((path) => (
        <SampleField
          key={path}
          label={path}
          value={sampleOf(path)}
          onChange={(value) => trials.setSample(path, value)}
        />
      ))}
      {reachesOut(catalog.get(node.type)) && <Notice tone="warning">Its outside work is really done.</Notice>}
      <Button type="submit" icon={FlaskConical} className="form-add" busy={test.isPending}>
        Test this node
      </Button>
      <ErrorNotice error={test.error} />
      {jobs.length > 0 && (
        <Section title={test.data ? "This test" : "In the last test run"}>
          <div className="stack">
            {jobs.length === 1 && jobs[0] ? (
              <JobDetails job={jobs[0]} />
            ) : (
              <JobRows jobs={jobs.slice(0, jobsShown)} nameOf={nameOf} />
            )}
          </div>
        </Section>
      )}
    </form>
  );
}
