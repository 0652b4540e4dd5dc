CREATE TABLE muster.deployment (
    is_only_row boolean PRIMARY KEY DEFAULT true CHECK (is_only_row),
    id          uuid NOT NULL DEFAULT gen_random_uuid(),
    -- A gap since the last reclaim sweep means that no sentinel could hear heartbeats either.
    swept_at    timestamptz
);
INSERT INTO muster.deployment DEFAULT VALUES;

-- A UUIDv7 with microseconds, on the database's clock, so that ids sort in order of creation.
CREATE FUNCTION muster.new_id() RETURNS uuid LANGUAGE plpgsql AS $$
DECLARE
    micros bigint := extract(epoch FROM clock_timestamp()) * 1e6;
BEGIN
    RETURN lpad(to_hex(micros / 1000), 12, '0') || '7' || lpad(to_hex(micros % 1000 * 4), 3, '0')
           || right(replace(gen_random_uuid()::text, '-', ''), 16);
END
$$;

-- Revoked users, tokens and nodes keep their rows, so that none of them can be made again.
CREATE TABLE muster.owners (
    id         uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    name       text NOT NULL,
    is_admin   boolean NOT NULL DEFAULT false,
    created_at timestamptz NOT NULL DEFAULT now(),
    revoked_at timestamptz
);
CREATE UNIQUE INDEX owners_by_name ON muster.owners (lower(name COLLATE "C"));
INSERT INTO muster.owners (name, is_admin) VALUES ('admin', true);

CREATE TABLE muster.nodes (
    id                 bytea PRIMARY KEY, -- its Ed25519 public key
    owner_id           uuid NOT NULL REFERENCES muster.owners,
    name               text NOT NULL,
    enrolled_at        timestamptz NOT NULL DEFAULT now(),
    revoked_at         timestamptz,
    -- From its last heartbeat:
    heartbeat_sequence bigint NOT NULL DEFAULT 0,
    slots              integer NOT NULL DEFAULT 0,
    engine_versions    text[] NOT NULL DEFAULT '{}',
    beacon             text,
    shares             boolean NOT NULL DEFAULT false,
    is_audit_only      boolean NOT NULL DEFAULT false,
    is_draining        boolean NOT NULL DEFAULT false,
    paused             text,
    last_seen_at       timestamptz,
    online_until       timestamptz NOT NULL DEFAULT 'epoch',
    expected_until     timestamptz NOT NULL DEFAULT 'epoch', -- it may still return, unless it said goodbye
    -- From its owner and the scheduler:
    should_drain       boolean NOT NULL DEFAULT false,
    strikes            integer NOT NULL DEFAULT 0,
    benched_until      timestamptz NOT NULL DEFAULT 'epoch',
    bench_reason       text,
    audits_passed      bigint NOT NULL DEFAULT 0 -- since it enrolled, or one of its owner's nodes was caught
) WITH (fillfactor = 50);
CREATE INDEX nodes_by_owner ON muster.nodes (owner_id);

CREATE TABLE muster.tokens (
    hash          bytea PRIMARY KEY, -- SHA-256; the secret itself is never stored
    id            uuid NOT NULL UNIQUE DEFAULT muster.new_id(), -- public
    kind          text NOT NULL CHECK (kind IN ('api', 'join')),
    owner_id      uuid NOT NULL REFERENCES muster.owners,
    label         text,
    is_single_use boolean NOT NULL DEFAULT false,
    used_by       bytea REFERENCES muster.nodes, -- the node that spent a single-use token
    created_at    timestamptz NOT NULL DEFAULT now(),
    expires_at    timestamptz,
    revoked_at    timestamptz
);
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

-- Links that sign a browser in, once.
CREATE TABLE muster.sign_ins (
    hash       bytea PRIMARY KEY,
    owner_id   uuid NOT NULL REFERENCES muster.owners,
    token_id   uuid UNIQUE REFERENCES muster.tokens (id), -- it was made with this, and ends with it
    expires_at timestamptz NOT NULL
);
