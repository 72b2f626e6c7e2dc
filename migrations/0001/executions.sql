CREATE TABLE servers (
    id      {name} PRIMARY KEY,
    -- By the database's clock.
    seen_at BIGINT NOT NULL
);

-- An execution that runs straight through costs one insert here, and no more.
CREATE TABLE executions (
    id         {name} PRIMARY KEY,
    workflow   {name} NOT NULL,
    version    INTEGER NOT NULL,
    status     TEXT NOT NULL,
    -- The fence: a write names the revision that it follows.
    revision   BIGINT NOT NULL,
    -- The server that is running it, if any.
    owner      {name},
    -- When it next needs a pass without being asked: its earliest timer.
    wake_at    BIGINT,
    created_at BIGINT NOT NULL,
    updated_at BIGINT NOT NULL,
    timeout_at BIGINT,
    job_count  BIGINT NOT NULL,
    -- Under which key a concurrency limit counts it. Null once it has finished, so
    -- a limit counts what is really active, and cannot drift.
    slot       {name},
    -- 1 while it waits for its turn under a limit.
    queued     INTEGER NOT NULL,
    -- When a limit let it begin.
    admitted_at BIGINT,
    parent_id  {name},
    origin     {bytes},
    tags       {bytes},
    input      {bytes},
    context    {bytes},
    output     {bytes},
    error      {bytes},
    waiting    {bytes},
    -- The live state, with its pending jobs and their waits.
    state      {bytes},
    -- The jobs that settled last. They move to job_chunks when they grow large.
    history    {bytes}
) {hot};
CREATE INDEX executions_created ON executions (created_at);
CREATE INDEX executions_workflow ON executions (workflow, created_at);
CREATE INDEX executions_status ON executions (status, created_at) WHERE status <> 'completed';
CREATE INDEX executions_slot ON executions (workflow, queued, slot, created_at) WHERE slot IS NOT NULL;
CREATE INDEX executions_queued ON executions (workflow, created_at) WHERE queued = 1;
CREATE INDEX executions_admitted ON executions (workflow, admitted_at) WHERE admitted_at IS NOT NULL;
CREATE INDEX executions_parent ON executions (parent_id, created_at) WHERE parent_id IS NOT NULL;
CREATE INDEX executions_wake ON executions (wake_at) WHERE wake_at IS NOT NULL;
CREATE INDEX executions_owner ON executions (owner) WHERE owner IS NOT NULL;

CREATE TABLE job_chunks (
    execution_id {name} NOT NULL,
    revision     BIGINT NOT NULL,
    first_job    BIGINT NOT NULL,
    last_job     BIGINT NOT NULL,
    data         {bytes} NOT NULL,
    PRIMARY KEY (execution_id, revision)
);

CREATE TABLE blobs (
    execution_id {name} NOT NULL,
    hash         {name} NOT NULL,
    data         {bytes} NOT NULL,
    PRIMARY KEY (execution_id, hash)
);

CREATE TABLE execution_tags (
    execution_id {name} NOT NULL,
    name         {name} NOT NULL,
    value        {name} NOT NULL,
    PRIMARY KEY (execution_id, name)
);
CREATE INDEX execution_tags_value ON execution_tags (name, value);

-- What a pass has to tell others. It commits with the pass, and is deleted once delivered.
CREATE TABLE outbox (
    execution_id {name} NOT NULL,
    revision     BIGINT NOT NULL,
    position     INTEGER NOT NULL,
    kind         TEXT NOT NULL,
    target       {name} NOT NULL,
    payload      {bytes},
    attempts     INTEGER NOT NULL,
    due_at       BIGINT NOT NULL,
    PRIMARY KEY (execution_id, revision, position)
);
CREATE INDEX outbox_due ON outbox (due_at);

-- These come compressed, so PostgreSQL need not try.
-- postgres: ALTER TABLE job_chunks ALTER data SET STORAGE EXTERNAL;
-- postgres: ALTER TABLE blobs ALTER data SET STORAGE EXTERNAL;
