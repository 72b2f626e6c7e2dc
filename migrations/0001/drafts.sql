-- Unpublished edits. A workflow that was never published has only this.
CREATE TABLE drafts (
    key        {name} PRIMARY KEY,
    -- Random, and new at each save, which must name the one before.
    revision   TEXT NOT NULL,
    -- The version that it began from, or 0.
    base       INTEGER NOT NULL,
    title      {bytes},
    definition {bytes} NOT NULL,
    updated_at BIGINT NOT NULL
);
