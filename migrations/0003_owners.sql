ALTER TABLE muster.nodes ADD revoked_at timestamptz;
CREATE INDEX nodes_by_owner ON muster.nodes (owner_id);
CREATE INDEX jobs_unfinished_by_owner ON muster.jobs (owner_id) WHERE finished_at IS NULL;
CREATE INDEX uploads_by_owner ON muster.uploads (owner_id);

-- Revoked users, tokens and nodes keep their rows, so that none of them can be made again.
ALTER TABLE muster.owners ADD revoked_at timestamptz;
CREATE UNIQUE INDEX owners_by_name ON muster.owners (lower(name COLLATE "C"));

ALTER TABLE muster.tokens
    ADD id            uuid NOT NULL UNIQUE DEFAULT muster.new_job_id(), -- public, and in order of creation
    ADD label         text,
    ADD is_single_use boolean NOT NULL DEFAULT false,
    ADD used_by       bytea REFERENCES muster.nodes, -- the node that spent a single-use token
    ADD expires_at    timestamptz,
    ADD revoked_at    timestamptz;
CREATE INDEX tokens_by_owner ON muster.tokens (owner_id, id);

CREATE FUNCTION muster.token_status(token muster.tokens) RETURNS text LANGUAGE sql STABLE AS $$
    SELECT CASE WHEN token.revoked_at IS NOT NULL THEN 'revoked'
                WHEN token.used_by IS NOT NULL THEN 'used'
                WHEN token.expires_at <= now() THEN 'expired'
                ELSE 'active' END
$$;

-- The event streams that count against a quota. The sentinel that holds one renews its row.
CREATE UNLOGGED TABLE muster.streams (
    id         uuid PRIMARY KEY,
    holder     bytea NOT NULL, -- an owner's or a node's id
    expires_at timestamptz NOT NULL
);
CREATE INDEX streams_by_holder ON muster.streams (holder);

-- What `submit_job` must know of the flags of the sentinel that started last.
CREATE TABLE muster.quotas (
    is_only_row     boolean PRIMARY KEY DEFAULT true CHECK (is_only_row),
    unfinished_jobs bigint NOT NULL
);

-- Taken before anything is added for an owner, and before any other lock. It holds off their revocation,
-- and makes additions that count against a quota take turns. False if they are revoked.
CREATE FUNCTION muster.lock_owner(owner uuid) RETURNS boolean LANGUAGE plpgsql AS $$
BEGIN
    PERFORM FROM muster.owners WHERE id = owner AND is_admin AND revoked_at IS NULL FOR SHARE;
    IF NOT FOUND THEN
        -- A write, so that a caller whose snapshot is too old to count by fails to serialize.
        UPDATE muster.owners SET revoked_at = NULL WHERE id = owner AND revoked_at IS NULL;
    END IF;
    RETURN FOUND;
END
$$;

CREATE OR REPLACE FUNCTION muster.submit_job(job_file text, owner text DEFAULT 'admin', idempotency_key text DEFAULT NULL)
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
