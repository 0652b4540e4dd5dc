-- All before any work is done, as in the migration before.
LOCK muster.jobs, muster.claims, muster.nodes;

-- A chunk that nodes keep being lost with runs in a process of its own.
ALTER TABLE muster.claims
    ADD is_isolated     boolean NOT NULL DEFAULT false,
    ADD lost_after_secs double precision;

-- A node's probation for one owner's jobs, once that owner's own nodes have audited it. `nodes.audits_passed`
-- counts the audits of trusted nodes, and holds for every owner without a row here.
CREATE TABLE muster.probations (
    node_id       bytea REFERENCES muster.nodes ON DELETE CASCADE,
    owner_id      uuid REFERENCES muster.owners,
    audits_passed bigint NOT NULL,
    PRIMARY KEY (node_id, owner_id)
);

-- The uploads that each job needs, which therefore cannot be deleted.
CREATE TABLE muster.job_files (
    job_id   uuid REFERENCES muster.jobs ON DELETE CASCADE,
    hash     bytea,
    owner_id uuid NOT NULL,
    PRIMARY KEY (job_id, hash),
    FOREIGN KEY (hash, owner_id) REFERENCES muster.uploads
);
CREATE INDEX job_files_by_upload ON muster.job_files (hash, owner_id);
CREATE INDEX jobs_by_intent ON muster.jobs (intent_hash);

-- Postgres reads no JSON that has an escaped zero in it, and an intent may.
INSERT INTO muster.job_files
SELECT DISTINCT jobs.id, uploads.hash, uploads.owner_id
FROM muster.intents
CROSS JOIN json_each_text(replace(convert_from(canonical, 'UTF8'), '\u0000', '\u0020')::json -> 'artifacts') AS file
JOIN muster.jobs ON intent_hash = intents.hash
JOIN muster.uploads ON uploads.hash = decode(file.value, 'hex') AND uploads.owner_id = jobs.owner_id;

-- Uploads that no job needs go after a while, which starts now.
UPDATE muster.uploads SET uploaded_at = now();

-- A large value arrives here in parts, and is taken out whole in the same transaction.
CREATE UNLOGGED TABLE muster.parts (
    id       uuid,
    number   integer,
    contents bytea NOT NULL,
    PRIMARY KEY (id, number)
);
ALTER TABLE muster.parts ALTER contents SET STORAGE EXTERNAL;

CREATE FUNCTION muster.join_parts(wanted uuid, last_part bytea) RETURNS bytea LANGUAGE plpgsql AS $$
DECLARE
    earlier bytea;
BEGIN
    IF wanted IS NULL THEN
        RETURN last_part;
    END IF;
    WITH taken AS (DELETE FROM muster.parts WHERE id = wanted RETURNING number, contents)
    SELECT string_agg(contents, '' ORDER BY number) INTO earlier FROM taken;
    RETURN earlier || last_part;
END
$$;

-- The way back. Even an empty value has one part.
CREATE FUNCTION muster.split(stored bytea) RETURNS SETOF bytea LANGUAGE plpgsql IMMUTABLE STRICT ROWS 1 AS $$
DECLARE
    whole bytea := stored || ''::bytea; -- decompressed once, and not for each part
BEGIN
    FOR start IN 1..greatest(octet_length(whole), 1) BY 262144 LOOP
        RETURN NEXT substring(whole FROM start FOR 262144);
    END LOOP;
END
$$;
