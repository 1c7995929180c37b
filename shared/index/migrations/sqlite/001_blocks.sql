-- Each `data` comes last, after `padding` of zeros that keeps it out of the b-tree's own pages.

-- Consecutive entries of one put.
CREATE TABLE blocks (
    id           INTEGER PRIMARY KEY,
    tenant       TEXT NOT NULL,
    -- Empty for a document.
    customer     TEXT NOT NULL,
    conversation TEXT NOT NULL,
    revision     BIGINT NOT NULL,
    kind         BIGINT NOT NULL,
    first_number BIGINT NOT NULL,
    last_number  BIGINT NOT NULL,
    segment      BIGINT NOT NULL,
    entries      BIGINT NOT NULL,
    padding      BLOB NOT NULL,
    data         BLOB NOT NULL
);
CREATE INDEX blocks_by_customer ON blocks (tenant, customer, kind);
CREATE INDEX blocks_by_number ON blocks (tenant, conversation, revision, kind, last_number, first_number);
CREATE INDEX blocks_by_segment ON blocks (segment, entries);

-- Some thousands of entries of one kind. New blocks join the open one, which has no totals, data or postings yet.
CREATE TABLE segments (
    id      INTEGER PRIMARY KEY,
    tenant  TEXT NOT NULL,
    kind    BIGINT NOT NULL,
    is_open BIGINT NOT NULL,
    entries BIGINT NOT NULL DEFAULT 0,
    terms   BIGINT NOT NULL DEFAULT 0,
    padding BLOB,
    data    BLOB
);
CREATE INDEX segments_by_kind ON segments (tenant, kind, is_open, entries, terms);

-- Which of a segment's entries have a term or tag, for all those in one bucket.
CREATE TABLE postings (
    -- The segment times the number of buckets, plus the bucket.
    id      INTEGER PRIMARY KEY,
    padding BLOB NOT NULL,
    data    BLOB NOT NULL
);
