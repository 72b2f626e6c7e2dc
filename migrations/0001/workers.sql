-- The events that workers can poll for. Who holds a job is in its execution's live state.
CREATE TABLE offers (
    execution_id {name} NOT NULL,
    job          BIGINT NOT NULL,
    ticket       BIGINT NOT NULL,
    -- 1 for the event of a job that ran out of time. That job has no live state
    -- any more, so the event's deliveries are counted here.
    timed_out    INTEGER NOT NULL,
    deliveries   INTEGER NOT NULL,
    workflow     {name} NOT NULL,
    -- The execution's.
    created_at   BIGINT NOT NULL,
    due_at       BIGINT NOT NULL,
    PRIMARY KEY (execution_id, job, ticket, timed_out)
) {hot};
CREATE INDEX offers_due ON offers (workflow, due_at);
