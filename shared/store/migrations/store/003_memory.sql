-- What each revision says of its customer. Facts and commitments are worked out from these when they are read.
CREATE TABLE entries (
    tenant       TEXT NOT NULL,
    conversation TEXT NOT NULL,
    revision     BIGINT NOT NULL,
    number       BIGINT NOT NULL,
    customer     TEXT NOT NULL,
    -- Keyed hashes: of its kind, and of what it has in common with those that only repeat it.
    shelf        BIGINT NOT NULL,
    gist         BIGINT NOT NULL,
    said_at      BIGINT NOT NULL,
    sealed       BLOB NOT NULL,
    PRIMARY KEY (tenant, conversation, revision, number)
);
CREATE INDEX entries_by_time ON entries (tenant, customer, shelf, said_at, conversation, revision, number);
CREATE INDEX entries_by_gist ON entries (tenant, customer, shelf, gist, said_at, conversation, revision, number);

-- Keyed hashes of the references, amounts, names, numbers and e-mail addresses in each revision.
CREATE TABLE mentions (
    tenant       TEXT NOT NULL,
    conversation TEXT NOT NULL,
    revision     BIGINT NOT NULL,
    mention      BIGINT NOT NULL,
    -- 0 for a reference, 1 for an amount, and 2 for what links no calls.
    strength     BIGINT NOT NULL,
    customer     TEXT NOT NULL,
    happened_at  BIGINT NOT NULL,
    PRIMARY KEY (tenant, conversation, revision, mention)
);
CREATE INDEX mentions_by_value ON mentions (tenant, mention, customer, happened_at, conversation, revision);

-- An LLM's readings of clashes, each kept with one of the two calls.
CREATE TABLE verdicts (
    tenant       TEXT NOT NULL,
    conversation TEXT NOT NULL,
    revision     BIGINT NOT NULL,
    dispute      TEXT NOT NULL,
    customer     TEXT NOT NULL,
    -- 0 while it is on its way to the writer.
    admitted_at  BIGINT NOT NULL,
    sealed       BLOB NOT NULL,
    PRIMARY KEY (tenant, conversation, revision, dispute)
);
CREATE INDEX verdicts_by_customer ON verdicts (tenant, customer, admitted_at);
CREATE INDEX verdicts_by_dispute ON verdicts (tenant, dispute, conversation, revision);

-- The last three hold what people decided. Rows are added, and never changed.

-- Sealed under the customer's key.
CREATE TABLE rulings (
    tenant   TEXT NOT NULL,
    customer TEXT NOT NULL,
    -- 1 if it is about a fact, 0 if about a commitment.
    on_fact  BIGINT NOT NULL,
    made_at  BIGINT NOT NULL,
    sealed   BLOB NOT NULL
);
CREATE INDEX rulings_by_customer ON rulings (tenant, customer, on_fact, made_at);

CREATE TABLE merges (
    tenant   TEXT NOT NULL,
    customer TEXT NOT NULL,
    target   TEXT NOT NULL,
    made_at  BIGINT NOT NULL,
    -- 0 undoes the merge that the same pair had before.
    merged   BIGINT NOT NULL,
    PRIMARY KEY (tenant, customer, target, made_at)
);
CREATE INDEX merges_by_target ON merges (tenant, target);

CREATE TABLE assignments (
    tenant       TEXT NOT NULL,
    conversation TEXT NOT NULL,
    made_at      BIGINT NOT NULL,
    previous     TEXT NOT NULL,
    customer     TEXT NOT NULL,
    PRIMARY KEY (tenant, conversation, made_at)
);
