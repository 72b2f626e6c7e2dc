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
    -- Whether its triggers fire, and what they are in the current version.
    enabled    BOOLEAN NOT NULL,
    triggers   {bytes},
    -- The row stays, to tell other servers, and so that no version number is used twice.
    deleted    BOOLEAN NOT NULL,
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
