-- Who runs what, and audits of strangers' work.

ALTER TABLE muster.nodes
    ADD shares        boolean NOT NULL DEFAULT false,
    ADD is_audit_only boolean NOT NULL DEFAULT false,
    -- Since it enrolled, or since one of its owner's nodes was caught.
    ADD audits_passed bigint NOT NULL DEFAULT 0;

ALTER TABLE muster.jobs
    ADD allows_strangers boolean NOT NULL DEFAULT false,
    ADD audit_share      double precision NOT NULL DEFAULT 0,
    ADD audits_open      bigint NOT NULL DEFAULT 0,
    ADD revision         integer NOT NULL DEFAULT 1,
    -- Counts the times that reports were taken back, which voids whatever was merged from them.
    ADD generation       integer NOT NULL DEFAULT 0;
DROP INDEX muster.jobs_with_work;
CREATE INDEX jobs_with_work ON muster.jobs (owner_id, engine_version, allows_strangers, priority DESC, id)
    WHERE has_work;

ALTER TABLE muster.rounds ADD generation integer NOT NULL DEFAULT 0;

ALTER TABLE muster.results
    ADD revision integer NOT NULL DEFAULT 1,
    DROP CONSTRAINT results_pkey,
    ADD PRIMARY KEY (job_id, revision);

-- An audit is a chunk of its own, with the range of the report that it checks.
ALTER TABLE muster.claims
    ADD is_strangers    boolean NOT NULL DEFAULT false,
    ADD audited_chunk   bigint,
    ADD audited_node_id bytea,
    ADD audited_hash    bytea;

ALTER TABLE muster.reports ADD is_unaudited boolean NOT NULL DEFAULT false;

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

-- Both sides of a failed audit are kept: the auditor's report, and the one that it refuted.
ALTER TABLE muster.evidence
    DROP CONSTRAINT evidence_outcome_check,
    ADD CHECK (outcome IN ('conflict', 'stale', 'audit', 'refuted'));

ALTER TABLE muster.contributions
    ADD is_strangers         boolean NOT NULL DEFAULT false,
    ADD unaudited_iterations bigint NOT NULL DEFAULT 0,
    ADD audits               bigint NOT NULL DEFAULT 0, -- that this node did of others' reports
    -- The node was caught, so its unaudited iterations must go, or else the job is flagged.
    ADD is_doubted           boolean NOT NULL DEFAULT false;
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
