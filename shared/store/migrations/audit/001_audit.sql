CREATE TABLE audit_entries (
    tenant       TEXT NOT NULL,
    -- From 1, with no gaps.
    number       BIGINT NOT NULL,
    at           BIGINT NOT NULL,
    actor        TEXT NOT NULL,
    action       TEXT NOT NULL,
    operation    TEXT NOT NULL,
    outcome      TEXT NOT NULL,
    -- Keyed hashes, or empty.
    customer     TEXT NOT NULL,
    conversation TEXT NOT NULL,
    -- A keyed hash of all the above, and of the head as it was before.
    link         TEXT NOT NULL,
    PRIMARY KEY (tenant, number)
);
CREATE INDEX audit_entries_by_customer ON audit_entries (tenant, customer, number);

CREATE TABLE audit_heads (
    tenant TEXT NOT NULL PRIMARY KEY,
    number BIGINT NOT NULL,
    -- A keyed hash of the last link. No earlier one is kept, so the chain cannot be made to end sooner.
    seal   TEXT NOT NULL
);
