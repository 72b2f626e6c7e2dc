-- How far each background trigger has come. Only the trigger knows what is in a value.
CREATE TABLE trigger_cursors (
    type     {name} NOT NULL,
    key      {name} NOT NULL,
    -- The fence: a write names the revision that it follows.
    revision BIGINT NOT NULL,
    value    {bytes} NOT NULL,
    PRIMARY KEY (type, key)
) {hot};
