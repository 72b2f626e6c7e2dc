import { formatCount, lengths } from "../ui";
import { outcomes, total, type Period, type Stretch } from "./stats";

/** A round number, with a whole half, that is at least the given one. */
function ceiling(count: number): number {
  const unit = 10 ** Math.floor(Math.log10(Math.max(count, 1)));
  return Math.ceil(Math.max(count, 1) / unit / 2) * unit * 2;
}

export function Chart({ stretches, period }: { stretches: Stretch[]; period: Period }) {
  const top = ceiling(Math.max(...stretches.map(({ counts }) => total(counts))));
  const axis = new Intl.DateTimeFormat(
    undefined,
    period.stretch > lengths.hour ? { month: "short", day: "numeric" } : { timeStyle: "short" },
  );
  const exact = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });
  return (
    <div className="chart small">
      <div className="chart-scale faint" aria-hidden>
        {[top, top / 2, 0].map((mark) => (
          <span key={mark}>{formatCount(mark)}</span>
        ))}
      </div>
      <div className="chart-bars">
        {stretches.map(({ from, counts }, index) => {
          const parts = outcomes
            .map((outcome) => ({ ...outcome, count: total(counts, outcome) }))
            .filter(({ count }) => count > 0);
          const summary = [
            exact.format(from),
            ...parts.map(({ label, count }) => `${label}: ${formatCount(count)}`),
          ].join("\n");
          return (
            <div key={from} role="img" aria-label={summary} title={summary}>
              {parts.map(({ tone, count }) => (
                <i key={tone} data-tone={tone} style={{ height: `${(100 * count) / top}%` }} />
              ))}
              {index % 6 === 2 && <span className="faint">{axis.format(from)}</span>}
            </div>
          );
        })}
      </div>
    </div>
  );
}
