-- Who is signed in to the console.
CREATE TABLE sessions (
    tenant     TEXT NOT NULL,
    -- Of the cookie, which is too random to be guessed from it.
    hash       TEXT NOT NULL,
    -- As the audit log names them. For a stored key, that is its id.
    actor      TEXT NOT NULL,
    -- A hash, keyed by the cookie, of what let them in.
    voucher    TEXT NOT NULL,
    name       BLOB NOT NULL,
    scopes     TEXT NOT NULL,
    limited_to TEXT,
    expires_at BIGINT NOT NULL,
    PRIMARY KEY (tenant, hash)
);
CREATE UNIQUE INDEX sessions_by_hash ON sessions (hash);
CREATE INDEX sessions_by_expiry ON sessions (tenant, expires_at);

-- The whole tenant's marks, counted as they come and go.
CREATE TABLE day_counts (
    tenant TEXT NOT NULL,
    -- UTC days since 1970.
    day    BIGINT NOT NULL,
    mark   BIGINT NOT NULL,
    calls  BIGINT NOT NULL,
    PRIMARY KEY (tenant, day, mark)
);

CREATE INDEX conversations_unfinished ON conversations (tenant, status, note, happened_at, accepted_at, conversation)
    WHERE status <> 'complete';
CREATE INDEX reminders_by_day ON reminders (tenant, due_at, conversation, promise);
CREATE INDEX holds_by_time ON holds (tenant, placed_at, customer);
