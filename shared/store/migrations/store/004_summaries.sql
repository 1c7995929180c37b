CREATE TABLE call_summaries (
    tenant       TEXT NOT NULL,
    conversation TEXT NOT NULL,
    revision     BIGINT NOT NULL,
    sealed       BLOB NOT NULL,
    PRIMARY KEY (tenant, conversation, revision)
);
