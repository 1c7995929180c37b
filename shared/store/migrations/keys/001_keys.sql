CREATE TABLE data_keys (
    tenant  TEXT NOT NULL,
    name    TEXT NOT NULL,
    -- The id of the master key that wraps it.
    master  TEXT NOT NULL,
    wrapped BLOB NOT NULL,
    PRIMARY KEY (tenant, name)
);

-- The ids of those that may be wrapping something. There are several only during a rotation.
CREATE TABLE master_keys (
    id    TEXT PRIMARY KEY,
    -- 1 for the one that wraps new keys.
    wraps BIGINT NOT NULL
);
