LOCK muster.nodes;

ALTER TABLE muster.nodes
    -- From its last heartbeat: how long it may wait with the next, and the logics with which it would host worlds.
    ADD heartbeat_secs double precision NOT NULL DEFAULT 0,
    ADD logics         text[],
    -- Until then it is asked to keep its link for worlds open.
    ADD summoned_until timestamptz NOT NULL DEFAULT 'epoch';
