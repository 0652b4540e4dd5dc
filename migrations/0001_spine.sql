-- Lock order: jobs (by id), then their claims, then nodes. Heartbeats start at the node, and so
-- never wait for a claim.

CREATE TABLE muster.deployment (
    is_only_row boolean PRIMARY KEY DEFAULT true CHECK (is_only_row),
    id          uuid NOT NULL DEFAULT gen_random_uuid(),
    -- A gap since the last reclaim sweep means that no sentinel could hear heartbeats either.
    swept_at    timestamptz
);
INSERT INTO muster.deployment DEFAULT VALUES;

CREATE TABLE muster.owners (
    id         uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    name       text NOT NULL UNIQUE,
    is_admin   boolean NOT NULL DEFAULT false,
    created_at timestamptz NOT NULL DEFAULT now()
);
INSERT INTO muster.owners (name, is_admin) VALUES ('admin', true);

CREATE TABLE muster.tokens (
    hash       bytea PRIMARY KEY, -- SHA-256; the secret itself is never stored
    kind       text NOT NULL CHECK (kind IN ('api', 'join')),
    owner_id   uuid NOT NULL REFERENCES muster.owners,
    created_at timestamptz NOT NULL DEFAULT now()
);

CREATE TABLE muster.nodes (
    id                 bytea PRIMARY KEY, -- its Ed25519 public key
    owner_id           uuid NOT NULL REFERENCES muster.owners,
    name               text NOT NULL,
    enrolled_at        timestamptz NOT NULL DEFAULT now(),
    -- From its last heartbeat:
    heartbeat_sequence bigint NOT NULL DEFAULT 0,
    slots              integer NOT NULL DEFAULT 0,
    engine_versions    text[] NOT NULL DEFAULT '{}',
    beacon             text,
    is_draining        boolean NOT NULL DEFAULT false,
    paused             text,
    last_seen_at       timestamptz,
    online_until       timestamptz NOT NULL DEFAULT 'epoch',
    expected_until     timestamptz NOT NULL DEFAULT 'epoch', -- it may still return, unless it said goodbye
    -- From its owner and the scheduler:
    should_drain       boolean NOT NULL DEFAULT false,
    strikes            integer NOT NULL DEFAULT 0,
    benched_until      timestamptz NOT NULL DEFAULT 'epoch',
    bench_reason       text
) WITH (fillfactor = 50);

CREATE TABLE muster.intents (
    hash      bytea PRIMARY KEY,
    canonical bytea NOT NULL
);

-- A UUIDv7 with microseconds, on the database's clock, so that ids sort in order of submission.
CREATE FUNCTION muster.new_job_id() RETURNS uuid LANGUAGE sql VOLATILE AS $$
    SELECT (lpad(to_hex(micros / 1000), 12, '0') || '7' || lpad(to_hex(micros % 1000 * 4), 3, '0')
            || right(replace(gen_random_uuid()::text, '-', ''), 16))::uuid
    FROM (SELECT (extract(epoch FROM clock_timestamp()) * 1e6)::bigint AS micros) AS clock
$$;

CREATE TABLE muster.jobs (
    id                 uuid PRIMARY KEY DEFAULT muster.new_job_id(),
    owner_id           uuid NOT NULL REFERENCES muster.owners,
    idempotency_key    text,
    request_hash       bytea NOT NULL,
    status             text NOT NULL DEFAULT 'pending'
                       CHECK (status IN ('pending', 'running', 'completed', 'failed', 'cancelled')),
    failure            jsonb,
    created_at         timestamptz NOT NULL DEFAULT now(),
    started_at         timestamptz,
    finished_at        timestamptz,
    pruned_at          timestamptz,
    -- A job from SQL has only its job file, until a sentinel reads it and fills in the rest.
    unread_file        text,
    name               text,
    priority           integer NOT NULL DEFAULT 0,
    chunk_iterations   bigint,
    intent_hash        bytea REFERENCES muster.intents,
    engine_version     text,
    restarted_from     text, -- the retired engine version that it first ran under
    needs_trust        boolean NOT NULL DEFAULT false,
    is_repeatable      boolean NOT NULL DEFAULT true,
    may_fail           boolean NOT NULL DEFAULT false,
    may_stop_early     boolean NOT NULL DEFAULT false,
    probe_iterations   bigint NOT NULL DEFAULT 1,
    chunk_variants_max integer NOT NULL DEFAULT 1,
    iterations_max     bigint NOT NULL DEFAULT 0,
    -- Where it stands. Iterations are counted over all variants and rounds.
    round              integer NOT NULL DEFAULT 0,
    iterations_planned bigint NOT NULL DEFAULT 0,
    iterations_carved  bigint NOT NULL DEFAULT 0,
    iterations_done    bigint NOT NULL DEFAULT 0,
    chunks_carved      bigint NOT NULL DEFAULT 0,
    chunks_done        bigint NOT NULL DEFAULT 0,
    has_work           boolean NOT NULL DEFAULT false, -- uncarved iterations, or chunks that nobody holds
    carved_at          timestamptz,
    CHECK (iterations_done <= iterations_carved AND iterations_carved <= iterations_planned),
    UNIQUE (owner_id, idempotency_key)
) WITH (fillfactor = 70);
CREATE INDEX jobs_by_owner ON muster.jobs (owner_id, id);
CREATE INDEX jobs_with_work ON muster.jobs (owner_id, engine_version, priority DESC, id) WHERE has_work;
CREATE INDEX jobs_unfinished ON muster.jobs (engine_version, has_work) WHERE finished_at IS NULL;
CREATE INDEX jobs_to_prune ON muster.jobs (finished_at) WHERE finished_at IS NOT NULL AND pruned_at IS NULL;

CREATE TABLE muster.rounds (
    job_id          uuid NOT NULL REFERENCES muster.jobs ON DELETE CASCADE,
    number          integer NOT NULL,
    variants        integer[] NOT NULL,
    start_iteration bigint NOT NULL,
    end_iteration   bigint NOT NULL,
    -- The round's reports up to this sequence, merged. They can always be merged again.
    folded_through  bigint NOT NULL,
    totals          bytea,
    PRIMARY KEY (job_id, number)
);

CREATE TABLE muster.results (
    job_id uuid PRIMARY KEY REFERENCES muster.jobs ON DELETE CASCADE,
    result json NOT NULL
);

-- The tables below take thousands of rows a second, so they go without foreign keys. Whoever writes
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
    expires_at      timestamptz NOT NULL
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
    accepted_at     timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (job_id, chunk), -- a chunk counts once
    UNIQUE (job_id, sequence)
) WITH (autovacuum_vacuum_scale_factor = 0.05);
ALTER TABLE muster.reports ALTER report SET STORAGE EXTERNAL; -- reports hardly compress

-- Signed reports that differ from the accepted one: the first for each claim.
CREATE TABLE muster.evidence (
    job_id       uuid NOT NULL,
    claim_id     uuid NOT NULL,
    chunk        bigint NOT NULL,
    node_id      bytea NOT NULL,
    outcome      text NOT NULL CHECK (outcome IN ('conflict', 'stale')),
    report       bytea NOT NULL,
    signature_id uuid NOT NULL,
    received_at  timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (job_id, claim_id)
);

-- What each node did for a job. It outlives the job's reports.
CREATE TABLE muster.contributions (
    job_id            uuid NOT NULL,
    node_id           bytea NOT NULL,
    chunks            bigint NOT NULL,
    iterations        bigint NOT NULL,
    busy_secs         double precision NOT NULL,
    -- Sums that fade with each batch: the node's current pace on this job.
    recent_iterations double precision NOT NULL,
    recent_secs       double precision NOT NULL,
    PRIMARY KEY (job_id, node_id)
) WITH (fillfactor = 70);

CREATE FUNCTION muster.announce_job() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    PERFORM pg_notify('pending_job', NEW.id::text);
    RETURN NULL;
END
$$;
CREATE TRIGGER announce_job AFTER INSERT ON muster.jobs FOR EACH ROW EXECUTE FUNCTION muster.announce_job();

-- Submits a job file, TOML or JSON, inside the caller's transaction. A bad file fails that job.
CREATE FUNCTION muster.submit_job(job_file text, owner text DEFAULT 'admin', idempotency_key text DEFAULT NULL)
RETURNS uuid LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    known_owner uuid := (SELECT id FROM muster.owners WHERE name = owner);
    file_hash bytea := sha256(convert_to(job_file, 'UTF8'));
    job uuid;
BEGIN
    IF known_owner IS NULL THEN
        RAISE 'muster.submit_job: there is no owner named %', quote_nullable(owner);
    ELSIF job_file IS NULL OR octet_length(job_file) > 4 * 1024 * 1024 THEN
        RAISE 'muster.submit_job: the job file must be there, and may hold 4 MiB at most';
    ELSIF octet_length(idempotency_key) NOT BETWEEN 1 AND 255 THEN
        RAISE 'muster.submit_job: an idempotency key has 1 to 255 bytes';
    END IF;
    INSERT INTO muster.jobs (owner_id, idempotency_key, request_hash, unread_file)
    VALUES (known_owner, submit_job.idempotency_key, file_hash, job_file)
    ON CONFLICT ON CONSTRAINT jobs_owner_id_idempotency_key_key DO NOTHING
    RETURNING id INTO job;
    IF job IS NULL THEN
        SELECT id INTO job FROM muster.jobs
        WHERE owner_id = known_owner AND jobs.idempotency_key = submit_job.idempotency_key
          AND request_hash = file_hash;
    END IF;
    IF job IS NULL THEN
        RAISE 'muster.submit_job: this idempotency key was used for another job file';
    END IF;
    RETURN job;
END
$$;

CREATE FUNCTION muster.submit_job(job_file json, owner text DEFAULT 'admin', idempotency_key text DEFAULT NULL)
RETURNS uuid LANGUAGE sql AS $$ SELECT muster.submit_job(job_file::text, owner, idempotency_key) $$;

CREATE FUNCTION muster.submit_job(job_file jsonb, owner text DEFAULT 'admin', idempotency_key text DEFAULT NULL)
RETURNS uuid LANGUAGE sql AS $$ SELECT muster.submit_job(job_file::text, owner, idempotency_key) $$;

-- It can submit as any owner, so other roles need an explicit grant.
REVOKE EXECUTE ON FUNCTION muster.submit_job(text, text, text) FROM PUBLIC;
