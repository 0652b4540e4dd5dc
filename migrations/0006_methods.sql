-- All before any work is done, so that a deadlock with a running sentinel is unlikely, and cheap to try again.
LOCK muster.jobs, muster.claims, muster.nodes;

-- A job's method is the version of its planner, and its features are what it needs of a node. The defaults
-- describe the jobs and nodes of release 0.1.
ALTER TABLE muster.jobs
    ADD method       integer NOT NULL DEFAULT 1,
    ADD features     text[] NOT NULL DEFAULT '{}', -- sorted
    ADD metric_order text[] NOT NULL DEFAULT '{}'; -- as in its job file, which the intent does not keep

-- A sentinel of 0.1 that still runs knows nothing of methods, and would plan any job by its own. It names this
-- column whenever it reads a job, so from here on it reads none, and answers 503 until it is replaced.
ALTER TABLE muster.jobs RENAME probe_iterations TO first_chunk_iterations;

-- It now says in words what was retired: an engine version or a method.
UPDATE muster.jobs SET restarted_from = 'engine version ' || restarted_from WHERE restarted_from IS NOT NULL;

DROP INDEX muster.jobs_with_work, muster.jobs_unfinished;
CREATE INDEX jobs_with_work
    ON muster.jobs (owner_id, engine_version, method, features, allows_strangers, priority DESC, id) WHERE has_work;
CREATE INDEX jobs_unfinished ON muster.jobs (method, engine_version, has_work) WHERE finished_at IS NULL;

-- Apart from `results`, where callers of SQL expect no row for a job that failed.
CREATE TABLE muster.failed_figures (
    job_id  uuid PRIMARY KEY REFERENCES muster.jobs ON DELETE CASCADE,
    figures json NOT NULL
);

ALTER TABLE muster.nodes ADD features text[] NOT NULL DEFAULT '{}'; -- from its last heartbeat

-- The claim that stands for a queued chunk has no node.
ALTER TABLE muster.claims ALTER node_id DROP NOT NULL;
UPDATE muster.claims SET node_id = NULL WHERE node_id = decode(repeat('00', 32), 'hex');
