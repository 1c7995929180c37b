-- A tenant's packs and reference sets. Each has a key of its own, and a pack has blobs, which are named after `asset`
-- and exist only while this row does.
CREATE TABLE assets (
    tenant   TEXT NOT NULL,
    kind     TEXT NOT NULL,
    -- A pack's id, or a set's name.
    name     TEXT NOT NULL,
    asset    TEXT NOT NULL,
    added_at BIGINT NOT NULL,
    -- JSON with no word of any call. Null until the asset is whole.
    about    TEXT,
    PRIMARY KEY (tenant, kind, name)
);

CREATE TABLE reference_calls (
    tenant       TEXT NOT NULL,
    asset        TEXT NOT NULL,
    number       BIGINT NOT NULL,
    -- Empty if the call has no id.
    conversation TEXT NOT NULL,
    -- 1 if that conversation was stored, so that its key seals the call together with the set's.
    is_stored    BIGINT NOT NULL,
    -- A keyed hash of the call and its labels.
    digest       TEXT NOT NULL,
    sealed       BLOB NOT NULL,
    PRIMARY KEY (tenant, asset, number)
);
CREATE INDEX reference_calls_by_conversation ON reference_calls (tenant, conversation);

-- The last time that the gate scored a pack on a task.
CREATE TABLE gate_results (
    tenant  TEXT NOT NULL,
    pack    TEXT NOT NULL,
    task    TEXT NOT NULL,
    -- JSON.
    figures TEXT NOT NULL,
    PRIMARY KEY (tenant, pack, task)
);

-- Which pack does which task. Place 0 is the candidate's. Each promotion takes the next, and the highest serves.
CREATE TABLE duties (
    tenant      TEXT NOT NULL,
    task        TEXT NOT NULL,
    place       BIGINT NOT NULL,
    pack        TEXT NOT NULL,
    since       BIGINT NOT NULL,
    is_drifting BIGINT NOT NULL,
    PRIMARY KEY (tenant, task, place)
);

-- One task of one call, as it was served and as a challenger read it: a candidate, or the frontier.
CREATE TABLE comparisons (
    tenant          TEXT NOT NULL,
    task            TEXT NOT NULL,
    -- The candidate in a shadow, and the serving pack in a check for drift.
    pack            TEXT NOT NULL,
    trial           TEXT NOT NULL,
    conversation    TEXT NOT NULL,
    revision        BIGINT NOT NULL,
    compared_at     BIGINT NOT NULL,
    agreed          BIGINT NOT NULL,
    only_served     BIGINT NOT NULL,
    only_challenger BIGINT NOT NULL,
    -- Why the challenger gave no answer.
    failure         TEXT,
    -- The disagreements, if there are any.
    sealed          BLOB,
    PRIMARY KEY (tenant, task, pack, trial, conversation)
);
CREATE INDEX comparisons_by_conversation ON comparisons (tenant, conversation);
CREATE INDEX comparisons_by_time ON comparisons (tenant, task, pack, trial, compared_at);
