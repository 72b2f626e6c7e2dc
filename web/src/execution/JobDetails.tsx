import { ChevronRight } from "lucide-react";
import { useState } from "react";
import { Link } from "wouter";
import type { Schemas } from "../api";
import { lookOf } from "../graph/marks";
import { Section } from "../graph/Workbench";
import { Badge, Duration, formatCount, JsonView, links, Notice, Time } from "../ui";
import "./execution.css";
import { Waiting } from "./Waiting";

type Job = Schemas["Job"];

function lookOfJob({ status, waitingFor }: Job) {
  return lookOf({ status, waiting: !!waitingFor && waitingFor.reason !== "work" });
}

const roundsOf = (job: Job) => job.rounds.map((round) => formatCount(round + 1)).join(" › ");

export function JobDetails({ job }: { job: Job }) {
  const { label, tone } = lookOfJob(job);
  return (
    <>
      <dl className="facts">
        <dt>Status</dt>
        <dd>
          <Badge tone={tone} dot>
            {label}
          </Badge>{" "}
          {job.kept && <Badge>Kept from the earlier execution</Badge>}
        </dd>
        <dt>Began</dt>
        <dd>
          <Time value={job.startedAt} exact />
        </dd>
        <dt>{job.finishedAt ? "Took" : "So far"}</dt>
        <dd>
          <Duration from={job.startedAt} to={job.finishedAt} />
        </dd>
        <dt>Attempts</dt>
        <dd>{job.attempts}</dd>
        {job.rounds.length > 0 && (
          <>
            <dt>Round</dt>
            <dd>{roundsOf(job)}</dd>
          </>
        )}
        {job.child && (
          <>
            <dt>Started</dt>
            <dd>
              <Link href={links.execution(job.child)}>{job.child}</Link>
            </dd>
          </>
        )}
      </dl>
      {job.error && (
        <Notice tone="danger">
          <p className="prose run-error">{job.error}</p>
        </Notice>
      )}
      {job.waitingFor && <Waiting wait={{ callbackUrl: job.callbackUrl, ...job.waitingFor }} />}
      {(job.status === "resolved" || job.result != null) && (
        <Section title="Result">
          <JsonView value={job.result} />
        </Section>
      )}
      {job.input != null && (
        <Section title="It was given">
          <JsonView value={job.input} />
        </Section>
      )}
      {job.log && (
        <Section title="Log">
          <pre className="run-log prose">{job.log.join("\n")}</pre>
        </Section>
      )}
    </>
  );
}

interface JobRowsProps {
  jobs: Job[];
  /** Names a job's node, where they are of several. */
  nameOf?: (node: string) => string;
}

/** Jobs one to a line, each of which opens to its details. */
export function JobRows({ jobs, nameOf }: JobRowsProps) {
  return (
    <ul className="run-jobs">
      {jobs.map((job) => (
        <JobRow key={job.id} job={job} name={nameOf?.(job.node)} />
      ))}
    </ul>
  );
}

function JobRow({ job, name }: { job: Job; name?: string }) {
  const [open, setOpen] = useState(false);
  const { label, tone } = lookOfJob(job);
  const title = [name, job.rounds.length > 0 && `Round ${roundsOf(job)}`, job.step].filter(Boolean).join(" · ");
  return (
    <li>
      <button type="button" className="run-row" aria-expanded={open} onClick={() => setOpen(!open)}>
        <ChevronRight aria-hidden />
        <span className="grow truncate">{title || `Job ${job.id}`}</span>
        <span className="small faint">
          <Duration from={job.startedAt} to={job.finishedAt} />
        </span>
        <Badge tone={tone}>{label}</Badge>
      </button>
      {open && (
        <div className="stack run-job">
          <JobDetails job={job} />
        </div>
      )}
    </li>
  );
}
