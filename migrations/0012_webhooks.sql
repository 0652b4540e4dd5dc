LOCK muster.owners, muster.jobs;

-- Where admins let webhooks go.
CREATE TABLE muster.webhook_addresses (
    url text PRIMARY KEY
);

CREATE TABLE muster.webhooks (
    id         uuid PRIMARY KEY DEFAULT muster.new_id(),
    owner_id   uuid NOT NULL REFERENCES muster.owners,
    url        text NOT NULL,
    key        bytea NOT NULL, -- it signs, so it cannot be kept as a hash
    created_at timestamptz NOT NULL DEFAULT now(),
    trouble    text -- with the last call
);
CREATE INDEX webhooks_by_owner ON muster.webhooks (owner_id);

-- A call goes once it has got through, or has been given up.
CREATE TABLE muster.webhook_calls (
    id         uuid PRIMARY KEY DEFAULT muster.new_id(),
    webhook_id uuid NOT NULL REFERENCES muster.webhooks ON DELETE CASCADE,
    body       text NOT NULL,
    attempts   integer NOT NULL DEFAULT 0,
    created_at timestamptz NOT NULL DEFAULT now(),
    due_at     timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX webhook_calls_due ON muster.webhook_calls (webhook_id, due_at);

-- In the transaction that ends the job, so that no ending goes untold.
CREATE FUNCTION muster.queue_calls() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO muster.webhook_calls (webhook_id, body)
    SELECT webhooks.id, json_build_object(
        'type', 'job.' || NEW.status,
        'timestamp', to_char(NEW.finished_at AT TIME ZONE 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS.US"Z"'),
        'data', json_build_object('id', NEW.id, 'name', NEW.name, 'owner', owners.name, 'status', NEW.status,
                                  'revision', NEW.revision, 'failure', NEW.failure ->> 'message'))
    FROM muster.webhooks JOIN muster.owners ON owners.id = owner_id
    WHERE owner_id = NEW.owner_id AND revoked_at IS NULL FOR KEY SHARE OF webhooks;
    RETURN NULL;
END
$$;
CREATE TRIGGER queue_calls AFTER UPDATE OF finished_at ON muster.jobs
FOR EACH ROW WHEN (OLD.finished_at IS NULL AND NEW.finished_at IS NOT NULL) EXECUTE FUNCTION muster.queue_calls();
