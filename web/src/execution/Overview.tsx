import { useState } from "react";
import { Link } from "wouter";
import type { Schemas } from "../api";
import { Section, SidePanel, Tabs } from "../graph/Workbench";
import { Badge, Duration, JsonView, links, plural, Time } from "../ui";
import { JobPages } from "./JobPages";
import { Outcome } from "./Outcome";
import { People } from "./People";

const tabs = ["Summary", "Jobs"] as const;

interface OverviewProps {
  execution: Schemas["Execution"];
  summaries: Schemas["NodeSummary"][];
  nameOf: (node: string) => string;
  onSelect: (node: string) => void;
  onClose?: () => void;
}

/** The execution as a whole, and all of its jobs, whether or not the graph has a node for them. */
export function Overview({ execution, summaries, nameOf, onSelect, onClose }: OverviewProps) {
  const [tab, setTab] = useState<(typeof tabs)[number]>("Summary");
  const { id, createdAt, finishedAt, timeoutAt, trigger, parent, retryOf, context } = execution;
  const tags = Object.entries(execution.tags);
  return (
    <SidePanel
      title="Execution"
      detail={plural(execution.jobs, "job")}
      onClose={onClose}
      tabs={<Tabs names={tabs} current={tab} onChange={setTab} />}
    >
      {tab === "Jobs" ? (
        <JobPages {...{ id, summaries, nameOf }} />
      ) : (
        <>
          <Outcome {...{ execution, nameOf, onSelect }} />
          <People id={id} />
          <Section title="Input">
            <JsonView value={execution.input} />
          </Section>
          <dl className="facts">
            <dt>Started</dt>
            <dd>
              <Time value={createdAt} exact />
              {trigger && `, by ${trigger}`}
            </dd>
            <dt>{finishedAt ? "Took" : "So far"}</dt>
            <dd>
              <Duration from={createdAt} to={finishedAt} />
            </dd>
            {timeoutAt && !finishedAt && (
              <>
                <dt>Deadline</dt>
                <dd>
                  <Time value={timeoutAt} exact />
                </dd>
              </>
            )}
            {parent && (
              <>
                <dt>Called by</dt>
                <dd>
                  <Link href={links.execution(parent)}>{parent}</Link>
                </dd>
              </>
            )}
            {retryOf && (
              <>
                <dt>Retry of</dt>
                <dd>
                  <Link href={links.execution(retryOf)}>{retryOf}</Link>
                </dd>
              </>
            )}
            {tags.length > 0 && (
              <>
                <dt>Tags</dt>
                <dd className="row wrap run-tags">
                  {tags.map(([name, value]) => (
                    <Link key={name} href={links.executions({ tag: `${name}=${value}` })}>
                      <Badge>
                        {name}={value}
                      </Badge>
                    </Link>
                  ))}
                </dd>
              </>
            )}
          </dl>
          {context != null && (
            <Section title="From the trigger">
              <JsonView value={context} depth={1} />
            </Section>
          )}
        </>
      )}
    </SidePanel>
  );
}
