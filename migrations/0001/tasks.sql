-- What a job asks of one person, or tells them. Only its execution's passes make
-- and close a task; `seen` and `draft` are the person's own.
CREATE TABLE tasks (
    -- Sorts by time.
    id             {name} PRIMARY KEY,
    -- These four name the wait that a decision answers.
    execution_id   {name} NOT NULL,
    execution_at   BIGINT NOT NULL,
    job            BIGINT NOT NULL,
    ticket         BIGINT NOT NULL,
    workflow       {name} NOT NULL,
    node           TEXT NOT NULL,
    kind           TEXT NOT NULL,
    status         TEXT NOT NULL,
    title          TEXT NOT NULL,
    -- The name and address are copies, so that the record outlives the user.
    assignee_id    {name} NOT NULL,
    assignee_name  TEXT NOT NULL,
    assignee_email TEXT NOT NULL,
    created_at     BIGINT NOT NULL,
    due_at         BIGINT NOT NULL,
    form           {bytes},
    closed_at      BIGINT NOT NULL DEFAULT 0,
    decision       {bytes},
    seen           BOOLEAN NOT NULL DEFAULT FALSE,
    -- Why its mail has not been sent, if it has not.
    mail_error     TEXT NOT NULL DEFAULT '',
    -- Encrypted.
    draft          {bytes}
);
CREATE INDEX tasks_execution ON tasks (execution_id, id);
CREATE INDEX tasks_assignee ON tasks (assignee_id, id);
-- These hold only what is outstanding, so their use does not slow as history grows.
CREATE INDEX tasks_open_job ON tasks (execution_id, job, ticket) WHERE status = 'open';
CREATE INDEX tasks_open ON tasks (assignee_id, id) WHERE status = 'open';
CREATE INDEX tasks_unread ON tasks (assignee_id, id) WHERE status = 'informed' AND NOT seen;
