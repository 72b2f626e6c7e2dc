-- Users' own databases.
CREATE TABLE sources (
    name       {name} PRIMARY KEY,
    -- Sealed.
    url        {bytes} NOT NULL,
    updated_at BIGINT NOT NULL
);
