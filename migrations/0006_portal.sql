-- Links that sign a browser in, once.
CREATE TABLE muster.sign_ins (
    hash       bytea PRIMARY KEY,
    owner_id   uuid NOT NULL REFERENCES muster.owners,
    token_id   uuid UNIQUE REFERENCES muster.tokens (id), -- it was made with this, and ends with it
    expires_at timestamptz NOT NULL
);

-- A job's one read-only link.
CREATE TABLE muster.shares (
    job_id     uuid PRIMARY KEY REFERENCES muster.jobs,
    hash       bytea NOT NULL,
    created_at timestamptz NOT NULL DEFAULT now()
);

CREATE INDEX contributions_by_node ON muster.contributions (node_id, job_id);
