CREATE TABLE call_summaries (
    tenant       TEXT NOT NULL,
    conversation TEXT NOT NULL,
    revision     BIGINT NOT NULL,
    sealed       BLOB NOT NULL,
    PRIMARY KEY (tenant, conversation, revision)
);

-- One for each call, of the revision that was last summarised.
CREATE TABLE digests (
    tenant       TEXT NOT NULL,
    conversation TEXT NOT NULL,
    revision     BIGINT NOT NULL,
    customer     TEXT NOT NULL,
    -- On the caller's calendar: 202603, or 0 if undated.
    month        BIGINT NOT NULL,
    happened_at  BIGINT NOT NULL,
    -- Since when its month's prose has been waiting to take it in; 0 if it is not.
    waiting      BIGINT NOT NULL,
    sealed       BLOB NOT NULL,
    PRIMARY KEY (tenant, conversation)
);
CREATE INDEX digests_waiting ON digests (tenant, customer, waiting, month);

-- What each call counts as: a call, a complaint, a call on some topic. A mark is a keyed hash.
CREATE TABLE marks (
    tenant       TEXT NOT NULL,
    conversation TEXT NOT NULL,
    mark         BIGINT NOT NULL,
    customer     TEXT NOT NULL,
    month        BIGINT NOT NULL,
    happened_at  BIGINT NOT NULL,
    PRIMARY KEY (tenant, conversation, mark)
);
CREATE INDEX marks_by_time ON marks (tenant, customer, mark, month, happened_at, conversation);

-- The marks, counted as they come and go, so that no reader counts a whole history.
CREATE TABLE mark_counts (
    tenant   TEXT NOT NULL,
    customer TEXT NOT NULL,
    month    BIGINT NOT NULL,
    mark     BIGINT NOT NULL,
    calls    BIGINT NOT NULL,
    PRIMARY KEY (tenant, customer, month, mark)
);

-- What an LLM wrote of a month, a year or the story so far, sealed under the joint key of its sources.
CREATE TABLE prose (
    tenant   TEXT NOT NULL,
    customer TEXT NOT NULL,
    subject  TEXT NOT NULL,
    -- The fingerprint of all that it was written from, which is also the only way to find it.
    basis    TEXT NOT NULL,
    read_at  BIGINT NOT NULL,
    sealed   BLOB NOT NULL,
    PRIMARY KEY (tenant, customer, subject)
);
CREATE INDEX prose_by_basis ON prose (tenant, basis);

CREATE TABLE prose_sources (
    tenant       TEXT NOT NULL,
    customer     TEXT NOT NULL,
    subject      TEXT NOT NULL,
    conversation TEXT NOT NULL,
    PRIMARY KEY (tenant, customer, subject, conversation)
);
CREATE INDEX prose_sources_by_conversation ON prose_sources (tenant, conversation);
