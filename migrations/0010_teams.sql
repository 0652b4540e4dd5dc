-- All before any work is done, as in the migrations before.
LOCK muster.owners, muster.jobs, muster.claims, muster.nodes;

CREATE TABLE muster.teams (
    id   uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    name text NOT NULL
);
CREATE UNIQUE INDEX teams_by_name ON muster.teams (lower(name COLLATE "C"));

CREATE TABLE muster.members (
    team_id  uuid REFERENCES muster.teams ON DELETE CASCADE,
    owner_id uuid REFERENCES muster.owners,
    PRIMARY KEY (team_id, owner_id)
);
CREATE INDEX members_by_owner ON muster.members (owner_id);

-- Two who share several teams have a row for each.
CREATE VIEW muster.teammates AS
SELECT ours.owner_id, theirs.owner_id AS mate_id FROM muster.members AS ours JOIN muster.members AS theirs USING (team_id);

-- A node's owner lets a user or a team run jobs on it, commands included.
CREATE TABLE muster.grants (
    node_id bytea NOT NULL REFERENCES muster.nodes ON DELETE CASCADE,
    user_id uuid REFERENCES muster.owners,
    team_id uuid REFERENCES muster.teams ON DELETE CASCADE,
    CHECK (num_nonnulls(user_id, team_id) = 1)
);
CREATE UNIQUE INDEX grants_once ON muster.grants (node_id, coalesce(user_id, team_id));

-- A node reads the jobs that it runs, so a grant holds only for those whose jobs the node's owner may see.
CREATE VIEW muster.grantees AS
SELECT node_id, coalesce(user_id, members.owner_id) AS owner_id
FROM muster.grants LEFT JOIN muster.members USING (team_id)
WHERE coalesce(user_id, members.owner_id) IS NOT NULL AND (
    SELECT is_admin OR EXISTS (
        SELECT FROM muster.teammates WHERE teammates.owner_id = host.id AND mate_id = coalesce(user_id, members.owner_id))
    FROM muster.owners AS host WHERE host.id = (SELECT owner_id FROM muster.nodes WHERE id = node_id));

-- The CPU time of each owner's jobs, by calendar month in UTC. It outlives the jobs.
CREATE TABLE muster.usage (
    owner_id uuid REFERENCES muster.owners,
    month    date,
    cpu_secs double precision NOT NULL,
    PRIMARY KEY (owner_id, month)
);
CREATE FUNCTION muster.month_of(moment timestamptz) RETURNS date LANGUAGE sql IMMUTABLE AS $$
    SELECT date_trunc('month', moment AT TIME ZONE 'UTC')::date
$$;
INSERT INTO muster.usage
SELECT owner_id, muster.month_of(created_at), sum(busy_secs)
FROM muster.contributions JOIN muster.jobs ON id = job_id WHERE NOT is_strangers GROUP BY 1, 2;

-- On its way there. Settlements add rows here, since they would take turns at an owner's one row.
CREATE TABLE muster.new_usage (
    owner_id uuid NOT NULL,
    cpu_secs double precision NOT NULL
);

CREATE TABLE muster.caps (
    owner_id uuid PRIMARY KEY REFERENCES muster.owners,
    cpu_secs double precision NOT NULL -- in a month
);

-- Those whose jobs get no more chunks this month.
CREATE VIEW muster.capped AS
SELECT owner_id FROM muster.caps
WHERE cpu_secs <= coalesce((SELECT cpu_secs FROM muster.usage WHERE owner_id = caps.owner_id AND month = muster.month_of(now())), 0);
