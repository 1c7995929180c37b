CREATE TABLE entries (
    tenant       TEXT NOT NULL,
    customer     TEXT NOT NULL,
    conversation TEXT NOT NULL,
    revision     BIGINT NOT NULL,
    kind         BIGINT NOT NULL,
    number       BIGINT NOT NULL,
    at           BIGINT NOT NULL,
    char_start   BIGINT NOT NULL,
    char_end     BIGINT NOT NULL,
    vector       BLOB NOT NULL,
    terms        BLOB NOT NULL,
    tags         BLOB NOT NULL
);
CREATE INDEX entries_by_customer ON entries (tenant, customer);
CREATE INDEX entries_by_id ON entries (tenant, conversation, revision, kind, number);
