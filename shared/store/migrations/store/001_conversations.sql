-- Ids are keyed hashes in hexadecimal, times are microseconds since 1970, and every BLOB is sealed.

CREATE TABLE customers (
    tenant   TEXT NOT NULL,
    customer TEXT NOT NULL,
    -- 1 if it is a call's own, and named after it.
    stand_in BIGINT NOT NULL,
    sealed   BLOB NOT NULL,
    PRIMARY KEY (tenant, customer)
);

-- Each lasts as long as the revision that gave it.
CREATE TABLE identifiers (
    tenant       TEXT NOT NULL,
    conversation TEXT NOT NULL,
    revision     BIGINT NOT NULL,
    identifier   TEXT NOT NULL,
    customer     TEXT NOT NULL,
    -- 1 if the call named its customer, 0 if it was left to callmem.
    stated       BIGINT NOT NULL,
    PRIMARY KEY (tenant, conversation, revision, identifier)
);
CREATE INDEX identifiers_to_customers ON identifiers (tenant, identifier, stated, customer);

CREATE TABLE conversations (
    tenant       TEXT NOT NULL,
    conversation TEXT NOT NULL,
    latest       BIGINT NOT NULL,
    -- Trails `latest` while a replacement is being made.
    shown        BIGINT NOT NULL,
    status       TEXT NOT NULL,
    failure      TEXT,
    -- Copied from the shown revision, for listing.
    customer     TEXT NOT NULL,
    happened_at  BIGINT NOT NULL,
    accepted_at  BIGINT NOT NULL,
    -- 1 for a note, which is not listed or counted as a call.
    note         BIGINT NOT NULL,
    PRIMARY KEY (tenant, conversation)
);
CREATE INDEX conversations_by_time ON conversations (tenant, note, happened_at, accepted_at, conversation);
CREATE INDEX conversations_by_customer ON conversations (tenant, customer, note, happened_at, accepted_at, conversation);

CREATE TABLE revisions (
    tenant       TEXT NOT NULL,
    conversation TEXT NOT NULL,
    revision     BIGINT NOT NULL,
    customer     TEXT NOT NULL,
    -- When the call started or, if it is undated, when it was accepted.
    happened_at  BIGINT NOT NULL,
    content      TEXT NOT NULL,
    details      TEXT NOT NULL,
    recipe       TEXT NOT NULL,
    staging      TEXT NOT NULL,
    sealed       BLOB NOT NULL,
    PRIMARY KEY (tenant, conversation, revision)
);
CREATE INDEX revisions_by_customer ON revisions (tenant, customer, conversation);

CREATE TABLE turn_pages (
    tenant       TEXT NOT NULL,
    conversation TEXT NOT NULL,
    revision     BIGINT NOT NULL,
    part         BIGINT NOT NULL,
    items        BIGINT NOT NULL,
    sealed       BLOB NOT NULL,
    PRIMARY KEY (tenant, conversation, revision, part)
);

-- Records on their way to the writer.
CREATE TABLE proposals (
    tenant       TEXT NOT NULL,
    conversation TEXT NOT NULL,
    revision     BIGINT NOT NULL,
    part         BIGINT NOT NULL,
    items        BIGINT NOT NULL,
    sealed       BLOB NOT NULL,
    PRIMARY KEY (tenant, conversation, revision, part)
);

-- The records that one part of the work gave, for one page of turns.
CREATE TABLE record_pages (
    tenant       TEXT NOT NULL,
    conversation TEXT NOT NULL,
    revision     BIGINT NOT NULL,
    page         BIGINT NOT NULL,
    part         BIGINT NOT NULL,
    items        BIGINT NOT NULL,
    sealed       BLOB NOT NULL,
    PRIMARY KEY (tenant, conversation, revision, page, part)
);
CREATE INDEX record_pages_by_part ON record_pages (tenant, conversation, revision, part);

-- Work still to do. Also the outbox: a row is its own event.
CREATE TABLE parts (
    tenant       TEXT NOT NULL,
    conversation TEXT NOT NULL,
    revision     BIGINT NOT NULL,
    stage        TEXT NOT NULL,
    part         BIGINT NOT NULL,
    opened_at    BIGINT NOT NULL,
    -- 1 for background work and tombstones, which no status counts and nothing gives way to.
    background   BIGINT NOT NULL,
    -- 0 until its event is on the bus.
    announced_at BIGINT NOT NULL,
    failure      TEXT,
    PRIMARY KEY (tenant, conversation, revision, stage, part)
);
CREATE INDEX parts_by_announcement ON parts (announced_at);
CREATE INDEX parts_by_priority ON parts (background, failure);

-- Staged input that no revision has claimed yet.
CREATE TABLE uploads (
    tenant   TEXT NOT NULL,
    staging  TEXT NOT NULL,
    begun_at BIGINT NOT NULL,
    PRIMARY KEY (tenant, staging)
);
