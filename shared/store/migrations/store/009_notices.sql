-- The revision and status that a conversation last settled as, so that it is not said to have finished twice.
ALTER TABLE conversations ADD COLUMN settled_as TEXT NOT NULL DEFAULT '';

CREATE TABLE webhooks (
    tenant   TEXT NOT NULL,
    webhook  TEXT NOT NULL,
    -- A bit for each type of event that it takes.
    events   BIGINT NOT NULL,
    added_at BIGINT NOT NULL,
    -- Its address and its secret.
    sealed   BLOB NOT NULL,
    PRIMARY KEY (tenant, webhook)
);

-- Has a row while the bus is one that other systems can join, and so takes every tenant's events.
CREATE TABLE public_topics (
    topic TEXT PRIMARY KEY
);

-- What happened lately, if anybody was listening.
CREATE TABLE events (
    tenant       TEXT NOT NULL,
    event        TEXT NOT NULL,
    -- Empty for an erasure's, which outlast what was erased.
    conversation TEXT NOT NULL,
    revision     BIGINT NOT NULL,
    type         TEXT NOT NULL,
    -- A status, or the id of a commitment or an erasure.
    detail       TEXT NOT NULL,
    -- 0 until readers see its revision.
    happened_at  BIGINT NOT NULL,
    PRIMARY KEY (tenant, event)
);
CREATE INDEX events_by_conversation ON events (tenant, conversation);
CREATE INDEX events_by_time ON events (happened_at);

-- An event that a webhook has yet to accept. The public topic is the webhook whose id is all zeros.
CREATE TABLE deliveries (
    tenant       TEXT NOT NULL,
    webhook      TEXT NOT NULL,
    event        TEXT NOT NULL,
    conversation TEXT NOT NULL,
    happened_at  BIGINT NOT NULL,
    attempts     BIGINT NOT NULL,
    -- Null once it is given up.
    due_at       BIGINT,
    failure      TEXT,
    PRIMARY KEY (tenant, webhook, event)
);
CREATE INDEX deliveries_by_conversation ON deliveries (tenant, conversation);
CREATE INDEX deliveries_by_turn ON deliveries (tenant, webhook, due_at);
CREATE INDEX deliveries_by_time ON deliveries (happened_at);

-- When to look whether a promise was kept.
CREATE TABLE reminders (
    tenant       TEXT NOT NULL,
    conversation TEXT NOT NULL,
    -- The keyed hash of the promise.
    promise      BIGINT NOT NULL,
    due_at       BIGINT NOT NULL,
    -- 1 once looked at. The row stays, so that reading the call again does not remind anybody again.
    seen         BIGINT NOT NULL,
    PRIMARY KEY (tenant, conversation, promise, due_at)
);
CREATE INDEX reminders_by_time ON reminders (seen, tenant, due_at);
