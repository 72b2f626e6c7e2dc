import { CircleAlert, Info, LoaderCircle, Lock, SearchX, type LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import { errorsOf, hasStatus, isWithin, messageOf, wording, type FieldError } from "../api/problem";
import type { Tone } from "./Badge";
import { Button } from "./Button";

interface EmptyProps {
  icon: LucideIcon;
  title: string;
  children?: ReactNode;
  action?: ReactNode;
}

export function Empty({ icon: Icon, title, children, action }: EmptyProps) {
  return (
    <div className="state">
      <span className="state-icon">
        <Icon aria-hidden />
      </span>
      <h2>{title}</h2>
      {children && <p className="muted">{children}</p>}
      {action && <div className="row">{action}</div>}
    </div>
  );
}

export function Loading() {
  return (
    <div className="state loading" role="progressbar" aria-label="Loading">
      <LoaderCircle className="spin" aria-hidden />
    </div>
  );
}

export function ErrorState({ error, retry }: { error: unknown; retry?: () => unknown }) {
  if (hasStatus(error, 404) || hasStatus(error, 403)) {
    const missing = error.status === 404;
    return (
      <Empty icon={missing ? SearchX : Lock} title={missing ? "Not found" : "Not allowed"}>
        {messageOf(error)}
      </Empty>
    );
  }
  return (
    <Empty
      icon={CircleAlert}
      title="This did not load"
      action={retry && <Button onClick={() => void retry()}>Try again</Button>}
    >
      {messageOf(error)}
    </Empty>
  );
}

interface LoadedProps<Data> {
  query: { data: Data | undefined; error: Error | null; refetch: () => unknown };
  children: (data: Data) => ReactNode;
}

/** Shows a query's data, or that it is loading, or why it failed. */
export function Loaded<Data>({ query, children }: LoadedProps<Data>) {
  if (query.data !== undefined) return children(query.data);
  return query.error ? <ErrorState error={query.error} retry={query.refetch} /> : <Loading />;
}

export function Notice({ tone = "info", children }: { tone?: Tone; children: ReactNode }) {
  const grave = tone === "danger" || tone === "warning";
  return (
    <div className="notice" data-tone={tone} role={tone === "danger" ? "alert" : undefined}>
      {grave ? <CircleAlert aria-hidden /> : <Info aria-hidden />}
      <div className="grow">{children}</div>
    </div>
  );
}

export function ProblemText({ problem }: { problem: FieldError }) {
  return (
    <>
      {!!problem.line && `Line ${problem.line}: `}
      {problem.path && <code>{problem.path.replace(/^\./, "")}: </code>}
      {wording(problem)}
    </>
  );
}

/** Why an action failed, except for what the named fields show themselves. */
export function ErrorNotice({ error, except = [] }: { error: unknown; except?: string[] }) {
  if (!error) return null;
  const all = errorsOf(error);
  if (all.length === 0) return <Notice tone="danger">{messageOf(error)}</Notice>;
  const rest = all.filter(({ path = "" }) => !except.some((field) => isWithin(path, field)));
  if (rest.length === 0) return null;
  return (
    <Notice tone="danger">
      {rest.map((problem, index) => (
        <p key={index}>
          <ProblemText problem={problem} />
        </p>
      ))}
    </Notice>
  );
}

/** The button at the end of what usePages has read. */
export function LoadMore({
  query,
}: {
  query: { hasNextPage: boolean; isFetchingNextPage: boolean; fetchNextPage: () => unknown };
}) {
  if (!query.hasNextPage) return null;
  return (
    <Button className="load-more" busy={query.isFetchingNextPage} onClick={() => void query.fetchNextPage()}>
      Show more
    </Button>
  );
}
