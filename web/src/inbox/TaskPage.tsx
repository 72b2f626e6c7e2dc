import { ArrowLeft } from "lucide-react";
import { useEffect } from "react";
import { Link } from "wouter";
import { api, isObject, useAction, useApi, useCan, useMe } from "../api";
import { links, Loaded, Notice, Time, useTitle } from "../ui";
import { Answer } from "./Answer";
import { Details } from "./Details";
import { Standing } from "./Standing";
import { pollEvery, taskPaths, type Task } from "./tasks";

export function TaskPage({ id }: { id: string }) {
  const task = useApi("/v1/tasks/{id}", { path: { id } }, { refetchInterval: pollEvery, gcTime: 0 });
  return (
    <div className="inbox">
      <div className="page">
        <Link href={task.data?.status === "informed" ? "/inbox?show=informed" : "/inbox"} className="row task-back">
          <ArrowLeft aria-hidden /> Inbox
        </Link>
        <Loaded query={task}>{(task) => <TaskView task={task} />}</Loaded>
      </div>
    </div>
  );
}

function hasContent(value: unknown): boolean {
  return value != null && !(isObject(value) && Object.keys(value).length === 0);
}

function TaskView({ task }: { task: Task }) {
  useTitle(task.title);
  const { id, form, decision } = task;
  const viewer = useCan("viewer");
  const mine = useMe().user?.id === task.assignee.id;
  const { mutate: markRead } = useAction(() => api.post("/v1/tasks/{id}/read", { path: { id } }), {
    refresh: taskPaths,
    inline: true,
  });
  useEffect(() => {
    if (mine && !task.read) markRead();
  }, [mine, task.read, markRead]);

  return (
    <>
      <header className="task-header">
        <h1 className="prose">{task.title}</h1>
        <div className="row wrap muted">
          <Standing task={task} />
          {viewer && <Link href={links.execution(task.execution)}>View execution</Link>}
        </div>
      </header>
      {!mine && <Notice>This was sent to {task.assignee.name}.</Notice>}
      {form?.description && <p className="prose">{form.description}</p>}
      {hasContent(form?.data) && (
        <section className="card padded">
          <Details value={form?.data} />
        </section>
      )}
      {task.status === "open" && mine && form && <Answer task={task} form={form} />}
      {decision && (
        <section className="card padded stack">
          <h2>
            {decision.delegatedTo ? `Handed on to ${decision.delegatedTo.name}` : "Answer recorded"}{" "}
            <span className="muted small">
              <Time value={task.closedAt} />
            </span>
          </h2>
          {hasContent(decision.values) && <Details value={decision.values} />}
          {decision.comment && <p className="prose">{decision.comment}</p>}
        </section>
      )}
    </>
  );
}
