CREATE TABLE api_keys (
    tenant     TEXT NOT NULL,
    id         TEXT NOT NULL,
    -- Of the whole key, which is too random to be guessed from it.
    hash       TEXT NOT NULL,
    -- Sealed, as people name keys after people.
    name       BLOB NOT NULL,
    -- Separated by spaces.
    scopes     TEXT NOT NULL,
    -- The keyed hash of the one customer whom it is for.
    limited_to TEXT,
    created_at BIGINT NOT NULL,
    revoked_at BIGINT,
    PRIMARY KEY (tenant, id)
);
CREATE UNIQUE INDEX api_keys_by_hash ON api_keys (hash);
