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
