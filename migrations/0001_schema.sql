-- Times are microseconds since 1970. Users' values are bytes, in the form that
-- store/internal/pack describes, because neither database's text or JSON types
-- keep every string and number as it was.

-- One row.
CREATE TABLE installation (
    id       INTEGER PRIMARY KEY CHECK (id = 1),
    -- Counts changes to workflows and env, so that a server can tell that its copy is stale.
    catalog  BIGINT NOT NULL,
    -- The key that seals secrets, wrapped by the operator's passphrase.
    data_key {bytes} NOT NULL
);

CREATE TABLE workflows (
    key        {name} PRIMARY KEY,
    version    INTEGER NOT NULL,
    title      {bytes},
    -- The installation's catalog count at the last change.
    changed    BIGINT NOT NULL,
    created_at BIGINT NOT NULL,
    updated_at BIGINT NOT NULL
);
CREATE INDEX workflows_changed ON workflows (changed);

-- Rows here never change.
CREATE TABLE workflow_versions (
    workflow    {name} NOT NULL,
    version     INTEGER NOT NULL,
    fingerprint TEXT NOT NULL,
    definition  {bytes} NOT NULL,
    created_at  BIGINT NOT NULL,
    PRIMARY KEY (workflow, version)
);

CREATE TABLE env (
    name       {name} PRIMARY KEY,
    -- JSON; sealed if secret.
    value      {bytes} NOT NULL,
    secret     BOOLEAN NOT NULL,
    updated_at BIGINT NOT NULL
);

-- Every value that was ever a secret, sealed. A waiting execution may still hold
-- an old one, and it must stay masked.
CREATE TABLE masked_values (
    digest {name} PRIMARY KEY,
    value  {bytes} NOT NULL
);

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

-- These come compressed, so PostgreSQL need not try.
-- postgres: ALTER TABLE job_chunks ALTER data SET STORAGE EXTERNAL;
-- postgres: ALTER TABLE blobs ALTER data SET STORAGE EXTERNAL;
