-- Whoever changes what is rented locks this row first.
CREATE TABLE muster.burst (
    is_only_row  boolean PRIMARY KEY DEFAULT true CHECK (is_only_row),
    next_turn_at timestamptz NOT NULL DEFAULT 'epoch', -- one sentinel at a time talks to the provider
    rents_from   timestamptz NOT NULL DEFAULT 'epoch', -- nothing is ordered before this
    trouble      text
);
INSERT INTO muster.burst DEFAULT VALUES;

-- A row is written before its order is sent, since the provider knows no idempotency key.
CREATE TABLE muster.servers (
    hostname       text PRIMARY KEY,
    hourly_cents   bigint NOT NULL,
    ordered_at     timestamptz NOT NULL DEFAULT now(),
    provider_id    text,
    user_data_id   text,
    tailnet_key_id text,
    join_token_id  uuid REFERENCES muster.tokens (id),
    busy_at        timestamptz,
    ended_at       timestamptz,
    end_reason     text,
    is_cleared     boolean NOT NULL DEFAULT false -- its secrets and its node are gone too
);
