-- How far each tenant's index has been rebuilt.
CREATE TABLE rebuilds (
    tenant   TEXT PRIMARY KEY,
    begun_at BIGINT NOT NULL,
    phase    TEXT NOT NULL,
    -- The last document or conversation that this phase has taken.
    taken    TEXT NOT NULL,
    taken_at BIGINT NOT NULL,
    total    BIGINT NOT NULL,
    begun    BIGINT NOT NULL,
    failed   BIGINT NOT NULL
);

-- Has a row from before a restore writes anything until the erasure log has been applied.
CREATE TABLE restores (
    begun_at BIGINT NOT NULL
);

-- A backup asks whose each blob is.
CREATE INDEX revisions_by_staging ON revisions (staging);
