import { ChartColumn } from "lucide-react";
import { Link, useSearchParams } from "wouter";
import { urlOf, useApi, useMe, type Schemas } from "../api";
import {
  Empty,
  formatCount,
  formatDuration,
  links,
  Loaded,
  Named,
  Notice,
  Page,
  Segments,
  Table,
  type Column,
} from "../ui";
import { BeginButtons } from "../workflows/BeginButtons";
import { useCatalogue } from "../workflows/catalogue";
import { Examples } from "../workflows/Examples";
import { WorkflowTitle } from "../workflows/WorkflowTitle";
import { Chart } from "./Chart";
import "./overview.css";
import { OverdueSchedules, Schedules } from "./Schedules";
import { durations, outcomes, periods, total, useStats, type Period } from "./stats";

const [, failed] = outcomes;
const shownDuration = (ms?: number) => (ms === undefined ? "—" : formatDuration(ms));

const columns: Column<[workflow: string, counts: Schemas["Count"][]]>[] = [
  {
    title: "Workflow",
    kind: "main",
    cell: ([workflow]) => (
      <Named>
        <Link className="row-link" href={links.executions({ workflow })}>
          <WorkflowTitle of={workflow} />
        </Link>
      </Named>
    ),
  },
  { title: "Runs", kind: "number", cell: ([, counts]) => formatCount(total(counts)) },
  {
    title: "Failed",
    kind: "number",
    cell: ([, counts]) => (
      <span className={total(counts, failed) ? "failures" : "faint"}>{formatCount(total(counts, failed))}</span>
    ),
  },
  { title: "Mean time", kind: "extra number", cell: ([, counts]) => shownDuration(durations(counts)?.mean) },
  { title: "Longest", kind: "extra number", cell: ([, counts]) => shownDuration(durations(counts)?.longest) },
];

export function OverviewPage() {
  const [search, setSearch] = useSearchParams();
  const period = periods.find(({ value }) => value === search.get("period")) ?? periods[1];
  const fresh = useCatalogue().data?.length === 0;
  const choice = (
    <Segments
      label="Period"
      value={period.value}
      options={periods}
      onChange={(period) => setSearch({ period }, { replace: true })}
    />
  );
  return (
    <Page title="Overview" actions={fresh ? <BeginButtons /> : choice}>
      <FirstUser />
      {fresh ? (
        <Examples />
      ) : (
        <>
          <OverdueSchedules />
          <Activity period={period} />
          <Schedules />
        </>
      )}
    </Page>
  );
}

function FirstUser() {
  const { user, role } = useMe();
  const users = useApi("/v1/users", { query: { limit: 1 } }, { enabled: !user && role === "admin" });
  if (users.data?.items.length !== 0) return null;
  return (
    <Notice>
      There are no users yet. <Link href="/settings/users">Add yourself as an admin</Link>, to sign in with a password
      next time.
    </Notice>
  );
}

function Activity({ period }: { period: Period }) {
  const stats = useStats(period);
  return (
    <Loaded query={stats}>
      {({ counts, stretches }) => (
        <>
          <div className="totals">
            {outcomes.map((outcome) => (
              <Link
                key={outcome.label}
                className="card padded"
                href={urlOf("/executions", { query: { status: outcome.statuses.join(), period: period.value } })}
              >
                <span className="row muted" data-tone={outcome.tone}>
                  <span className="dot" />
                  {outcome.label}
                </span>
                <strong className="numeric">{formatCount(total(counts, outcome))}</strong>
              </Link>
            ))}
          </div>
          <section className="card padded stack">
            <h2>Executions started</h2>
            {counts.length > 0 ? (
              <Chart stretches={stretches} period={period} />
            ) : (
              <Empty icon={ChartColumn} title="None in this period" />
            )}
          </section>
          {counts.length > 0 && (
            <Table
              rows={[...Map.groupBy(counts, ({ workflow }) => workflow)].sort(([, a], [, b]) => total(b) - total(a))}
              rowKey={([workflow]) => workflow}
              columns={columns}
            />
          )}
        </>
      )}
    </Loaded>
  );
}
