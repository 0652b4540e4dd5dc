-- Lock order: jobs (by id), then their claims, then nodes. Heartbeats start at the node, and so
-- never wait for a claim.

-- The files of users' models, each stored once under its SHA-256.
CREATE TABLE muster.artifacts (
    hash     bytea PRIMARY KEY,
    contents bytea NOT NULL
);

-- Knowing a hash gives no right to the file: each owner has to upload it for themselves.
CREATE TABLE muster.uploads (
    hash        bytea NOT NULL REFERENCES muster.artifacts ON DELETE CASCADE,
    owner_id    uuid NOT NULL REFERENCES muster.owners,
    uploaded_at timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (hash, owner_id)
);
CREATE INDEX uploads_by_owner ON muster.uploads (owner_id);

CREATE TABLE muster.intents (
    hash      bytea PRIMARY KEY,
    canonical bytea NOT NULL
);

CREATE TABLE muster.jobs (
    id                 uuid PRIMARY KEY DEFAULT muster.new_id(),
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
    allows_strangers   boolean NOT NULL DEFAULT false,
    audit_share        double precision NOT NULL DEFAULT 0,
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
    audits_open        bigint NOT NULL DEFAULT 0,
    revision           integer NOT NULL DEFAULT 1,
    generation         integer NOT NULL DEFAULT 0, -- counts withdrawals, each of which voids what was merged
    has_work           boolean NOT NULL DEFAULT false, -- uncarved iterations, or chunks that nobody holds
    carved_at          timestamptz,
    CHECK (iterations_done <= iterations_carved AND iterations_carved <= iterations_planned),
    UNIQUE (owner_id, idempotency_key)
) WITH (fillfactor = 70);
CREATE INDEX jobs_by_owner ON muster.jobs (owner_id, id);
CREATE INDEX jobs_with_work ON muster.jobs (owner_id, engine_version, allows_strangers, priority DESC, id)
    WHERE has_work;
CREATE INDEX jobs_unfinished ON muster.jobs (engine_version, has_work) WHERE finished_at IS NULL;
CREATE INDEX jobs_unfinished_by_owner ON muster.jobs (owner_id) WHERE finished_at IS NULL;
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
    generation      integer NOT NULL DEFAULT 0,
    PRIMARY KEY (job_id, number)
);

CREATE TABLE muster.results (
    job_id   uuid REFERENCES muster.jobs ON DELETE CASCADE,
    revision integer NOT NULL DEFAULT 1,
    result   json NOT NULL,
    PRIMARY KEY (job_id, revision)
);

-- A job's one read-only link.
CREATE TABLE muster.shares (
    job_id     uuid PRIMARY KEY REFERENCES muster.jobs,
    hash       bytea NOT NULL,
    created_at timestamptz NOT NULL DEFAULT now()
);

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
    known muster.owners;
    file_hash bytea := sha256(convert_to(job_file, 'UTF8'));
    jobs_max bigint := (SELECT unfinished_jobs FROM muster.quotas);
    job uuid;
BEGIN
    SELECT * INTO known FROM muster.owners WHERE lower(name COLLATE "C") = lower(owner COLLATE "C");
    IF NOT FOUND THEN
        RAISE 'muster.submit_job: there is no owner named %', quote_nullable(owner);
    ELSIF job_file IS NULL OR octet_length(job_file) > 4 * 1024 * 1024 THEN
        RAISE 'muster.submit_job: the job file must be there, and may hold 4 MiB at most';
    ELSIF octet_length(idempotency_key) NOT BETWEEN 1 AND 255 THEN
        RAISE 'muster.submit_job: an idempotency key has 1 to 255 bytes';
    ELSIF NOT muster.lock_owner(known.id) THEN
        RAISE insufficient_privilege USING MESSAGE = format('muster.submit_job: the owner %L is revoked', known.name);
    END IF;
    INSERT INTO muster.jobs (owner_id, idempotency_key, request_hash, unread_file)
    VALUES (known.id, submit_job.idempotency_key, file_hash, job_file)
    ON CONFLICT ON CONSTRAINT jobs_owner_id_idempotency_key_key DO NOTHING
    RETURNING id INTO job;
    IF job IS NULL THEN
        SELECT id INTO job FROM muster.jobs
        WHERE owner_id = known.id AND jobs.idempotency_key = submit_job.idempotency_key
          AND request_hash = file_hash;
    ELSIF NOT known.is_admin THEN
        IF (SELECT count(*) FROM muster.jobs WHERE owner_id = known.id AND finished_at IS NULL) > jobs_max THEN
            RAISE configuration_limit_exceeded USING MESSAGE = format(
                'muster.submit_job: a user may have %s unfinished jobs; wait for one, or cancel one', jobs_max);
        END IF;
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
