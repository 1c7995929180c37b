-- What people have said of a revision's records. The records themselves already show it.
CREATE TABLE reviews (
    tenant       TEXT NOT NULL,
    conversation TEXT NOT NULL,
    revision     BIGINT NOT NULL,
    sealed       BLOB NOT NULL,
    PRIMARY KEY (tenant, conversation, revision)
);

-- A call that is read again keeps its sound, whose name then outlasts the revision that gave it.
CREATE INDEX recordings_by_staging ON recordings (staging);
