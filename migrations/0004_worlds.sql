-- Whatever changes a world's logs or bodies locks its row here first.
CREATE TABLE muster.worlds (
    id              uuid PRIMARY KEY DEFAULT muster.new_id(),
    owner_id        uuid NOT NULL REFERENCES muster.owners,
    name            text,
    plan            text NOT NULL, -- JSON
    is_paused       boolean NOT NULL DEFAULT false,
    failure         text, -- why a node paused it
    last_id         bigint NOT NULL DEFAULT 0, -- of the bodies and joints that commands made
    body_count      bigint NOT NULL DEFAULT 0,
    idempotency_key text,
    request_hash    bytea NOT NULL,
    created_at      timestamptz NOT NULL DEFAULT now(),
    UNIQUE (owner_id, idempotency_key)
) WITH (fillfactor = 50);
CREATE INDEX worlds_not_paused ON muster.worlds (id) WHERE NOT is_paused;

-- A sector is its checkpoint, and the entries of its log after `saved`, up to `logged`.
CREATE TABLE muster.sectors (
    world_id      uuid REFERENCES muster.worlds ON DELETE CASCADE,
    sector        integer,
    logged        bigint NOT NULL DEFAULT 0,
    saved         bigint NOT NULL DEFAULT 0,
    backlog_bytes bigint NOT NULL DEFAULT 0,
    PRIMARY KEY (world_id, sector)
) WITH (fillfactor = 50);

-- Apart from `sectors`, so that a renewal never waits for a command.
CREATE TABLE muster.sector_leases (
    world_id   uuid REFERENCES muster.worlds ON DELETE CASCADE,
    sector     integer,
    epoch      bigint NOT NULL DEFAULT 0,
    node_id    bytea REFERENCES muster.nodes,
    expires_at timestamptz NOT NULL DEFAULT 'epoch',
    tick       bigint NOT NULL DEFAULT 0,
    pace       text, -- JSON
    PRIMARY KEY (world_id, sector)
) WITH (fillfactor = 50);
CREATE INDEX sector_leases_by_node ON muster.sector_leases (node_id);

CREATE TABLE muster.sector_log (
    world_id  uuid REFERENCES muster.worlds ON DELETE CASCADE,
    sector    integer,
    position  bigint,
    steers    bigint, -- the body, if the entry follows it through a hand-off
    entry     text NOT NULL, -- JSON
    logged_at timestamptz NOT NULL DEFAULT clock_timestamp(),
    PRIMARY KEY (world_id, sector, position)
);

CREATE TABLE muster.checkpoints (
    world_id   uuid REFERENCES muster.worlds ON DELETE CASCADE,
    sector     integer,
    applied    bigint NOT NULL,
    tick       bigint NOT NULL,
    portable   bytea NOT NULL,
    snapshot   bytea,
    is_trusted boolean NOT NULL, -- a trusted node wrote it
    PRIMARY KEY (world_id, sector)
);
-- They come compressed.
ALTER TABLE muster.checkpoints ALTER portable SET STORAGE EXTERNAL, ALTER snapshot SET STORAGE EXTERNAL;

-- The one owner of each body.
CREATE TABLE muster.world_bodies (
    world_id uuid REFERENCES muster.worlds ON DELETE CASCADE,
    id       bigint,
    sector   integer NOT NULL,
    kind     text NOT NULL CHECK (kind IN ('dynamic', 'kinematic', 'fixed')),
    settled  bigint NOT NULL, -- where in that sector's log it arrived, or was last joined
    PRIMARY KEY (world_id, id)
);

CREATE TABLE muster.world_joints (
    world_id uuid,
    id       bigint,
    sector   integer NOT NULL,
    body_id  bigint NOT NULL,
    to_id    bigint,
    PRIMARY KEY (world_id, id),
    FOREIGN KEY (world_id, body_id) REFERENCES muster.world_bodies ON DELETE CASCADE,
    FOREIGN KEY (world_id, to_id) REFERENCES muster.world_bodies ON DELETE CASCADE
);
CREATE INDEX world_joints_by_body ON muster.world_joints (world_id, body_id);
CREATE INDEX world_joints_by_other_body ON muster.world_joints (world_id, to_id);

CREATE TABLE muster.world_templates (
    world_id uuid REFERENCES muster.worlds ON DELETE CASCADE,
    name     text,
    body     text NOT NULL, -- JSON
    PRIMARY KEY (world_id, name)
);

-- Commands that came with an idempotency key.
CREATE TABLE muster.world_keys (
    world_id     uuid REFERENCES muster.worlds ON DELETE CASCADE,
    key          text,
    request_hash bytea NOT NULL,
    answer       text NOT NULL, -- JSON
    created_at   timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (world_id, key)
);
CREATE INDEX world_keys_by_age ON muster.world_keys (created_at);
