ALTER TABLE muster.nodes ADD revoked_at timestamptz;
