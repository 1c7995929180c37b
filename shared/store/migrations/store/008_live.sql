-- A call that is going on. The row outlasts its closing until the whole has been read, to keep that work in its lane.
CREATE TABLE live_calls (
    tenant       TEXT NOT NULL,
    conversation TEXT NOT NULL,
    -- Names the key that its turns are sealed under.
    staging      TEXT NOT NULL,
    closed       BIGINT NOT NULL,
    turns        BIGINT NOT NULL,
    bytes        BIGINT NOT NULL,
    -- How many of the turns its latest revision has.
    turns_read   BIGINT NOT NULL,
    -- No further revision is opened before then.
    rests_until  BIGINT NOT NULL,
    appended_at  BIGINT NOT NULL,
    PRIMARY KEY (tenant, conversation)
);

-- What each append brought, unmasked.
CREATE TABLE live_turns (
    tenant       TEXT NOT NULL,
    conversation TEXT NOT NULL,
    first_turn   BIGINT NOT NULL,
    sealed       BLOB NOT NULL,
    PRIMARY KEY (tenant, conversation, first_turn)
);

-- What came of the requests that had an idempotency key: a row for each conversation that one of them touched.
CREATE TABLE outcomes (
    tenant       TEXT NOT NULL,
    idempotency  TEXT NOT NULL,
    -- The conversation's place in its file.
    item         BIGINT NOT NULL,
    request      TEXT NOT NULL,
    conversation TEXT NOT NULL,
    status       TEXT NOT NULL,
    unchanged    BIGINT NOT NULL,
    turns        BIGINT NOT NULL,
    expires_at   BIGINT NOT NULL,
    PRIMARY KEY (tenant, idempotency, item)
);
CREATE INDEX outcomes_by_conversation ON outcomes (tenant, conversation);
CREATE INDEX outcomes_by_expiry ON outcomes (expires_at);
