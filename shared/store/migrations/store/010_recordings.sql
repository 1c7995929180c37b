-- One for each revision whose sound is kept. Its blobs and its key are named after the revision's staging.
CREATE TABLE recordings (
    tenant       TEXT NOT NULL,
    conversation TEXT NOT NULL,
    revision     BIGINT NOT NULL,
    staging      TEXT NOT NULL,
    PRIMARY KEY (tenant, conversation, revision)
);
