import { Hourglass } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "wouter";
import type { Schemas } from "../api";
import { CopyButton, links, Time } from "../ui";

const reasons: Record<string, string> = {
  timer: "Waiting for its time",
  callback: "Waiting for a callback",
  retry: "Waiting to try again",
  work: "Doing outside work",
  signal: "Waiting for the signal",
  child: "Waiting for the execution",
  person: "Waiting for a person",
  worker: "Waiting for a worker",
  queue: "Waiting for its turn under the limit",
};

/** One thing that an execution or a job waits for. */
export function Waiting({ wait, children }: { wait: Schemas["Wait"]; children?: ReactNode }) {
  const { reason, name, until, callbackUrl } = wait;
  return (
    <div className="notice" data-tone={reason === "work" ? "info" : "warning"}>
      <Hourglass aria-hidden />
      <div className="grow">
        {children}
        <p>
          {reasons[reason] ?? `Waiting for ${reason}`}{" "}
          {name && (reason === "child" ? <Link href={links.execution(name)}>{name}</Link> : <code>{name}</code>)}
        </p>
        {until && (
          <p className="muted">
            Until <Time value={until} exact />
          </p>
        )}
        {callbackUrl && (
          <div className="row">
            <code className="grow truncate">{callbackUrl}</code>
            <CopyButton text={callbackUrl} label="Copy the URL that answers it" />
          </div>
        )}
      </div>
    </div>
  );
}
