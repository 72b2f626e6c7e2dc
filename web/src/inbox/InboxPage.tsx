import { CheckCheck, ChevronRight, Inbox } from "lucide-react";
import { Link, useSearchParams } from "wouter";
import { useMe, usePages } from "../api";
import { classes, Empty, links, Loaded, LoadMore, Page, Segments } from "../ui";
import "./inbox.css";
import { Standing } from "./Standing";
import { kinds, outcomeOf, pollEvery, useTaskCounts, type Task } from "./tasks";

export function InboxPage() {
  const { user } = useMe();
  return (
    <div className="inbox">
      <Page title="Inbox">
        {user ? (
          <Tasks />
        ) : (
          <Empty icon={Inbox} title="A token has no inbox">
            Tasks are given to people. Sign in as a user to see yours.
          </Empty>
        )}
      </Page>
    </div>
  );
}

function Tasks() {
  const [search, setSearch] = useSearchParams();
  const view = search.get("show") ?? "open";
  const counts = useTaskCounts();
  const tasks = usePages("/v1/tasks", { query: { status: view === "all" ? undefined : view } }, pollEvery);
  const counted = (label: string, count: number) => (count ? `${label} (${count})` : label);
  const views = [
    { value: "open", label: counted("To do", counts.open) },
    { value: "informed", label: counted("Updates", counts.updates) },
    { value: "all", label: "All" },
  ];
  return (
    <>
      <div>
        <Segments
          label="Show"
          value={view}
          options={views}
          onChange={(show) => setSearch({ show }, { replace: true })}
        />
      </div>
      <Loaded query={tasks}>
        {(items) =>
          items.length > 0 ? (
            <div className="card task-list">
              {items.map((task) => (
                <Item key={task.id} task={task} />
              ))}
            </div>
          ) : view === "open" ? (
            <Empty icon={CheckCheck} title="You are all caught up">
              Anything that needs your answer will appear here.
            </Empty>
          ) : (
            <Empty icon={Inbox} title="Nothing here yet" />
          )
        }
      </Loaded>
      <LoadMore query={tasks} />
    </>
  );
}

function Item({ task }: { task: Task }) {
  const { icon: Icon } = kinds[task.kind];
  const outcome = outcomeOf(task);
  return (
    <Link href={links.task(task.id)} className={classes("task-item", !task.read && !outcome && "unread")}>
      <span className="task-icon">
        <Icon aria-hidden />
      </span>
      <span className="grow">
        <span className="task-title">{task.title}</span>
        <span className="row wrap small muted">
          <Standing task={task} />
        </span>
      </span>
      <ChevronRight className="faint" aria-hidden />
    </Link>
  );
}
