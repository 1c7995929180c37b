-- One for each revision whose sound is to be kept, from when it is accepted. Its blobs and its key are named after the
-- revision's staging, and exist only while this row does.
CREATE TABLE recordings (
    tenant       TEXT NOT NULL,
    conversation TEXT NOT NULL,
    revision     BIGINT NOT NULL,
    staging      TEXT NOT NULL,
    -- Both are set once the whole copy is stored.
    bytes        BIGINT,
    milliseconds BIGINT,
    -- Why it never will be.
    failure      TEXT,
    PRIMARY KEY (tenant, conversation, revision)
);
