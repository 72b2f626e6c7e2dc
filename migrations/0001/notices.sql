-- What executions have told their starters. A child's notices are kept under the
-- execution that was started, and go with it.
CREATE TABLE notices (
    execution_id {name} NOT NULL,
    -- Its place in its streams: the lane's tick at its commit, and its order in that commit.
    tick         BIGINT NOT NULL,
    ordinal      BIGINT NOT NULL,
    id           {name} NOT NULL,
    -- The execution that spoke.
    source_id    {name} NOT NULL,
    conversation {name},
    workflow     {name} NOT NULL,
    -- As it is sent, with its secrets masked.
    body         {bytes} NOT NULL,
    PRIMARY KEY (execution_id, tick, ordinal)
);
CREATE INDEX notices_conversation ON notices (conversation, tick, ordinal) WHERE conversation IS NOT NULL;

-- Each conversation falls in one of 65,536 lanes. A commit moves its lanes' ticks on, and
-- holds their rows until it ends, so ticks become visible in order and a reader misses none.
CREATE TABLE notice_lanes (
    lane BIGINT PRIMARY KEY,
    tick BIGINT NOT NULL
) {hot};

-- How far an execution's notices have been sent to its starter's URL.
CREATE TABLE webhooks (
    execution_id {name} PRIMARY KEY,
    -- The URL and its secret, sealed.
    target       {bytes} NOT NULL,
    sent_tick    BIGINT NOT NULL DEFAULT 0,
    sent_ordinal BIGINT NOT NULL DEFAULT 0,
    undelivered  BIGINT NOT NULL,
    failures     INTEGER NOT NULL DEFAULT 0,
    error        TEXT NOT NULL DEFAULT '',
    given_up     INTEGER NOT NULL DEFAULT 0,
    -- The server that is sending, until due_at. Both are null while there is nothing to send.
    sender       {name},
    due_at       BIGINT
);
CREATE INDEX webhooks_due ON webhooks (due_at) WHERE due_at IS NOT NULL;
