-- The latest retry of each execution that has one. It outlasts that retry, so
-- that a retry by filter never does the same work twice.
CREATE TABLE retries (
    execution_id {name} PRIMARY KEY,
    retry_id     {name} NOT NULL
);
