CREATE EXTENSION IF NOT EXISTS vector;

CREATE TABLE passages (
    id           BIGINT GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    tenant       TEXT NOT NULL,
    -- Empty for a document.
    customer     TEXT NOT NULL,
    conversation TEXT NOT NULL,
    revision     BIGINT NOT NULL,
    kind         BIGINT NOT NULL,
    number       BIGINT NOT NULL,
    chars        BIGINT[] NOT NULL,
    at           BIGINT NOT NULL,
    terms        BIGINT[] NOT NULL,
    tags         BIGINT[] NOT NULL,
    -- A shorter vector is filled up with zeros, which changes no angle.
    dimensions   BIGINT NOT NULL,
    embedding    HALFVEC(384) NOT NULL
);
CREATE INDEX passages_by_customer ON passages (tenant, customer, kind);
CREATE INDEX passages_by_number ON passages (tenant, conversation, revision, kind, number);
CREATE INDEX passages_by_time ON passages (tenant, kind, at);
CREATE INDEX passages_by_angle ON passages USING hnsw (embedding halfvec_cosine_ops);

-- Which passages have each term. A GIN index would be smaller, but row-level security keeps the planner from one.
CREATE TABLE passage_terms (
    tenant  TEXT NOT NULL,
    term    BIGINT NOT NULL,
    kind    BIGINT NOT NULL,
    passage BIGINT NOT NULL,
    at      BIGINT NOT NULL,
    count   INTEGER NOT NULL,
    length  INTEGER NOT NULL,
    PRIMARY KEY (tenant, term, kind, passage) INCLUDE (at, count, length)
);

-- Kept as passages come and go, so that no search counts a whole tenant.
CREATE TABLE passage_totals (
    tenant  TEXT NOT NULL,
    kind    BIGINT NOT NULL,
    -- The first digit of the conversation, so that writers seldom wait for one row.
    stripe  TEXT NOT NULL,
    entries BIGINT NOT NULL,
    terms   BIGINT NOT NULL,
    PRIMARY KEY (tenant, kind, stripe)
);
