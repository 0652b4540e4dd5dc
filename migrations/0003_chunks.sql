-- These tables take thousands of rows a second, so they go without foreign keys. Whoever writes
-- them holds the job's lock.

-- An accepted claim moves to `reports`, which keeps this table small.
CREATE TABLE muster.claims (
    id              uuid PRIMARY KEY,
    job_id          uuid NOT NULL,
    node_id         bytea NOT NULL,
    chunk           bigint NOT NULL, -- numbered within the job, in order of carving
    round           integer NOT NULL,
    variants        integer[] NOT NULL,
    start_iteration bigint NOT NULL,
    end_iteration   bigint NOT NULL,
    status          text NOT NULL CHECK (status IN ('live', 'lapsed', 'failed', 'cancelled')),
    is_chunk_open   boolean NOT NULL DEFAULT true,
    expected_secs   double precision NOT NULL,
    iterations_done bigint,
    failure         jsonb,
    created_at      timestamptz NOT NULL,
    expires_at      timestamptz NOT NULL,
    is_strangers    boolean NOT NULL DEFAULT false,
    -- An audit is a chunk of its own, with the range of the report that it checks.
    audited_chunk   bigint,
    audited_node_id bytea,
    audited_hash    bytea
) WITH (fillfactor = 70, autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 2000,
        autovacuum_vacuum_cost_delay = 0);
CREATE INDEX claims_by_chunk ON muster.claims (job_id, chunk);
CREATE INDEX claims_live ON muster.claims (node_id) WHERE status = 'live';
CREATE INDEX claims_to_retry ON muster.claims (job_id, chunk) WHERE is_chunk_open AND status <> 'live';

-- A batch's signature, with the completion hashes that it covers. A batch of several jobs has a row
-- for each, so that one job can be pruned alone.
CREATE TABLE muster.signatures (
    job_id            uuid NOT NULL,
    id                uuid NOT NULL,
    node_id           bytea NOT NULL,
    completion_hashes bytea NOT NULL,
    signature         bytea NOT NULL,
    PRIMARY KEY (job_id, id)
);
ALTER TABLE muster.signatures ALTER completion_hashes SET STORAGE EXTERNAL; -- hashes do not compress

CREATE TABLE muster.reports (
    job_id          uuid NOT NULL,
    chunk           bigint NOT NULL,
    sequence        bigint NOT NULL, -- within the job, in order of acceptance, from 1
    claim_id        uuid NOT NULL UNIQUE,
    node_id         bytea NOT NULL,
    round           integer NOT NULL,
    variants        integer[] NOT NULL,
    start_iteration bigint NOT NULL,
    end_iteration   bigint NOT NULL,
    report_hash     bytea NOT NULL,
    report          bytea NOT NULL,
    signature_id    uuid NOT NULL,
    is_unaudited    boolean NOT NULL DEFAULT false,
    accepted_at     timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (job_id, chunk), -- a chunk counts once
    UNIQUE (job_id, sequence)
) WITH (autovacuum_vacuum_scale_factor = 0.05);
ALTER TABLE muster.reports ALTER report SET STORAGE EXTERNAL; -- reports hardly compress

-- An audit's accepted claim moves here, as any other moves to `reports`.
CREATE TABLE muster.audits (
    job_id          uuid NOT NULL,
    chunk           bigint NOT NULL,
    claim_id        uuid NOT NULL UNIQUE,
    node_id         bytea NOT NULL,
    round           integer NOT NULL,
    variants        integer[] NOT NULL,
    start_iteration bigint NOT NULL,
    end_iteration   bigint NOT NULL,
    report_hash     bytea NOT NULL,
    audited_chunk   bigint NOT NULL,
    audited_node_id bytea NOT NULL,
    audited_hash    bytea NOT NULL,
    accepted_at     timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (job_id, chunk)
);

-- Signed reports that differ from the accepted one: the first for each claim. Both sides of a failed audit
-- are kept: the auditor's report, and the one that it refuted.
CREATE TABLE muster.evidence (
    job_id       uuid NOT NULL,
    claim_id     uuid NOT NULL,
    chunk        bigint NOT NULL,
    node_id      bytea NOT NULL,
    outcome      text NOT NULL CHECK (outcome IN ('conflict', 'stale', 'audit', 'refuted')),
    report       bytea NOT NULL,
    signature_id uuid NOT NULL,
    received_at  timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (job_id, claim_id)
);

-- What each node did for a job. It outlives the job's reports.
CREATE TABLE muster.contributions (
    job_id               uuid NOT NULL,
    node_id              bytea NOT NULL,
    chunks               bigint NOT NULL,
    iterations           bigint NOT NULL,
    busy_secs            double precision NOT NULL,
    -- Sums that fade with each batch: the node's current pace on this job.
    recent_iterations    double precision NOT NULL,
    recent_secs          double precision NOT NULL,
    is_strangers         boolean NOT NULL DEFAULT false,
    unaudited_iterations bigint NOT NULL DEFAULT 0,
    audits               bigint NOT NULL DEFAULT 0, -- that this node did of others' reports
    -- The node was caught, so its unaudited iterations must go, or else the job is flagged.
    is_doubted           boolean NOT NULL DEFAULT false,
    PRIMARY KEY (job_id, node_id)
) WITH (fillfactor = 70);
CREATE INDEX contributions_by_node ON muster.contributions (node_id, job_id);
CREATE INDEX contributions_unaudited ON muster.contributions (node_id)
    WHERE unaudited_iterations > 0 AND NOT is_doubted;
CREATE INDEX contributions_doubted ON muster.contributions (job_id) WHERE unaudited_iterations > 0 AND is_doubted;

CREATE TABLE muster.quarantines (
    node_id    bytea NOT NULL REFERENCES muster.nodes,
    -- Null if a trusted node caught it. Any other auditor speaks for its own owner's jobs alone.
    owner_id   uuid REFERENCES muster.owners,
    job_id     uuid NOT NULL,
    created_at timestamptz NOT NULL DEFAULT now()
);
CREATE UNIQUE INDEX quarantines_once ON muster.quarantines (node_id, coalesce(owner_id::text, ''));
