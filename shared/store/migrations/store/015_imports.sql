-- 1 for an old call, of whose reading nobody is told.
ALTER TABLE conversations ADD COLUMN quiet BIGINT NOT NULL DEFAULT 0;
-- For a call that is kept in several files: which was read, and when the record that described it was last updated.
ALTER TABLE conversations ADD COLUMN rendition TEXT;
ALTER TABLE conversations ADD COLUMN described_at BIGINT;

-- Each call of each file that was imported, so that the file need not be sent again.
CREATE TABLE imported (
    tenant       TEXT NOT NULL,
    conversation TEXT NOT NULL,
    -- The keyed hash of where the file is kept.
    file         TEXT NOT NULL,
    item         BIGINT NOT NULL,
    items        BIGINT NOT NULL,
    -- The keyed hash of its version, and of all that was said of it.
    stamp        TEXT NOT NULL,
    -- Of the revision that it left.
    content      TEXT NOT NULL,
    details      TEXT NOT NULL,
    PRIMARY KEY (tenant, conversation, file, item)
);
CREATE INDEX imported_by_file ON imported (tenant, file, item);
