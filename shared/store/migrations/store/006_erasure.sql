-- What tells a conversation from any other when it is sent again. These outlast its revisions.
CREATE TABLE fingerprints (
    tenant       TEXT NOT NULL,
    conversation TEXT NOT NULL,
    fingerprint  TEXT NOT NULL,
    PRIMARY KEY (tenant, conversation, fingerprint)
);

-- The places that a conversation was sent from.
CREATE TABLE origins (
    tenant       TEXT NOT NULL,
    conversation TEXT NOT NULL,
    origin       TEXT NOT NULL,
    sealed       BLOB NOT NULL,
    PRIMARY KEY (tenant, conversation, origin)
);

CREATE TABLE erasures (
    tenant       TEXT NOT NULL,
    id           TEXT NOT NULL,
    scope        TEXT NOT NULL,
    -- The customer or conversation that was named.
    subject      TEXT,
    -- The conversation in which a caller asked for it.
    spoken_in    TEXT,
    status       TEXT NOT NULL,
    -- The erasure that covered its subject while it waited.
    answered_by  TEXT,
    requested_at BIGINT NOT NULL,
    erased_at    BIGINT,
    -- As it was signed on completion.
    receipt      TEXT,
    PRIMARY KEY (tenant, id)
);
CREATE INDEX erasures_by_status ON erasures (status, tenant, subject);
CREATE INDEX erasures_by_time ON erasures (tenant, requested_at, id);

-- What each erasure covers.
CREATE TABLE tombstones (
    tenant   TEXT NOT NULL,
    erasure  TEXT NOT NULL,
    kind     TEXT NOT NULL,
    name     TEXT NOT NULL,
    -- A conversation's or document's last; otherwise 0.
    revision BIGINT NOT NULL,
    PRIMARY KEY (tenant, erasure, kind, name)
);
CREATE INDEX tombstones_by_name ON tombstones (tenant, name, kind);

CREATE TABLE erasure_counts (
    tenant    TEXT NOT NULL,
    erasure   TEXT NOT NULL,
    -- The stage that counted, or nothing for the transaction that began the erasure.
    stage     TEXT NOT NULL,
    store     TEXT NOT NULL,
    found     BIGINT NOT NULL,
    -- Null until it has been read back.
    remaining BIGINT,
    PRIMARY KEY (tenant, erasure, stage, store)
);

CREATE TABLE holds (
    tenant      TEXT NOT NULL,
    customer    TEXT NOT NULL,
    placed_at   BIGINT NOT NULL,
    released_at BIGINT,
    PRIMARY KEY (tenant, customer, placed_at)
);

-- Sealed under the customer's key.
CREATE TABLE hold_reasons (
    tenant    TEXT NOT NULL,
    customer  TEXT NOT NULL,
    placed_at BIGINT NOT NULL,
    sealed    BLOB NOT NULL,
    PRIMARY KEY (tenant, customer, placed_at)
);

CREATE TABLE retention (
    tenant TEXT NOT NULL,
    kind   TEXT NOT NULL,
    days   BIGINT NOT NULL,
    PRIMARY KEY (tenant, kind)
);
