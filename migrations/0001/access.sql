CREATE TABLE users (
    id            {name} PRIMARY KEY,
    email         {name} NOT NULL UNIQUE,
    name          TEXT NOT NULL,
    role          TEXT NOT NULL,
    -- Names, with a space between them.
    group_names   TEXT NOT NULL,
    disabled      BOOLEAN NOT NULL,
    password_hash TEXT NOT NULL,
    created_at    BIGINT NOT NULL
);

-- Credentials are kept as their hashes alone. An id that is not set is empty.
CREATE TABLE tokens (
    id         {name} PRIMARY KEY,
    digest     {name} NOT NULL UNIQUE,
    name       TEXT NOT NULL,
    role       TEXT NOT NULL,
    -- Keys, with a space between them.
    workflows  TEXT NOT NULL,
    user_id    {name} NOT NULL,
    made_by    {name} NOT NULL,
    created_at BIGINT NOT NULL,
    expires_at BIGINT NOT NULL
);

-- A session stands for a user, or for the token that it was opened with.
CREATE TABLE sessions (
    digest       {name} PRIMARY KEY,
    user_id      {name} NOT NULL,
    token_digest {name} NOT NULL,
    expires_at   BIGINT NOT NULL
);
CREATE INDEX sessions_user ON sessions (user_id);
CREATE INDEX sessions_expiry ON sessions (expires_at);

-- Counts the recent tries at a password, for an address that may be nobody's.
CREATE TABLE sign_in_attempts (
    digest     {name} PRIMARY KEY,
    attempts   INTEGER NOT NULL,
    expires_at BIGINT NOT NULL
);
CREATE INDEX sign_in_attempts_expiry ON sign_in_attempts (expires_at);

CREATE TABLE audit (
    -- Sorts by time.
    id        {name} PRIMARY KEY,
    at        BIGINT NOT NULL,
    actor     {name} NOT NULL,
    user_id   {name} NOT NULL,
    token_id  {name} NOT NULL,
    operation {name} NOT NULL,
    target    TEXT NOT NULL,
    status    INTEGER NOT NULL,
    details   {bytes}
);
CREATE INDEX audit_actor ON audit (actor, id);
CREATE INDEX audit_operation ON audit (operation, id);
CREATE INDEX audit_at ON audit (at);
