-- The row outlasts a removal, so that no revision number is used twice.
CREATE TABLE documents (
    tenant   TEXT NOT NULL,
    document TEXT NOT NULL,
    latest   BIGINT NOT NULL,
    -- Trails `latest` while a replacement is being indexed. The other two tables hold this revision alone.
    shown    BIGINT NOT NULL,
    PRIMARY KEY (tenant, document)
);

CREATE TABLE document_texts (
    tenant   TEXT NOT NULL,
    document TEXT NOT NULL,
    content  TEXT NOT NULL,
    -- Stands for the file that it was named after, if it was.
    origin   TEXT,
    added_at BIGINT NOT NULL,
    about    BLOB NOT NULL,
    markdown BLOB NOT NULL,
    PRIMARY KEY (tenant, document)
);
CREATE INDEX document_texts_by_origin ON document_texts (tenant, origin);

CREATE TABLE document_sections (
    tenant   TEXT NOT NULL,
    document TEXT NOT NULL,
    number   BIGINT NOT NULL,
    sealed   BLOB NOT NULL,
    PRIMARY KEY (tenant, document, number)
);
