-- The record types that a tenant has defined.
CREATE TABLE tasks (
    tenant   TEXT NOT NULL,
    name     TEXT NOT NULL,
    added_at BIGINT NOT NULL,
    sealed   BLOB NOT NULL,
    PRIMARY KEY (tenant, name)
);

-- Each export of training data. Those of its conversations that have no row below have been erased since.
CREATE TABLE datasets (
    tenant        TEXT NOT NULL,
    dataset       TEXT NOT NULL,
    made_at       BIGINT NOT NULL,
    conversations BIGINT NOT NULL,
    PRIMARY KEY (tenant, dataset)
);

CREATE TABLE dataset_sources (
    tenant       TEXT NOT NULL,
    dataset      TEXT NOT NULL,
    conversation TEXT NOT NULL,
    PRIMARY KEY (tenant, dataset, conversation)
);
CREATE INDEX dataset_sources_by_conversation ON dataset_sources (tenant, conversation);
