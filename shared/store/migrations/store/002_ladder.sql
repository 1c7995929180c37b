-- Work for an LLM tier. A row is emptied once it is done, and kept so that its number is not used again.
CREATE TABLE errands (
    tenant       TEXT NOT NULL,
    conversation TEXT NOT NULL,
    revision     BIGINT NOT NULL,
    part         BIGINT NOT NULL,
    stage        TEXT NOT NULL,
    sealed       BLOB,
    -- What is missing, if the tier could not do it all.
    gaps         BLOB,
    PRIMARY KEY (tenant, conversation, revision, part)
);

-- Money is in billionths of a US dollar.
CREATE TABLE llm_calls (
    tenant        TEXT NOT NULL,
    id            TEXT NOT NULL,
    -- The conversation that bears its cost, and that conversation's latest revision at the time.
    conversation  TEXT,
    revision      BIGINT,
    called_at     BIGINT NOT NULL,
    tier          TEXT NOT NULL,
    task          TEXT NOT NULL,
    model         TEXT NOT NULL,
    outcome       TEXT NOT NULL,
    input_tokens  BIGINT NOT NULL,
    output_tokens BIGINT NOT NULL,
    latency_ms    BIGINT NOT NULL,
    nano_usd      BIGINT NOT NULL,
    -- A keyed hash of the request, if there was a reply.
    request       TEXT,
    -- The request and the reply, under the joint key of its sources.
    sealed        BLOB,
    PRIMARY KEY (tenant, id)
);
CREATE INDEX llm_calls_by_conversation ON llm_calls (tenant, conversation, revision, called_at);
CREATE INDEX llm_calls_by_request ON llm_calls (tenant, request, called_at);

CREATE TABLE llm_call_sources (
    tenant       TEXT NOT NULL,
    id           TEXT NOT NULL,
    conversation TEXT NOT NULL,
    PRIMARY KEY (tenant, id, conversation)
);
CREATE INDEX llm_call_sources_by_conversation ON llm_call_sources (tenant, conversation);

-- Totals for each UTC day, which outlast the calls behind them.
CREATE TABLE llm_spend (
    tenant        TEXT NOT NULL,
    day           TEXT NOT NULL,
    tier          TEXT NOT NULL,
    task          TEXT NOT NULL,
    calls         BIGINT NOT NULL,
    input_tokens  BIGINT NOT NULL,
    output_tokens BIGINT NOT NULL,
    nano_usd      BIGINT NOT NULL,
    PRIMARY KEY (tenant, day, tier, task)
);

CREATE TABLE tallies (
    tenant  TEXT NOT NULL,
    day     TEXT NOT NULL,
    measure TEXT NOT NULL,
    amount  BIGINT NOT NULL,
    PRIMARY KEY (tenant, day, measure)
);
