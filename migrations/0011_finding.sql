LOCK muster.jobs;

-- What a job's author wrote, as JSON. Jobs of release 0.1 have none.
CREATE TABLE muster.sources (
    job_id uuid PRIMARY KEY REFERENCES muster.jobs ON DELETE CASCADE,
    source bytea NOT NULL
);

-- Unfinished jobs have their indexes, and completed ones are the rule.
CREATE INDEX jobs_cut_short ON muster.jobs (status, id) WHERE status IN ('failed', 'cancelled');
CREATE INDEX jobs_cut_short_by_owner ON muster.jobs (owner_id, status, id) WHERE status IN ('failed', 'cancelled');

-- The parts of a text that have from `shortest` to three characters. pg_trgm is not on every server.
CREATE FUNCTION muster.grams(whole text, shortest integer) RETURNS text[] LANGUAGE sql IMMUTABLE STRICT COST 1000 AS $$
    SELECT ARRAY(SELECT DISTINCT substr(whole, start, size) COLLATE "C"
                 FROM generate_series(shortest, 3) AS size, generate_series(1, length(whole) - size + 1) AS start)
$$;

-- With ASCII in lower case. Apart from `jobs`, each of whose many updates would otherwise write to the index.
CREATE TABLE muster.job_names (
    job_id uuid PRIMARY KEY REFERENCES muster.jobs ON DELETE CASCADE,
    folded text NOT NULL,
    grams  text[] COLLATE "C" NOT NULL GENERATED ALWAYS AS (muster.grams(folded, 1)) STORED
);
INSERT INTO muster.job_names SELECT id, lower(name COLLATE "C") FROM muster.jobs WHERE name IS NOT NULL;
-- Every search reads all that is pending.
CREATE INDEX job_names_by_gram ON muster.job_names USING gin (grams) WITH (gin_pending_list_limit = 128);

CREATE FUNCTION muster.index_name() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO muster.job_names VALUES (NEW.id, lower(NEW.name COLLATE "C"))
    ON CONFLICT (job_id) DO UPDATE SET folded = excluded.folded;
    RETURN NULL;
END
$$;
CREATE TRIGGER index_name AFTER INSERT OR UPDATE OF name ON muster.jobs
FOR EACH ROW WHEN (NEW.name IS NOT NULL) EXECUTE FUNCTION muster.index_name();
