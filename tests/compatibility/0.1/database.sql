SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;
CREATE SCHEMA muster;
CREATE FUNCTION muster.announce_job() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
    PERFORM pg_notify('pending_job', NEW.id::text);
    RETURN NULL;
END
$$;
CREATE FUNCTION muster.lock_owner(owner uuid) RETURNS boolean
    LANGUAGE plpgsql
    AS $$
BEGIN
    PERFORM FROM muster.owners WHERE id = owner AND is_admin AND revoked_at IS NULL FOR SHARE;
    IF NOT FOUND THEN
        -- A write, so that a caller whose snapshot is too old to count by fails to serialize.
        UPDATE muster.owners SET revoked_at = NULL WHERE id = owner AND revoked_at IS NULL;
    END IF;
    RETURN FOUND;
END
$$;
CREATE FUNCTION muster.new_id() RETURNS uuid
    LANGUAGE plpgsql
    AS $$
DECLARE
    micros bigint := extract(epoch FROM clock_timestamp()) * 1e6;
BEGIN
    RETURN lpad(to_hex(micros / 1000), 12, '0') || '7' || lpad(to_hex(micros % 1000 * 4), 3, '0')
           || right(replace(gen_random_uuid()::text, '-', ''), 16);
END
$$;
CREATE FUNCTION muster.submit_job(job_file json, owner text DEFAULT 'admin'::text, idempotency_key text DEFAULT NULL::text) RETURNS uuid
    LANGUAGE sql
    AS $$ SELECT muster.submit_job(job_file::text, owner, idempotency_key) $$;
CREATE FUNCTION muster.submit_job(job_file jsonb, owner text DEFAULT 'admin'::text, idempotency_key text DEFAULT NULL::text) RETURNS uuid
    LANGUAGE sql
    AS $$ SELECT muster.submit_job(job_file::text, owner, idempotency_key) $$;
CREATE FUNCTION muster.submit_job(job_file text, owner text DEFAULT 'admin'::text, idempotency_key text DEFAULT NULL::text) RETURNS uuid
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
DECLARE
    known muster.owners;
    file_hash bytea := sha256(convert_to(job_file, 'UTF8'));
    jobs_max bigint := (SELECT unfinished_jobs FROM muster.quotas);
    job uuid;
BEGIN
    SELECT * INTO known FROM muster.owners WHERE lower(name COLLATE "C") = lower(owner COLLATE "C");
    IF NOT FOUND THEN
        RAISE 'muster.submit_job: there is no owner named %', quote_nullable(owner);
    ELSIF job_file IS NULL OR octet_length(job_file) > 4 * 1024 * 1024 THEN
        RAISE 'muster.submit_job: the job file must be there, and may hold 4 MiB at most';
    ELSIF octet_length(idempotency_key) NOT BETWEEN 1 AND 255 THEN
        RAISE 'muster.submit_job: an idempotency key has 1 to 255 bytes';
    ELSIF NOT muster.lock_owner(known.id) THEN
        RAISE insufficient_privilege USING MESSAGE = format('muster.submit_job: the owner %L is revoked', known.name);
    END IF;
    INSERT INTO muster.jobs (owner_id, idempotency_key, request_hash, unread_file)
    VALUES (known.id, submit_job.idempotency_key, file_hash, job_file)
    ON CONFLICT ON CONSTRAINT jobs_owner_id_idempotency_key_key DO NOTHING
    RETURNING id INTO job;
    IF job IS NULL THEN
        SELECT id INTO job FROM muster.jobs
        WHERE owner_id = known.id AND jobs.idempotency_key = submit_job.idempotency_key
          AND request_hash = file_hash;
    ELSIF NOT known.is_admin THEN
        IF (SELECT count(*) FROM muster.jobs WHERE owner_id = known.id AND finished_at IS NULL) > jobs_max THEN
            RAISE configuration_limit_exceeded USING MESSAGE = format(
                'muster.submit_job: a user may have %s unfinished jobs; wait for one, or cancel one', jobs_max);
        END IF;
    END IF;
    IF job IS NULL THEN
        RAISE 'muster.submit_job: this idempotency key was used for another job file';
    END IF;
    RETURN job;
END
$$;
SET default_tablespace = '';
SET default_table_access_method = heap;
CREATE TABLE muster.tokens (
    hash bytea NOT NULL,
    id uuid DEFAULT muster.new_id() NOT NULL,
    kind text NOT NULL,
    owner_id uuid NOT NULL,
    label text,
    is_single_use boolean DEFAULT false NOT NULL,
    used_by bytea,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    expires_at timestamp with time zone,
    revoked_at timestamp with time zone,
    CONSTRAINT tokens_kind_check CHECK ((kind = ANY (ARRAY['api'::text, 'join'::text])))
);
CREATE FUNCTION muster.token_status(token muster.tokens) RETURNS text
    LANGUAGE sql STABLE
    AS $$
    SELECT CASE WHEN token.revoked_at IS NOT NULL THEN 'revoked'
                WHEN token.used_by IS NOT NULL THEN 'used'
                WHEN token.expires_at <= now() THEN 'expired'
                ELSE 'active' END
$$;
CREATE TABLE muster.artifacts (
    hash bytea NOT NULL,
    contents bytea NOT NULL
);
CREATE TABLE muster.audits (
    job_id uuid NOT NULL,
    chunk bigint NOT NULL,
    claim_id uuid NOT NULL,
    node_id bytea NOT NULL,
    round integer NOT NULL,
    variants integer[] NOT NULL,
    start_iteration bigint NOT NULL,
    end_iteration bigint NOT NULL,
    report_hash bytea NOT NULL,
    audited_chunk bigint NOT NULL,
    audited_node_id bytea NOT NULL,
    audited_hash bytea NOT NULL,
    accepted_at timestamp with time zone DEFAULT now() NOT NULL
);
CREATE TABLE muster.burst (
    is_only_row boolean DEFAULT true NOT NULL,
    next_turn_at timestamp with time zone DEFAULT '1970-01-01 00:00:00+00'::timestamp with time zone NOT NULL,
    rents_from timestamp with time zone DEFAULT '1970-01-01 00:00:00+00'::timestamp with time zone NOT NULL,
    trouble text,
    CONSTRAINT burst_is_only_row_check CHECK (is_only_row)
);
CREATE TABLE muster.checkpoints (
    world_id uuid NOT NULL,
    sector integer NOT NULL,
    applied bigint NOT NULL,
    tick bigint NOT NULL,
    portable bytea NOT NULL,
    snapshot bytea,
    is_trusted boolean NOT NULL
);
ALTER TABLE ONLY muster.checkpoints ALTER COLUMN portable SET STORAGE EXTERNAL;
ALTER TABLE ONLY muster.checkpoints ALTER COLUMN snapshot SET STORAGE EXTERNAL;
CREATE TABLE muster.claims (
    id uuid NOT NULL,
    job_id uuid NOT NULL,
    node_id bytea NOT NULL,
    chunk bigint NOT NULL,
    round integer NOT NULL,
    variants integer[] NOT NULL,
    start_iteration bigint NOT NULL,
    end_iteration bigint NOT NULL,
    status text NOT NULL,
    is_chunk_open boolean DEFAULT true NOT NULL,
    expected_secs double precision NOT NULL,
    iterations_done bigint,
    failure jsonb,
    created_at timestamp with time zone NOT NULL,
    expires_at timestamp with time zone NOT NULL,
    is_strangers boolean DEFAULT false NOT NULL,
    audited_chunk bigint,
    audited_node_id bytea,
    audited_hash bytea,
    CONSTRAINT claims_status_check CHECK ((status = ANY (ARRAY['live'::text, 'lapsed'::text, 'failed'::text, 'cancelled'::text])))
)
WITH (fillfactor='70', autovacuum_vacuum_scale_factor='0', autovacuum_vacuum_threshold='2000', autovacuum_vacuum_cost_delay='0');
CREATE TABLE muster.contributions (
    job_id uuid NOT NULL,
    node_id bytea NOT NULL,
    chunks bigint NOT NULL,
    iterations bigint NOT NULL,
    busy_secs double precision NOT NULL,
    recent_iterations double precision NOT NULL,
    recent_secs double precision NOT NULL,
    is_strangers boolean DEFAULT false NOT NULL,
    unaudited_iterations bigint DEFAULT 0 NOT NULL,
    audits bigint DEFAULT 0 NOT NULL,
    is_doubted boolean DEFAULT false NOT NULL
)
WITH (fillfactor='70');
CREATE TABLE muster.deployment (
    is_only_row boolean DEFAULT true NOT NULL,
    id uuid DEFAULT gen_random_uuid() NOT NULL,
    swept_at timestamp with time zone,
    CONSTRAINT deployment_is_only_row_check CHECK (is_only_row)
);
CREATE TABLE muster.evidence (
    job_id uuid NOT NULL,
    claim_id uuid NOT NULL,
    chunk bigint NOT NULL,
    node_id bytea NOT NULL,
    outcome text NOT NULL,
    report bytea NOT NULL,
    signature_id uuid NOT NULL,
    received_at timestamp with time zone DEFAULT now() NOT NULL,
    CONSTRAINT evidence_outcome_check CHECK ((outcome = ANY (ARRAY['conflict'::text, 'stale'::text, 'audit'::text, 'refuted'::text])))
);
CREATE TABLE muster.intents (
    hash bytea NOT NULL,
    canonical bytea NOT NULL
);
CREATE TABLE muster.jobs (
    id uuid DEFAULT muster.new_id() NOT NULL,
    owner_id uuid NOT NULL,
    idempotency_key text,
    request_hash bytea NOT NULL,
    status text DEFAULT 'pending'::text NOT NULL,
    failure jsonb,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    started_at timestamp with time zone,
    finished_at timestamp with time zone,
    pruned_at timestamp with time zone,
    unread_file text,
    name text,
    priority integer DEFAULT 0 NOT NULL,
    chunk_iterations bigint,
    allows_strangers boolean DEFAULT false NOT NULL,
    audit_share double precision DEFAULT 0 NOT NULL,
    intent_hash bytea,
    engine_version text,
    restarted_from text,
    needs_trust boolean DEFAULT false NOT NULL,
    is_repeatable boolean DEFAULT true NOT NULL,
    may_fail boolean DEFAULT false NOT NULL,
    may_stop_early boolean DEFAULT false NOT NULL,
    probe_iterations bigint DEFAULT 1 NOT NULL,
    chunk_variants_max integer DEFAULT 1 NOT NULL,
    iterations_max bigint DEFAULT 0 NOT NULL,
    round integer DEFAULT 0 NOT NULL,
    iterations_planned bigint DEFAULT 0 NOT NULL,
    iterations_carved bigint DEFAULT 0 NOT NULL,
    iterations_done bigint DEFAULT 0 NOT NULL,
    chunks_carved bigint DEFAULT 0 NOT NULL,
    chunks_done bigint DEFAULT 0 NOT NULL,
    audits_open bigint DEFAULT 0 NOT NULL,
    revision integer DEFAULT 1 NOT NULL,
    generation integer DEFAULT 0 NOT NULL,
    has_work boolean DEFAULT false NOT NULL,
    carved_at timestamp with time zone,
    CONSTRAINT jobs_check CHECK (((iterations_done <= iterations_carved) AND (iterations_carved <= iterations_planned))),
    CONSTRAINT jobs_status_check CHECK ((status = ANY (ARRAY['pending'::text, 'running'::text, 'completed'::text, 'failed'::text, 'cancelled'::text])))
)
WITH (fillfactor='70');
CREATE TABLE muster.migrations (
    version bigint NOT NULL,
    description text NOT NULL,
    installed_on timestamp with time zone DEFAULT now() NOT NULL,
    success boolean NOT NULL,
    checksum bytea NOT NULL,
    execution_time bigint NOT NULL
);
CREATE TABLE muster.nodes (
    id bytea NOT NULL,
    owner_id uuid NOT NULL,
    name text NOT NULL,
    enrolled_at timestamp with time zone DEFAULT now() NOT NULL,
    revoked_at timestamp with time zone,
    heartbeat_sequence bigint DEFAULT 0 NOT NULL,
    slots integer DEFAULT 0 NOT NULL,
    engine_versions text[] DEFAULT '{}'::text[] NOT NULL,
    beacon text,
    shares boolean DEFAULT false NOT NULL,
    is_audit_only boolean DEFAULT false NOT NULL,
    is_draining boolean DEFAULT false NOT NULL,
    paused text,
    last_seen_at timestamp with time zone,
    online_until timestamp with time zone DEFAULT '1970-01-01 00:00:00+00'::timestamp with time zone NOT NULL,
    expected_until timestamp with time zone DEFAULT '1970-01-01 00:00:00+00'::timestamp with time zone NOT NULL,
    should_drain boolean DEFAULT false NOT NULL,
    strikes integer DEFAULT 0 NOT NULL,
    benched_until timestamp with time zone DEFAULT '1970-01-01 00:00:00+00'::timestamp with time zone NOT NULL,
    bench_reason text,
    audits_passed bigint DEFAULT 0 NOT NULL
)
WITH (fillfactor='50');
CREATE TABLE muster.owners (
    id uuid DEFAULT gen_random_uuid() NOT NULL,
    name text NOT NULL,
    is_admin boolean DEFAULT false NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    revoked_at timestamp with time zone
);
CREATE TABLE muster.quarantines (
    node_id bytea NOT NULL,
    owner_id uuid,
    job_id uuid NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL
);
CREATE TABLE muster.quotas (
    is_only_row boolean DEFAULT true NOT NULL,
    unfinished_jobs bigint NOT NULL,
    CONSTRAINT quotas_is_only_row_check CHECK (is_only_row)
);
CREATE TABLE muster.reports (
    job_id uuid NOT NULL,
    chunk bigint NOT NULL,
    sequence bigint NOT NULL,
    claim_id uuid NOT NULL,
    node_id bytea NOT NULL,
    round integer NOT NULL,
    variants integer[] NOT NULL,
    start_iteration bigint NOT NULL,
    end_iteration bigint NOT NULL,
    report_hash bytea NOT NULL,
    report bytea NOT NULL,
    signature_id uuid NOT NULL,
    is_unaudited boolean DEFAULT false NOT NULL,
    accepted_at timestamp with time zone DEFAULT now() NOT NULL
)
WITH (autovacuum_vacuum_scale_factor='0.05');
ALTER TABLE ONLY muster.reports ALTER COLUMN report SET STORAGE EXTERNAL;
CREATE TABLE muster.results (
    job_id uuid NOT NULL,
    revision integer DEFAULT 1 NOT NULL,
    result json NOT NULL
);
CREATE TABLE muster.rounds (
    job_id uuid NOT NULL,
    number integer NOT NULL,
    variants integer[] NOT NULL,
    start_iteration bigint NOT NULL,
    end_iteration bigint NOT NULL,
    folded_through bigint NOT NULL,
    totals bytea,
    generation integer DEFAULT 0 NOT NULL
);
CREATE TABLE muster.sector_leases (
    world_id uuid NOT NULL,
    sector integer NOT NULL,
    epoch bigint DEFAULT 0 NOT NULL,
    node_id bytea,
    expires_at timestamp with time zone DEFAULT '1970-01-01 00:00:00+00'::timestamp with time zone NOT NULL,
    tick bigint DEFAULT 0 NOT NULL,
    pace text
)
WITH (fillfactor='50');
CREATE TABLE muster.sector_log (
    world_id uuid NOT NULL,
    sector integer NOT NULL,
    "position" bigint NOT NULL,
    steers bigint,
    entry text NOT NULL,
    logged_at timestamp with time zone DEFAULT clock_timestamp() NOT NULL
);
CREATE TABLE muster.sectors (
    world_id uuid NOT NULL,
    sector integer NOT NULL,
    logged bigint DEFAULT 0 NOT NULL,
    saved bigint DEFAULT 0 NOT NULL,
    backlog_bytes bigint DEFAULT 0 NOT NULL
)
WITH (fillfactor='50');
CREATE TABLE muster.servers (
    hostname text NOT NULL,
    hourly_cents bigint NOT NULL,
    ordered_at timestamp with time zone DEFAULT now() NOT NULL,
    provider_id text,
    user_data_id text,
    tailnet_key_id text,
    join_token_id uuid,
    busy_at timestamp with time zone,
    ended_at timestamp with time zone,
    end_reason text,
    is_cleared boolean DEFAULT false NOT NULL
);
CREATE TABLE muster.shares (
    job_id uuid NOT NULL,
    hash bytea NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL
);
CREATE TABLE muster.sign_ins (
    hash bytea NOT NULL,
    owner_id uuid NOT NULL,
    token_id uuid,
    expires_at timestamp with time zone NOT NULL
);
CREATE TABLE muster.signatures (
    job_id uuid NOT NULL,
    id uuid NOT NULL,
    node_id bytea NOT NULL,
    completion_hashes bytea NOT NULL,
    signature bytea NOT NULL
);
ALTER TABLE ONLY muster.signatures ALTER COLUMN completion_hashes SET STORAGE EXTERNAL;
CREATE UNLOGGED TABLE muster.streams (
    id uuid NOT NULL,
    holder bytea NOT NULL,
    expires_at timestamp with time zone NOT NULL
);
CREATE TABLE muster.uploads (
    hash bytea NOT NULL,
    owner_id uuid NOT NULL,
    uploaded_at timestamp with time zone DEFAULT now() NOT NULL
);
CREATE TABLE muster.world_bodies (
    world_id uuid NOT NULL,
    id bigint NOT NULL,
    sector integer NOT NULL,
    kind text NOT NULL,
    settled bigint NOT NULL,
    CONSTRAINT world_bodies_kind_check CHECK ((kind = ANY (ARRAY['dynamic'::text, 'kinematic'::text, 'fixed'::text])))
);
CREATE TABLE muster.world_joints (
    world_id uuid NOT NULL,
    id bigint NOT NULL,
    sector integer NOT NULL,
    body_id bigint NOT NULL,
    to_id bigint
);
CREATE TABLE muster.world_keys (
    world_id uuid NOT NULL,
    key text NOT NULL,
    request_hash bytea NOT NULL,
    answer text NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL
);
CREATE TABLE muster.world_templates (
    world_id uuid NOT NULL,
    name text NOT NULL,
    body text NOT NULL
);
CREATE TABLE muster.worlds (
    id uuid DEFAULT muster.new_id() NOT NULL,
    owner_id uuid NOT NULL,
    name text,
    plan text NOT NULL,
    is_paused boolean DEFAULT false NOT NULL,
    failure text,
    last_id bigint DEFAULT 0 NOT NULL,
    body_count bigint DEFAULT 0 NOT NULL,
    idempotency_key text,
    request_hash bytea NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL
)
WITH (fillfactor='50');
INSERT INTO muster.artifacts VALUES ('\xf3807093ab0074ee42c6194e53b2f0ee40c3739e1a4d716aef4ac1ef2aa2b5c2', '\x0061736d0100000001160460017f017c60027f7c0060047f7f7f7f017f600000026304066d757374657205696e7075740000066d7573746572066f7574707574000116776173695f736e617073686f745f70726576696577310866645f7772697465000216776173695f736e617073686f745f70726576696577310766645f726561640002030201030503010001060d017c014400000000000000000b071502066d656d6f727902000873696d756c61746500040a0c010a0041004100100010010b0b13010041100b0d180000000500000068656c6c6f0038046e616d650127050005696e70757401066f757470757402057772697465030472656164040873696d756c617465070801000563616c6c73');
INSERT INTO muster.burst VALUES (true, '1970-01-01 00:00:00+00', '1970-01-01 00:00:00+00', NULL);
INSERT INTO muster.checkpoints VALUES ('01a2aeb5-05a7-78bc-b654-999c89d16a15', 0, 1, 61, '\xe7010000f10c7b2276657273696f6e223a312c22626f64696573223a5b7b2269641200316d6f741d00627b22706f73690c00f3045b312e302c322e302c332e305d2c22726f7461190044302e302c040011311d008a76656c6f636974791d00bf5d2c22616e67756c61725f210004b07d2c22636f6c6c696465727d0050736861706509004062616c6c0800f221726164697573223a302e357d7d2c226b696e64223a6e756c6c2c226d617373223a312e302c2263656e7465725f6f665f15000221004266726963b100c4302e352c22726573746974751200f002302c226c696e6561725f64616d70696e6727001630b1000a16005567726f75705a0003b30064735f776974681500f50673656e736f72223a66616c73652c2262756c6c65740f009363616e5f736c6565701200fd027d2c22746167223a22222c22666f7263653a015e746f72717517007469735f636f70794700e05d2c226a6f696e7473223a5b5d7d', '\x31040000f81f6d757374657220776f726c642f312c2072617069657220302e33362e310a01010000803f0000004000004040000002000118000f02000418011800f2058988883c3fc32e390000f0410000204100007042080000430052803f0100010100023500103f0d0000180012021000f00a010003f0010ad7a33c0000403f04000080400ad7a33b0000400800603cffff7f7f0432007201cdcc4c3d00004c00003600010a00024300020200f90d3b010148e1fa3e52b8be3f295c1f4000ae47c13fd7a32040d7a36040b1000a0200019f00051300100164000202001f823500080f020055029a002f01048b0001025e010fbd010301d6010f1d00060f0200190145000f0200020b3c02002900040400000502040200040c00040800040200002c00001400040400080200001c003f000000820208041c000221012280bf0400041600090200004d0000040006e50286010000ffffffff0f0500003100720100010200010364021400730104a702040200004a0004b3000008000802003d803f00a9010030000f020006001d00000400069b0001f3002805039b0008a600075f000aaf0057000004000113000273000f1400010e1600004401900100000000003d0100', true);
INSERT INTO muster.claims VALUES ('01a2aeb5-09e5-7375-a3cc-4f3b8324efbe', '01a2aeb5-09e4-7ca8-a04a-d0f34de5cecf', '\x5ea1f3b4011363da058047fe69160e98870fd12256cb330c46cc2110d6e23851', 0, 0, '{0}', 0, 50, 'live', true, 1, NULL, NULL, '2026-12-25 19:37:09.86096+00', '2026-12-25 19:37:15.86096+00', false, NULL, NULL, NULL);
INSERT INTO muster.claims VALUES ('01a2aeb5-09e5-7375-a3cc-4f3c058d6c66', '01a2aeb5-09e4-7ca8-a04a-d0f34de5cecf', '\x5ea1f3b4011363da058047fe69160e98870fd12256cb330c46cc2110d6e23851', 1, 0, '{0}', 50, 100, 'live', true, 1, NULL, NULL, '2026-12-25 19:37:09.86096+00', '2026-12-25 19:37:15.86096+00', false, NULL, NULL, NULL);
INSERT INTO muster.claims VALUES ('01a2aeb5-09f8-77bf-8efd-d7d47c1df903', '01a2aeb5-09e4-7ca8-a04a-d0f34de5cecf', '\x627f17d893e5697a4ba2208bc80b0292e7f58d8120eb353c1b55429db9c6b196', 4, 0, '{0}', 200, 250, 'live', true, 1, NULL, NULL, '2026-12-25 19:37:09.878435+00', '2026-12-25 19:37:15.878435+00', false, NULL, NULL, NULL);
INSERT INTO muster.claims VALUES ('01a2aeb5-09f8-77bf-8efd-d7d5b401accb', '01a2aeb5-09e4-7ca8-a04a-d0f34de5cecf', '\x627f17d893e5697a4ba2208bc80b0292e7f58d8120eb353c1b55429db9c6b196', 5, 0, '{0}', 250, 300, 'live', true, 1, NULL, NULL, '2026-12-25 19:37:09.878435+00', '2026-12-25 19:37:15.878435+00', false, NULL, NULL, NULL);
INSERT INTO muster.claims VALUES ('01a2aeb5-0a33-72f8-81cd-89b97ef7504b', '01a2aeb5-09e4-7ca8-a04a-d0f34de5cecf', '\x627f17d893e5697a4ba2208bc80b0292e7f58d8120eb353c1b55429db9c6b196', 6, 0, '{0}', 300, 350, 'live', true, 0.001, NULL, NULL, '2026-12-25 19:37:09.9279+00', '2026-12-25 19:37:15.9279+00', false, NULL, NULL, NULL);
INSERT INTO muster.contributions VALUES ('01a2aeb5-0438-74a0-b6bc-6866057c2d69', '\x5ea1f3b4011363da058047fe69160e98870fd12256cb330c46cc2110d6e23851', 2, 1280, 0.000506, 1152, 0.00040950000000000003, false, 0, 0, false);
INSERT INTO muster.contributions VALUES ('01a2aeb5-0483-7384-a864-d545e84f4623', '\x5ea1f3b4011363da058047fe69160e98870fd12256cb330c46cc2110d6e23851', 3, 3, 0.132354, 1.75, 0.050892999999999994, false, 0, 0, false);
INSERT INTO muster.contributions VALUES ('01a2aeb5-09e4-7ca8-a04a-d0f34de5cecf', '\x627f17d893e5697a4ba2208bc80b0292e7f58d8120eb353c1b55429db9c6b196', 2, 100, 0.002, 75, 0.0015, false, 0, 0, false);
INSERT INTO muster.deployment VALUES (true, 'b62999ff-0d77-4f57-bebd-73e624b7b582', '2026-12-25 19:37:09.287649+00');
INSERT INTO muster.intents VALUES ('\xc1aa6affd944027fd6eb44f09a3fe1cb94bf719369184ec3e882134f57837770', '\x7b22676f616c223a226d6178696d697a65222c22696e70757473223a7b226c6f6164223a7b226c6f676e6f726d616c223a7b226d75223a302c227369676d61223a35652d317d7d2c22737472656e677468223a7b226e6f726d616c223a7b226d65616e223a352c227374645f646576223a35652d317d7d7d2c22697465726174696f6e73223a323030302c226d657472696373223a7b22627265616b73223a226d617267696e203c2030222c226d617267696e223a22737472656e677468202d206c6f6164227d2c226d6f64656c223a7b226b696e64223a22666f726d756c61227d2c226f626a656374697665223a226d617267696e222c2273656564223a372c227374726174656779223a22746f75726e616d656e74222c2276617269616e7473223a7b227765616b223a7b22696e70757473223a7b22737472656e677468223a347d7d7d7d');
INSERT INTO muster.intents VALUES ('\x690653c0ef7badcaffe6468847abf4fca94f868dac2e1a3858f0323fb1e342a7', '\x7b22617274696661637473223a7b226d6f64656c2e7761736d223a2266333830373039336162303037346565343263363139346535336232663065653430633337333965316134643731366165663461633165663261613262356332227d2c22676f616c223a226d6178696d697a65222c22696e70757473223a7b2278223a327d2c22697465726174696f6e73223a332c226d6f64656c223a7b226b696e64223a227761736d222c226d6f64756c65223a226d6f64656c2e7761736d222c226f757470757473223a5b2279225d7d2c226f626a656374697665223a2279222c2273656564223a302c227374726174656779223a22616c6c227d');
INSERT INTO muster.intents VALUES ('\x4bf82f0284768d0e174c190192f489e0036e95d38cc5cb55e081bda6e766ae80', '\x7b22676f616c223a226d6178696d697a65222c22696e70757473223a7b226c6f6164223a7b226c6f676e6f726d616c223a7b226d75223a302c227369676d61223a35652d317d7d2c22737472656e677468223a7b226e6f726d616c223a7b226d65616e223a352c227374645f646576223a35652d317d7d7d2c22697465726174696f6e73223a3630302c226d657472696373223a7b22627265616b73223a226d617267696e203c2030222c226d617267696e223a22737472656e677468202d206c6f6164227d2c226d6f64656c223a7b226b696e64223a22666f726d756c61227d2c2273656564223a372c227374726174656779223a22616c6c227d');
INSERT INTO muster.jobs VALUES ('01a2aeb5-09e4-7ca8-a04a-d0f34de5cecf', '1e906a09-40fa-4164-b5e7-652b9c2b3f5b', NULL, '\x1b6262903bbc99acfa0b43a61ccd215a7627852e76d75c3f6006efa1c552f1af', 'running', NULL, '2026-12-25 19:37:09.860321+00', '2026-12-25 19:37:09.86096+00', NULL, NULL, NULL, NULL, 0, 50, false, 0.05, '\x4bf82f0284768d0e174c190192f489e0036e95d38cc5cb55e081bda6e766ae80', 'formula/1', NULL, false, true, false, false, 65536, 131, 600, 0, 600, 350, 100, 7, 2, 0, 1, 0, true, '2026-12-25 19:37:09.9279+00');
INSERT INTO muster.jobs VALUES ('01a2aeb5-0a71-7730-b540-1dc93cf17e86', '1e906a09-40fa-4164-b5e7-652b9c2b3f5b', NULL, '\xe5f5d6c7de8694523070e41961bd661a2efad59b3a3d70d471f71586c3e3ce58', 'pending', NULL, '2026-12-25 19:37:09.993234+00', NULL, NULL, NULL, 'seed = 7
iterations = 99
inputs.load.lognormal = { mu = 0, sigma = 0.5 }
inputs.strength.normal = { mean = 5, std_dev = 0.5 }
metrics.margin = ''strength - load''
metrics.breaks = ''margin < 0''
', NULL, 0, NULL, false, 0, NULL, NULL, NULL, false, true, false, false, 1, 1, 0, 0, 0, 0, 0, 0, 0, 0, 1, 0, false, NULL);
INSERT INTO muster.jobs VALUES ('01a2aeb5-0438-74a0-b6bc-6866057c2d69', 'b9fc4454-bad5-49ab-be70-2a11fc60004d', NULL, '\xd7081a3e7230b72520abc389df4f18160ba5c596460c8a449994511a617bf22f', 'completed', NULL, '2026-12-25 19:37:08.401171+00', '2026-12-25 19:37:08.409028+00', '2026-12-25 19:37:08.519537+00', NULL, NULL, NULL, 0, NULL, false, 0.05, '\xc1aa6affd944027fd6eb44f09a3fe1cb94bf719369184ec3e882134f57837770', 'formula/1', NULL, false, true, false, true, 65536, 131, 4000, 1, 1280, 1280, 1280, 2, 2, 0, 1, 0, false, '2026-12-25 19:37:08.460787+00');
INSERT INTO muster.jobs VALUES ('01a2aeb5-0483-7384-a864-d545e84f4623', '1e906a09-40fa-4164-b5e7-652b9c2b3f5b', '46477e0ba514c7b1697f6af5ac1bd1c3', '\x6678ff4648df6e3f4bd7208da75a8aa3365ecd6a4fdfdc91ea4edc5586a65af7', 'completed', NULL, '2026-12-25 19:37:08.480177+00', '2026-12-25 19:37:08.48336+00', '2026-12-25 19:37:08.689093+00', NULL, NULL, NULL, 0, NULL, false, 0.05, '\x690653c0ef7badcaffe6468847abf4fca94f868dac2e1a3858f0323fb1e342a7', 'wasm/1', NULL, false, true, true, false, 1, 218, 3, 0, 3, 3, 3, 3, 3, 0, 1, 0, false, '2026-12-25 19:37:08.628866+00');
INSERT INTO muster.migrations VALUES (1, 'fleet', '2026-12-25 19:37:08.106111+00', true, '\xb87f2c500ded86ffa40410334e772ee994072dfcb1c27f17ce51b261ccc0efa7470f151f65cc938f5034d6d7507a5a24', 23143029);
INSERT INTO muster.migrations VALUES (2, 'jobs', '2026-12-25 19:37:08.106111+00', true, '\x950bc344c9b3b7c75da0744e80ebe1de615e3645ce07cf65b5698c4257bd797814e09faeedcb47a9c47281d4e608a98d', 24688031);
INSERT INTO muster.migrations VALUES (3, 'chunks', '2026-12-25 19:37:08.106111+00', true, '\xbb85655f74aee9f35d7e0524a2751404bff2dc0704a0c6f31c544b67db00e4fdbc8e3a03e053acc7cad40938514457b9', 16300681);
INSERT INTO muster.migrations VALUES (4, 'worlds', '2026-12-25 19:37:08.106111+00', true, '\x7d2f0c21d6eddc205ae80ec37c181ab32e16d972e5c1b2a48390d0a72dc9ce9cbee3fb95c1ca1dabae2ef96ecf439a66', 22804696);
INSERT INTO muster.migrations VALUES (5, 'burst', '2026-12-25 19:37:08.106111+00', true, '\xb2e1e17a9a31f6a75a7ae89dd3527967a3da623d403c11b6abfccec09976e895dfd96221831c64abe835ebca39fafeee', 3470997);
INSERT INTO muster.nodes VALUES ('\x5ea1f3b4011363da058047fe69160e98870fd12256cb330c46cc2110d6e23851', '1e906a09-40fa-4164-b5e7-652b9c2b3f5b', 'a', '2026-12-25 19:37:08.324578+00', NULL, 5, 1, '{formula/1,combat/1,physics/1,wasm/1}', 'builtin', true, false, false, NULL, '2026-12-25 19:37:08.796066+00', '2026-12-25 19:37:14.796066+00', '2026-12-25 19:37:38.796066+00', false, 0, '1970-01-01 00:00:00+00', NULL, 0);
INSERT INTO muster.nodes VALUES ('\x627f17d893e5697a4ba2208bc80b0292e7f58d8120eb353c1b55429db9c6b196', '1e906a09-40fa-4164-b5e7-652b9c2b3f5b', 'b', '2026-12-25 19:37:09.841933+00', NULL, 2, 2, '{formula/1}', NULL, true, false, false, NULL, '2026-12-25 19:37:09.905539+00', '2026-12-25 19:37:15.905539+00', '2026-12-25 19:37:39.905539+00', false, 0, '1970-01-01 00:00:00+00', NULL, 0);
INSERT INTO muster.owners VALUES ('1e906a09-40fa-4164-b5e7-652b9c2b3f5b', 'admin', true, '2026-12-25 19:37:08.106111+00', NULL);
INSERT INTO muster.owners VALUES ('b9fc4454-bad5-49ab-be70-2a11fc60004d', 'user', false, '2026-12-25 19:37:08.278354+00', NULL);
INSERT INTO muster.quotas VALUES (true, 10000);
INSERT INTO muster.reports VALUES ('01a2aeb5-0438-74a0-b6bc-6866057c2d69', 0, 1, '01a2aeb5-043a-76c8-bddb-3434afb5258f', '\x5ea1f3b4011363da058047fe69160e98870fd12256cb330c46cc2110d6e23851', 0, '{0,1}', 0, 128, '\xa06693f17d8c2c95ba396c5ce8a9c7571735400cf6dcedbfb4be0ffd0a08086e', '\x01020080010000020001000001000000000000000000000000000000000000000001808080808080808080018001630813e45f7bcde9f207c5010ea764c254abb5569e637342d6114114153976547cfd3f4c5220918f592d16406800800194aae4b1c78adffebf010190c9b3dbbcc37801b49e878ea5e85201e7f5c9e7fec85601f1a9d3a4a0ed0d01ba92b8dbb8c48d0201eccffdfd857e01eaf3b3d5cacf3c01d583d4c3e52701c1a195c4f5951d018cfc81fff3e31901ca96a6d1f4d12101f8bdbdddb0d0080195a5f38e961101d384bfd9a6cf0501a6e3d9b7add90901bc8bcf839ef723018c92e592bcb1190197bcf197dc3a019e8aed87aa821701cdd3abfcd5d20b01c6a6e2a1a2d61401c2cfe899db931801858cc8f19c940501a68494c5809f1301c2be92a5c86501d1f3f98aadf6010198c6c1d2b3bc1b0184f4b187c2891201f584f99fbcc40101f5ecabddefa1080187cfce8696b40801df90eaa9fbe60b01e7c99be0ecf102018fbed49edce00601d6948ce6bca8010193d1b8de8eab230198d2e481ccac0101f2d9af86b1d41601b1fcdbd68ee60201c5fae2f2e0f10301deffd38882d901019593c2eaa2b00b01d1c293d8d9c90501daa4c8c4d1930501abb3e6f0ec8d0a01aabbc2b1c0c601019484fedce5fd0101f5b8f6aad6e20f01c3ced3d7bc2b01e0da96b5a56b01f9a09493bb380186f6dccb98ff0701838488faf7e40701b7cee0f7e09705019ddab3d0c62501fec08b9dc9be0101c3ac94ecb8d802019baae2d8e0f7120196d1e8ddf6f60d01d3f1e1fcb3850201bcfbb7faee8a05018a809bdafd5601d7fcc7ef85c90101aec1c9db820e01b4b89d90efa802018689d2d2fbc301019ec2d2db89d8010188ebb491b2cc0201d0b4a6f4f9cd0101c1f8b8a291860501c2acce81937a01bb9cd7fc8fb9040190d59ab7f2f30301fd83e3f1c77701a3cec898dfe00201bedc98b0ce39018fe4e092d9fa020186bcb4f3eadc0701df8da1d8ebee0201d1fde0be9d8f0401dbb6fdf6a512019ef1c6c8946a01b6bba08af15501dedfceae835d01ae9ddcf6d30e01fabbbcdbd30301aa938590c2dc03018b80d4cbd6aa0e0197cc819aa8f80301e19de6cca7ea0901b9baf6dcc7560184c1e7f29bff010183eac1bbfbd40401f197d5f8b5af09019b9ed2aeb3c80101e1acc6b197f50101aa88d2f4b2f90401df97c6fdfdc60101888ffcd5ac5401aff5d692f39d0401b7e78ffa8b6a01a890af9ca3aa0201e5efead0e4c21a0195ebe2cec3da0201efdee4a6a10701bbbfe8e6c03a01b3ec86a1fdb603019cf7bfbfd7b20b01e6cfb2d8a9ba0501ea83d9afb3b30201c1afd891bce70a01f1bd9d8ba59b03019c95b9f9e1ce0101bda5a7fa8c0701879eeecec6c42201b4f6c3fee3b30601a2b29d89f37b01caac87e8f0ae0601ffa6c3f4d1a50101939ef9a4e8b80d01c7d3e39991a9090182ab8eb395900201eaceadf192c20e01d1a6988482892501db84d0edfd7401fbc8a0a9d79b4401909d89eccdc20a0140000265073178008223e93d01026507df018269714f400202630709161f8c89c21e030263072bfe607436e61a040261074dd41d8b0efd090502630703e47c6af8a62006026107d59c8b2f8f1e1007026307d3362e2b38971c08026307833db62bb33120090263077f6c4126c558200a026307495d283fee8e220b02610745d44d16827a100c02630707b656f232a0170d02610787a754a52602100e026507d12c51f092243d0f025f075307016f53c10810026507dd4bce1bf3ef41110263079f66758b57581e12026507e74a726bfd05421302630739af7c89bde8271402650739ea3b59a5dc3e150265073f11869204103916026507c985b63e4dfa3d170263070529d3bd8ccf2718026107d51cdcefa6a611190265075d63ecc1023c3d1a026307691b3f779da2231b026107179f7d1579d80f1c025f0793a0129fd34f081d02630701dbc810ba54181e02610717dc018338ff0e1f02650779f25e164d1544200265076f34f7d603d14421025f07ffdf6e6523900922025f07bbbb6c8d3178072302650743f7c970e14e3324025f076b4d3fae7f72092502590795e945f8a6ee002602610705b581cbff910e27026507090feeab645d3728026507ade296304bd047290261077788f95626170d2a0261071331479713020f2b02630791afd63fe6ce232c0265073792f7d60930382d026507f3f6b2e8122b3f2e02650707c5eeb38e73372f026507a906d50dcac049300265076b796b5374a1443102650727efc254be7b403202650731f363e03ffb4033025b073d70b8f2cf1902340263078dc4a94a881820350263078f3baf64d30f2236025f074be7ea55190d08370263079f8736f26d91223802630717936869bee81e39026107ed463fa5c2ea113a0263071169c4937f2d223b0257069b526945de7b3c0265079157472dddbf423d0263076d96e4e7b3281d3e02630737eb1261a2e41c3f026307cdbc61a0aecd1f0180010000020001000001000000000000000000000000000000000000000001808080808080808080018001650885e2fd0ae6c6a20bcb010f9b1486ded5d74ecaf4f26a7a06180100174b695fc6ec3f0430988e3dad480d403200800180aeaccaf6cbb1f6bf0101c8b6ef9fd5b280020188d0c9ec8695d801019ec79286bfa81301e28db8b2fec0a00401dc80a69b93be050188b082d4fe8da90101f9d5d1aeeeb21901ed9ab6b893c81b0180c8f7d0d7ca0401b6c0ae8cd9ed2501bdb1a08c90860d01ddf48ffae1f01601e6df8581ad9a0601d3aca0d08bbd0a01effaade6e1f70501f5a4a2ba8ecd16018ccf92aef7aa0901e1e8adbef7830301b6deaea2989e27018784cfc1898f1501f49ccd9ea9c40201f88b88ccafc50201d7d28db1f3950201fedcd2feb48d0401a0b08af588b00201d6baac8cda8f0701ac90e9cb81870701b9889ed19ed30b01af89d8de8bd90201c8f3b3b8b0c90801e494ddb8dfdf0101b2cdad97ffb22901c7d6e5f69dad0201f4cdb5b1b2e6050183b2aa848cb41401ac8286baa3a40601a8fb97cfc5d4060181cc9298cfc21a018bb8d08befcf0501e68ab0f7a3ae0501d393e5efa794010183a6ba82dbb70301ecadbdd5dbb80801aee3daf997f20f01c7f2fba2cf8d06019593f28b9d880301c8d7f7d9a9a8050198a08be8c9d10201f085e4b8a5ba0b0196d4e9d6bce40b019fa1d98cb8e50701f1fe96d79cf00b01baa79bf5bf8b010194ef92d3aa2001b688cd99eeae110192c1b9d5d4f30401a4edf6aa87df0801aace87b2f59e0201939684a890df0401c7e8c4b2bdda0201eef8eac0a68b1201bcf1bad6e1b605018ed4b194d8db0101ba9fffedd52401e1e882e4d6f60101a6e1aacef7bb0201b1bad0d4bf5001d896fe93964801af9bdabfb9dc0401b49aa8fc8d7501b5ccba9bb3fd05019de59097977501ca999c81f62b01a3f2abc6806f01b8c59fe78c800201d88ecde3e0820201acc2e4fedefd0301cd9fdebce2b40101aecb98adc9c90401938ecdc489860101ddc4f6f6dfc80101b0c181edc90901b9c8dad8c8f30301eebcfe8784a20401a4dbe4d4acf80301a1dabf8fe7990101bffdd3da9df70301dfdedadce6e70501dbddb0bd92e40801e8f09ab1cbe00301b8e4ab8e88cc020185ddfbe3919a0501c5a7d9cbfc4501a2e9cad1a2a10c01d288c9f8900801d2efd99f8d920601adb9e4f0d05901e9849c9a9bae0101d6b3ca87efec0301afb2c588bdb20101cafea5a2dbec0101a5c0a3b187350196a183a9e8a80501dfcc98ccbacc0701fbe5afd0909e0f01f2e9a5d4e9b40f01ccb1fee98c920d01caca96c0be900101d287feddb8dc02019fa881c8e83f01b6e6899fc3b30101acb0cebaad880401f1e6a4efe280080197d7e7a2f89d060192d7ccdabddc040194b6d7e08ed0010183cb828bb50601dfb882c2e9960d01bcfdcdf5a892060196869db4f4de090189ffa7f6dfb40501e39e879decab1301a0ce99dbbfe40b01c5c381f9aca90601edaa91e6f4d70601a8bfe79aeed70901a592f3a1eaaf0701400002610773c90f42d4ca0a01026507ad0f8cbe46c62f02026507cdb549dcf4c62e03025f072f49de928a4d0504026107ed94d1277db9060502630721f1d899539e1a06026507910ea96be61e3407025d07d73dda477998020802630761a288cd0b3218090263076dc0ea75c903180a02630757a2429eb63f1a0b026107c7f93fc1b41b0c0c025d0735c2591d1841020d026307b75995f42fab190e026507034afc7367ba300f026507bf47f7ced5d02f100265076378db38c1692f110265072d93e805c1d727120265071df014bfc1302b1302650735687c9ccf363414026307513c1e6673be1815026507790a20965c192716026507d5ef3084210a2a170261071b27758c2f230e18026507f18f8c94eb373519026507ed91cffd66ca2a1a02630769969753a57e151b0263070703d9a31a45191c0265076fe78cfe2c9a341d0261074961e3ac177a091e026307170a09bc1ac9161f0265079b1f5501004a2c2002650743cb5b67baae3721026507af4526b2be413322026507dbf0388ba1332d23026507d1dd0e3132c42e24026507c5b3e83fa8f732250261073bec2ed695b20a26026307517c8f5efcb414270265076fbda51d07a22a28026507a9c95324f0332d290261076734795654b4082a025f07157e72dc37f4042b025d0741ca9a803153032c026507a7b4ecec4d442f2d026507873af0e0389c2a2e026507ed9802f7a024272f025d070f3696faf4b80230026507432412c82f223231026507c5894f5cd2372d320265075986ff4ad69536330265072f6e4c85e6413334026307f1563e2b6a421735025f070d1df0d2d3ac063602650725dcd808629a3837026307f5332b63083e19380263071597ae45b3711439026507715dbf8f46ca2f3a026107cf0fc078c4c40b3b0259074169a1dbd3a6003c025f07ef850fd68946063d0261079d54a581d4e50c3e025f075d364cd507ae063f026307ab7430e7816114', '01a2aeb5-0459-718d-b6b4-8843dc344691', false, '2026-12-25 19:37:08.442677+00');
INSERT INTO muster.reports VALUES ('01a2aeb5-0438-74a0-b6bc-6866057c2d69', 1, 2, '01a2aeb5-0479-760c-b9c5-85d8b4889cc3', '\x5ea1f3b4011363da058047fe69160e98870fd12256cb330c46cc2110d6e23851', 1, '{0}', 128, 1152, '\xf4600649061e8b1c97e5305a659ce40544d44644d8642490397110dd134f96f5', '\x010100800800000200010100010100000000000000008001000000000000f03fb107000280808080808080808001ff0780808080808080f83f0167092d768facf85caef600cf010f256217a102d77431cc4d50e53cc23d4c1f4fb1cc59fbbfb107d6bd41f9342e1840f504008008b3c1c3f5b4c6a982400195dff5e8aaf58ff17f01d896f6bab0e34101b0cf94e390fba30201a4fdbab5e58e5101f890e2ffb684af01018ab696c98df9cb01019ea78d8591ef070180a0ebc5e2e5d70101f8a7b4d182fb0d01fec9f8b796b6990101aebb81d9c2f03001e2c296c88dfa5c01dce3a982b4b87801fea4bde5e8d30601ecf8bbbf92c62701f0e6c090c7f10b019893aefab6dd2401c4c2ea8aadde030197e5b2bceba40601dddca38f8bae0301c8befced97c50801b6dcf4fdd7870e0194b0c1beedd81e0191bca59ce8c00801bfffeb988d8c0401fec084b1b3e507019e8fddaca0c50c01a0dcd58fa6dd2d01fff6d0d3f0f1110198b2fe9a97a40c01b1d7cffbb1c60801b1a5ecf2f8d61b01f9a5b4f480af0101e8bb80fca6f20201bed6cf8ce73001a7c68fd28da5100182aba2c6e8f70201e7f0e8899cb10201ccefa3f5938c0101bb89abb4cdd20301a7d9cfa2dead0801d6f79eecd8fc0a0183b89a92f0b6050183fcdd88998c0701fbfd8799bba601019ddeda89ca8a07018fe0c8afc7c71001dcd8b4bdff700193a2f5e6882f01c0b88fa3c4f40701eaa5c4dcd89d0501afee88cdb52001c185acdca5df0101f8d699f78dfb070182f8dfd1cdbd07019bdafa87d2970d01f8a680aeeb880101c2c6a8dcb38f0401a2d4c5b486ef0101c3b18d9effa90e019ed8c8cdb83201ef86e5c3a1f90f01a6a189b4b99c0101d988d9aee6190194cc95ababff0a01eac3bcd9d5810f01fafad580bc9c0201ecc2c1b5a84a01cdede99aba1301ca93879adad60101b9c6c5b985c202018be1dddee2420183bbb2a1bc860201f5d5a3f3886301f9fcb4a2bb1a01bca3f4f0ec5401c7ffedd3d63201ea8fb2c2b0a50101eeb684f59592010187ff83e5f014019cdaaf9afbf1050180feeb92cf3501928caed7f78c02019a9086d6fdc00801ca98a5a1e9c40201beebc9a7f6b71101cafd8cd6ecc80701aaa7dafedccf0101cef4c38df8ec0101e6d1b498a1940201a799f7a5fed70301fc81a4aa8c8d05018fc5c981fa860401b8cae1f5e23e01abc6aaf6cb870101879a86ec8e0201b895f8fe819b02018c8799e480f90101b5ddbeeca8d60301e3caaa8c9da70101dcd3a1a4b28b0801c8afd9b8f71e01a288e29cd28e020191c29baab0d10201918bc9e1b5990101e5be9dd5c143018fa1cabcbd3501acf29f9db3a5050182d8cfb2d0c80201a096a7ae9de50101fccbe4a088b40401ee9ac4fdcad00301b6d9f7f2e9e50301e9878aa090480189bbf1baa89a0201c0f3ac89cac20101e9848afd96a70101bf8ba6dfdf5b01b0f8f9d2928a0201a6dcfa8e9e0b0184dd83a5bf2901b8d38ff7e3cd010186f2cbb3a20501918bcbc281860101ad9fd2fd89190188d49bbf8ca00601f6929efff98103018ea2dc8cde1101a4b8d3fa90a60201e9e9baffc6ea0101a38da59da5fc0201d4a9cce2cf7801829b8eccb3e40201eea2b2de80ed0801edc28daaa91a019df9eba7d0cf0101b3e4fe82edc20c01e1c1ee8efc0201beede1e6ebb70501c4b2ebaad0890401fca5ec96e7ef0101dcf7c4cbff7501f6a183bdc2050190abc48df6d40201c6dce99dd5740199d4eee795a4050180f4ae8d9cf10201c3b7ddd78bc6030185b5aa84e3d80101b0bd90e0d83c01d7bfb3a1a39f0401a0a3b6d9ffc90101c0eb8bacb92601e6f1a281c30301dc82fa874101cceab881f19b0101d8b6ea8f8804019cf3bdb4f61a01aab481bdd90c01f4fa9dadca0c01b5b7a799943c01c4ec9093e9a50101cfad8bfdcbf1010184acc9e4c12001a2cfd08ae72301aaaf80d68d0c01eccccbadbc71018b8a90d7e1160187f5b4fd86d9020182e9ccaba2d30401e7b09bea8647019fb7ded4e18a0201fe9a96ccfafe040186f4abc9d00b01e7f0f6cadf6201bfe7989fb5e40501e2dcf7878e98020196daf8939acc0201debfcaadb8c00601cce695eac14401de8dcbff9e9a0301f18b8799caf00101d5ac8feadeaf0101b1ab97d3a69602018096e4eca9d303019885d88eda1301a8c2c08e4201b3f4c1b9d08a0101e0dbe0ae8b5101c2db84bb935901e6fdbeb0c4f70101a9b6a9dbaca80401a8f0abe4b939019fcef8fb8c350198b2e0c0f72301e691c8b796fc0101fea8ded5bff20201abe9f69b95890101aca8bc9cfab301019bf5e08bd5890501f686b9e3b81e01f8c7dbb3a797010196abbde4998c0401cbbabdf3bfe80301918792fbc16801c388e5bb99d40401eae7a6e7d7c8010197d1b6a3b21901beeda6ee95ca020197b28586f9880101f7d8e9f7f33a01d282d8fa9ca40101e383d6efd0690199bc8eb4bd5101b2add4869b2401a794c3a4d55a01d6d1f492d8840301f9d79aaa9f9e0301e6ecb0ee8d800101b0d7a6838f9e0101d4abd2f4f9970101f4adb097f9800101b2eaa0acee990201fec4c6d6a0bf0201d490dfb6da0f01e4cdf9dfd6df03018cfdebecd41001f6d3e592fc9c06019bc6f2ed97ab0101bba9dfdf88d70301d59ee3aad8850101b1aee58488d2010198c6bdecbd8c0101dabb81edaa2001c885b0d6e8f5050190eef1fdc20801d9d0f5bba25601f3d3b5a3a5960101aa8cfc8df8820201f68cc080d44301aab6f7bec4fb0101f692c397921601ac89f6a4d5de01018acdf2b78b7401b2a9e283a39f0101af98f3f9c601018cf380c486280183f0d8e59f3d01cccafa94ab4601ac83c08f90d10101a1bce9c8fd960101a5eac995fdb70201e897bad0d65801f1f0bc929b1c01fff7fe83ef3e019b8f8181a1250189e7e6b9d4e6010184eeaaaad5d30101eac598bc822201da8383f1c9e90101eb93a1d7fabf0201c3cbf4ffb76501c2f3c7ba972f01ecfcffd48d980101fcd3bbacee860101cff2be8eb53a01df8c93959aba0301eceba4bcbc88030192a8d8eec66d01f2e99d87d19d020187fdfdc9a30c0190a0ced7c39b01019bd8efafc2670198def5ed8cde0101e08fd2dfeaae0301eecbe9df905901dec1b397d84f01d9f79a93a72b01e5d18fce9efa0101db8ceca5b9df0101988888b8ed50019996f4a0a41a01d9f69fd8b14c01cb85de80d32e01a8dcedb5bc210183f7f49ce0980101f7d290fdaf1801baf094c1f37001ffa3cac8e3e00101fbca9ab3bfc101018ad6e1e7950401f091dc9da11401b09dfbd2b0a90401feae8d9b87980101c19ca395cc5d019a8194cfb2a60101e3c4ecc68c7001fceae8f9b81f01cabdaebbf8ce01019ae386b4ec890201e8bc85fce03e01cee699e8f12f01dea3a2a1fb8c0101e2bde89ad5a30101e9869a98ce2201c4deb0929f3b01fbe4b3e1d22a018d95aeecf24a01e184dce2dea6010199f9a0eed72f01c1fff091e20901f88feee4d4830101a1dc87d5ba5701a2858ad2806601fd8fc1bfd11d01b1f7f6cc8c6f01d7ecf4dea73d01d490b69eb43401cdbae6c8ce860301b1ffe4abd9c00101fa979dcddd4c01c8e39de9a0f70101d482a3d29a2a01cea8f9ebe57601e28ec59b894d01adad95bdbcdf010187cb8fdad62a01ebcbfbf5b5b201018798db869b85040185b0b58ca81d019ad89dc5ffe50201a9b1d3dbf1ef01018b959ba68d90010192d9c98bcb3d01d39eaa8ba31c01c8ef949bef70018aeae485db1901ac82c3ecd01401aeb4f28aac1801b8c9afb9b4e20101faada689944e01c989a9808fb4010184e1a2b78904018181adb693a40101b58489aad0cc0101bb9d93d0ddc40101beb18cf3872c01aeded89df95001a9fda1b9f5b30101d1b0fcfbfb2501b299f7c8901c01f3e6cc9ebc7c01d6f0b3a4bf4a01bfe4f9fab90b0192efe688ed3001b6c5b3cc87c00201ead19783990701b4bdc891894001cc83e8b4b8890201868ce7b1f3e7010196b4c4b3a31601bb848e9889d20101d1ffc8c493be0201e8bcf09f923e01f4bdb3c0967101c4af9aa3e4090195f6f3aaf3aa0201868afab0c77901d0cf93c8c41401c5d99ee1c50c0190ecb483e1d20201ded2ecd3a325018e84d1ba820901dda9a8bed7930101b3b2eddaff440185e8ab95931201aab3e9c9d92401d5e6fcbae60601f6819ee0b9d902019caeb4c9b72a0182c3f5cae54b01ecc5dcdf9f4901a787e3f6880b01f5a78e9bf47701d0848cb4fc3f0186ecc7eddb1701a9d8f895eebb0101edb9e395eb4801b39ece889ea20101c1ebaec7ed2d018c9db9f13901a49193e5b3ad0201f686f9f8d80401e4cfa58a8c110185c0bbaccac20201f3f0bfd4826201b4a6e9b3822001d3a9ceb1a8b50201e39dcbc2c57701ca89cca5bb0801f9d486b2f6a3010196e59693ddc90201e3dab7cff02101c5c7d4aed97b01cdbad5f0cf0e01c087afc8ca0701ab94de92f7fc0101c7eadd92cb2001a2e5e0dfda8e0401ea8cb6ccec28019488bba4d60b01d0b7b680faca0201a1c38ef3fc3c01c9f2f78cfd5a01eef2f5f59c940201c0d2aabd855c01f9cb9da2b41701a1e4b8e0a3cb0201f6b8bfee803801e8eadb85bf1401a69dca80e68c0301cdb09d87c0800501bfa2ddecaee30101fdd5d084e46101f28beaa2b85e01c3b1b4c38b1d0198e7a5f18ea60101a7b78b94dba40101c1ffac8eacc50101f495e4c4e57701ddedf1ec2001dbe590a0e83401eec09bb7a00d01bbbdee98e1820201e8e1dcd2a9d70101f6bceaa1896901d996f0ef832201fabd979d8c1f01b981d3fddf0c01f198c8bb3801baf2bff7b9170184a1dbb1943901a48282aece7d01989fa2c6cb1d01b697f8e0d6830101cfeef1f0a35a01a3eda3b3d23b01d6f9cacbc4950201edf291a2ae0b01ef8b968be3c20101f1ab989beb6e01ff96e7ae837c0186c5fcb3816601a8ddec87ab7401a89fe8edd41701c395d7eaa5d101018ac885e2f62901a1fad887dc4301a6fe97fd962f01e2dcefe6a3dd0201beb0c6f6fc5801da8bba8dbc5a01abbefaa3fc1a01e8fcdae4a26701998da1b3d36901fab3e0e0f00201fafb8be9892a0194cee7bd910d01f0d2edefbdce0101aedc8991d2e30101e6f1afb1876501ceb3adfef8460192dd8f92b57f018cfdaffacfed0101b6b9e4d6e21d01a0c3bfe6cb9a0101defae290f2f30201acc6f2bf827e0189f0a2b6907b01d9d9b6b6e91c01e2d5ebd6c60301aacac7ccdf0d01bfe4eca086a10201c7edd6fec8080198fbd8a3814d01ea8185a2ff920101a0aba9b7e33201cc9fe6ffac360198819df99f5d01a390c3d0cdc50101ac9196aba96b01bb91a3eef04f018194e590ca930101c69794c9be7201f6c8bba6dc2601dfeca1b5f26e01fadb91d8bd1c01a4aff19bc8e30101fbecebada910019ca6dbe8ee4301cb87e88ad04e01eeffb9ceb5cc0101add9abd7c40e01bfa0e7d5afe102018cd8d7c5ad2801f8bcebdaf344018de7d29fa543018ba6e2ebd70e01969eb0afab2c018fbda289967201c587b2c18a4601fcd7d9a5985401fbd2a38f812501ffedbbe5ae0f01d5defd8eee3d018f84dbd893460191d1ac9ae237018d97e3ad9b0801aadab2d7f31601fcc08296e25c01c5f6d892882001a4d0feefa67301e5b99aafe61101b7caeba6d45001a0b68ed2a3e50201f9a8cde7e45101c0eeceaff92701e1efe8bffe4001e7b2f09b984a01f489a2c7f21801a193d5d5b74a0194e683bedbb90101e3b9d2c9ba5a0182bfc8cebb2001a29ac3a7ba0701fcfd96a0aca60101dcd0b8a48f6801ee82aae086cf0101b6dbb3d5f95501c2b187e6ec480184f0beb6d03001f294cea4c97201c4a4a3dbce3101f28793f58c2901e8a8bab7ca7d018fae86f1fd29019999bbb0ba2201c9be8bfa4101e0f5a6fefd3701c2a1ecf8a36d01bb9ab7a4c8b90101d8aa8f829a850201e2889881ab5101eafba69fe94301a8c6b494950101c4c8d7c6841001f2a9dddf83130192bf8ad7a73701ebaae3e6f43001c3ebb7d395960101ba9e84b8b07501d182fbb3ae1901eba0c7ffe69f0101c3fbccb79b7001dbaf9ac4d20a01928be7c986dc0201a4ecc7b6be0801caa4d8e0f5ca0101cedbe5a09518018ed7ff99c92501ecf6eda59d0501b0ebd3b8c81a01dc8df586ad2201c4cdc8c9963f01dccec7bdae810101bba0e3fdb206019dccb392a826019995cdc9803301a989dab3f73201eef2e9e88c3d01b9c090ae830401c39a98a39b2701fbead2b7c11401d1fb9fa99d0b018c888399b93a01da8bb4d3cf0501cac6a6cdb14901daae8997961a01cfbea1dd5e01ddc991a89203019ac0d3c1fc0c01b7e2b3f2931501cb8de6e4c2140182b2aa9d872c01d0dceaab88870101fae5a3e9f3030181b2be92af3d01fd99b4d7fea40101a4a7e2dcf51101a5e2acaabb7401e096b8e7e830019690f3ffdf0801d2baebd5fb0501dfc8da9cf54b01e6b8afb79b5301d285aab2eb1101b083d1db981d018e9687efcb3501eaffa0aa833701d0dfb7cf806901f8d9defef81001f5b2d984c90b019beeb0ca9a78018ad1b6b1cf1601bbaad2b3912e01bdf4dfd2e55b01b488bdf7d6910101e9c1eb9deb1201fbfabfc4df4201abcbf5ddd509018f8d8da3b21e0182a9e589dd4a01f8a6bde7bc8e0101d8f6a699b93e01ccc7d5b09b1701daf4eca08c2601ceb9f6ec976f01c5d6959caf0601b2caccfdc80901d7e78f899d6001d3fc85a6af1401d5e9a7e73b01b8cb96a4a997010186baffdcec2001faf1c3b4bc1501ef90bcefa35201b3dcd9f7b80201e3c4e4a2831f01bbc8e79eab0401e693b68e8a2a0199e0989b895301b590d2ef983601e9d18c82942a01b1e6c8e9de0a01a4b1a4ddf95f01b9d49cf8fc4d01f2f1eccb840b01d1a8a99a9a1c019ae7e2ddd12e01f5f7de898e63018d92cca8fe970201de9b82a34a01fac9abfed82a01ad868a809a980101f5b0e5fa853901c2c8eab0f9850101a4d4bcf0d30601e189c5f58e23018c93c5e8f40401d3f3faa78f3801b0e189ccb6040192b186b3894101ee9884c2832a01deb9e9d1901701cec7d4fd901301fc84bcb3fd1b01e184dfebe24601c5c2c8deec0201c2b5bfbdf8100197ca98c3980e01ba92e184ca31018ec589c5ed1401e9fbcec3a56401ef9ca7e9ec2d01b0caf2bbfaa70101fbc08097852e01d8afced1bd0401d7e5d5a0cd670195e6fafce30e019d9bac8fa88e010195b8d9ffa10301c3af82e0cf920101e4e1a3f18a8a0101bffaf4a1f31701a8f4a1dace7c019dfeaad5f9860101c8a8ceccb02201f5eaac909e1d01e7d2c3defd6601b789b3f4b73001df98fdca823c018083bbc599510199c3dbd9ef320184d7d3eefc13018ed5ba8a815f01c991d2c0e50b01b381f2ccf97f01c2d4dac7f90701cacedfbd991b01a6bbe688b61f01f1fcdcb7e110019a8be0e1cb820101f2deb190c3390187d99794f1c10101a3ab918acd3501a68287d088980101f1d7eff91c0197e394f7c9af0101e5ecf7d3ca6d01a9f48086a24d01ddd0a3c7972301b6bac1e2a87901b2d0ff96a61001e89b99b4ad7801939293d8850e01f7b3b5cdaf1b01ddb2baffb83801f19781c2c60c01a4cccb938f0b01978a80ef950a01e6e79ab7af1c01e78d82b7e153019fedb8fe8a1c01aba3afb9be6e01cabff0cfed4801b487a399d74b0190d0bceb893e01e8f5ffd3963e01c0a3a1e0b54a018de7e29aab1d01dcf19f9bae0e01ab859cc1af91020194df8af3eb0f01caa5a88b891201e68e97fac20201bac9c4d7d42101b88ee0b6fe0301e28bc199936601d3df84f7c80201c0c1ebb699a50101b7ffa8c7bc5901a5e181d69e1301d99fb59b933001b6a18bd9a86901bed4b6e7eb3d0194f9d78ab78f0101a8c8a18a954a01b0f1839cb02f018defa9f8f13d01dd9ddcbb9680010184bdbdf4c66601c290a6babd0b019ae2f8e4d32001d2a099aaf1360196f59ab0961901c1ba96d5cb1101a5d4e385d22a01e5eba79a2601add3cbbd8aac0101f2ac94dc953e01eeac8be6801801a0ecc3de931f01eaa2a4f8f001018589ffb3d0d20101fbd2a8acbb990101acf287bbec8a0101d8f88ea4c21d01cd95a78fbed7010180c9d5b8e6ac0101d3f1cba9fb2101e5a6e8bcdc1501c7dea193e10401a1c69485851601afeca399d26801b7b2eea0ba0401c3c9f8d1ba3901b58ba096bc7101bfcde9a010019efebce5d3fd0201c29f93d1bd5301b89c89c29e4c01b6e2cdbac81901c98a9186a25901e3aee283c216018e92e78a961a01a298e5aac91901e995f9b3ba0801dd87cfeab16f01eb9887e1db1401fad5b1c1bb2e01ced9a6fcdd040188a09eaecf3301c3cfd2e0ed56019cf2959ad11501d4c2acbdae18019e9296b9833601b09fb387e84301b0fcd3b38c990101b5cdba81a24c0189e381ced4d00101cedccedbd8c40201de809fbba3810101dee7b1f3c80801fe92eb9db77801e9c59df29e7601eb9ca4ba9710018efed1a5cb1101dbe192bbb51101e3d8aa87e33a01e2becfdfe25301d0c1a2f0c938019c97ece0f36901e1e6c7bdfd2d01c2dc8a8bdb6201c8dca9fbe2ac0101ec98dbd5e927019cdee3c7aa5901b88befebbbd20101ddece4b6e9350198f591d3df1901e58fca83e71e01fae7cbf69f0c01ed92b193c32b01ac80aadf8e86010188a3e3ddf56101efffc4da8c7501dd8eb1eef71a01ac94d1c1ee5101dae9fe86f47f0199efc2ccfb2d01ec89b3cead5301b4a8c493af4201eda4ea9ef13101e7b0a1a9c90801aca88fd1db030187c3878fff970101a28fbf91c28b0101e0dcf594a07901a9a7e1cffc8b0101b2daa8edcd090195b8a5ee9e25019bc5b5c4a4ac0101bccfd9ba9d1c01eca88380af01019ef2e3afa04b01c1c190c4f81601fea48df4af2401b99e8fe584310185eab2f7e7dd0101b8a1e8aa982501b499c1a0ca2001d4e38a94814601dfe7f4c9be1c01c298fbfea90301b6c7d2dab50e01aaef95baa14701e58fd9bdde0301d3f2ad93ee5701b0f29bbad632018d96c9e9ee3101f6e6d9dfd53f01dabedfcd8d5f01ef838084a96001ade9ddadea0601a3f99e9395220190ceffe1fe6001ecc9c59dc76a01d0b8becf931201c8fdc5ddd35d01d0e0d4ee801001b7e8aaa0e80701dea0ccd5bb0501d4aca8e7943701fad1abb4933a01e8819895ab4e01f0da82adc90d01bfe5f9bdcf7901b7cc9fffb0180192d4d1a6d30e01c4f7fff4e32501b8e588e1d70701948ff986fd3c01daa0cea3f15601f3a2b2e6fb0201a99dc2c39fd60101f2afc58e91f8010199e9bcd6a51e01d6d8b69f950501d1b4dee3a7b00101c2e29efee7860101b3dc99b0f83f01f2ec9dcaac0301e7a497dcbd1601bedfd088ec5001a7b787a8b02d01a1afad87d630019df7e8f18e020193c1a2ccd25201f1b798fac12e01cdd3cbd2fa7201fadfe391f22a01f0b9bcfbf81501b0a1fca9dc0e01c6d68cabc42101a78dc6f1fb0a01e8c8e489ef2e0197f0a5baed2b01a0cda9ebf2c90101dab0f48a997b01bac7e7f0914b01ef91ce90991c01b0d8eb825b01d387a6f8f73a018acb8bcee02b01d6ffcbebed9103019ccff1c9d80a01f5f9c1feca1601b59cb8dffbef0101acb2dc8d813301d4da878cb23501e4849dd39c0901c5b2ceff994f01f181dca6bf8d0101dbb5d7f3cc2a01d988b8c4934b01e1bcdaf0fc930301a7fdf6ac815901b887cfd8c75301d3c2afc79b5401b9d089db8bb101018eadc6a1d9810101ddf9e4e1800c01d2c09ae28eef0101889ca6cafc310195b7feedcc75019e929fa8fa75019782d6b1971f01b1bde9eadc2201dcfcb3c19e5e01e5e9a59985cf0101da82a1d3ac3401989f9585b4cf0301acb6bfdddcaf0101a1c9cef7f5cd01018e92be83ef1401c9ddadfec9f00101a48b8ab9c7cd0301dfefd4f58b6801da83918d840201facea0e5a6e10101f298f09a93cb0101a8a5a688f11001b4abf5ee838601019488b098e412019d968feaef5101fa8ce0b3b61c019fd5e5f7b29301019cb996d08ccc010197cfccd2e70b01efadb0a2ef3f01e88086e1d4a7020198cff6ab824301f686ffabf72b018ef1b7e89a820201a5c1a2f6ccf70201bbee8afcb8b70501d9cdddeff6c70101b4ce8afd9e810401a2908cd4c15701a4bca685fa5a01b5ca8eefe15601a49798b1a49b010188bea8de912e01989bb1acb5a20401eed0cde9ea860301a0b39aead5960101d893ecd98afc0401ccba938fa26b01d095fc92ae0801dee5a0bee76401a1c3b0e69bdd0201c3adfdb9c1f401018ddaf181a01f019dccc1c48ead020192f1bbb69a9801019dab9da6a19a0101e3afb8cba0a10101dc8dea9895cd0301f6b5c9f2abfb0101b6df928dc0ac0101d08faea8e6c50101c4bfe183ec5c01fcf6eab6ad7001e6c3e3d6c3df0201acbf9ad98fda0101edbbaf91c2830101c387b6cda2a2010196998096a6d70301f1c78f83c04001ee88a686c3d30101fef9cef9922401bbd0bbf3d34901f1888a92cace0201b4b59294982d0199afffe6bff803018ff9b386bdcd0401c39d918cf3940101a5b3aede8eb00301bff585c6ae970b01fec0fed4e497080181ffdbc39f2a019398bba184870601d49cdcb795c20501d384cbc8ceea0a01ece988a4e1ed0601e3829cbe89d80e018dcfb0cc91860201a7de8584a0b81d01c2ca9083fdb80301f6ee84f0c9960c01ecbda985f7fa07019c88edb7dfe70f01eacba3a8a1ae52014000105d07d386abe3f8051f01105d07019443ee3bb61e021065084300379c8be6eb0103106508e18cf18e7b87dd01041065086b0556af90bbdb0105106107afe11b60655073061065084fa325400606e10107106107adcc5c3f06137908106308ebb1cbc54b66f9000910610743d39c3a5c457f0a1065088b092bc83d26ea010b106508d501ff205fd7e0010c106708979904e1396f90030d106308e1be13740e6ffb000e1065085773855e10fdf0010f1065085f07330efb571902101063084723908e922df600111065084b6dcd248f3ac40112106508e595cb7e8c9efb0113106508a3ab70cb000def0114105d07afa0f7950a4d1f1510650897652670c01b060216106107d7f881cdbf517f1710650855a3d48b69480502181065084be6bfa3457bc801191065086d730211da18d6011a1065087f42f1a862a505021b106508a9713c1289a9dc011c106108abacfa16e62784001d106108b986405c80c181001e10650829a67312ffdff4011f10650891113eb5fd1e960120106508c948ab0dcfcc0a02211063089f4dc7a6b112f10022106508d998b3c14c83ec0123105b0719c151ad14b30f241065087bc04f9ee5f6f30125105f0707b37ef4b58a3f261063089ff95a1688f4ec0027106508fb19252c4d26e2012810650805271cbaa2fcd00129106508959dcd0ff1d8f9012a106508e947df4905a9dd012b10630869cd15eb222ff6002c105d0755c4cdeef185202d106508556dda435f4609022e106508bbd74f9dc1a80b022f1065084ba4f7d527fbff0130106108351dd7f565c28400311063087fb95318206fdf0032106508e389648bc347f50133106508a59e21552359ed01341061075bab3364c7b07735106508a9245c0e6ed9ff0136106308e73519a7658cf30037106508158b496b3cb3e50138105f0711b4e18f9b133939105f071ff975d4c7413a3a1065089b97ebc9c3f1dc013b106508ff171388a600fa013c106508fdffce8955eae8013d10650875a519b1cf7c07023e105f0711381a4c83b4433f1063087734114b2e95fa00', '01a2aeb5-0482-742c-bc7c-a96a3f63bb88', false, '2026-12-25 19:37:08.482405+00');
INSERT INTO muster.reports VALUES ('01a2aeb5-0483-7384-a864-d545e84f4623', 1, 1, '01a2aeb5-049b-7780-ad96-526e73286459', '\x5ea1f3b4011363da058047fe69160e98870fd12256cb330c46cc2110d6e23851', 0, '{0}', 1, 2, '\x754d2c89c7088876310abee220de99840b203c3dc7f0898f6d7d55848faf5b0b', '\x0101000100000102010104010100000000000000400100000000000000400100018080808080808080c0010100', '01a2aeb5-0504-73cb-af57-503b2bfbfbce', false, '2026-12-25 19:37:08.612546+00');
INSERT INTO muster.reports VALUES ('01a2aeb5-0483-7384-a864-d545e84f4623', 0, 2, '01a2aeb5-0484-7392-9271-10b75b33af99', '\x5ea1f3b4011363da058047fe69160e98870fd12256cb330c46cc2110d6e23851', 0, '{0}', 0, 1, '\xd801cc6b5dcd194b6beafee3d0d4b9088db7c7e9d7d4bb39e57aff8a65e14653', '\x0101000100000102010104010100000000000000400000000000000000400000018080808080808080c0010100', '01a2aeb5-051a-71c4-bdf1-2b599160041a', false, '2026-12-25 19:37:08.635008+00');
INSERT INTO muster.reports VALUES ('01a2aeb5-0483-7384-a864-d545e84f4623', 2, 3, '01a2aeb5-051d-727f-9542-7717f6a9c96e', '\x5ea1f3b4011363da058047fe69160e98870fd12256cb330c46cc2110d6e23851', 0, '{0}', 2, 3, '\x61bbde7d93e7a2f48aeaa970c274eb2b53842ffa08e6144c43293909e58763b3', '\x0101000100000102010104010100000000000000400200000000000000400200018080808080808080c0010100', '01a2aeb5-0533-7672-8e1d-162a63b50556', false, '2026-12-25 19:37:08.659438+00');
INSERT INTO muster.reports VALUES ('01a2aeb5-09e4-7ca8-a04a-d0f34de5cecf', 2, 1, '01a2aeb5-09f8-77bf-8efd-d7d2dfedc43f', '\x627f17d893e5697a4ba2208bc80b0292e7f58d8120eb353c1b55429db9c6b196', 0, '{0}', 100, 150, '\xcb11db0c3899c2079244119f7d32fac85b3a60f27d361719f8867450e81ae128', '\x01010032000002000100000100000000000000000064000000000000000064000180808080808080808001326508057116dff1a83906cb010f4541216d746bfd8d0f67ecb648cc00d8c86793b2a90040695220918f592d1640680032d8919f9ba9b6aa80c0010195e6e6f1f8c1b80101fdcbeef5deb8b90101eccffdfd857e01e883a8bfeaef3301ce8f8db491847001e2eea8bbcbd02d01c1d8c3b2c2ee3001e1aedb81b2800901bdadc084ec892d01bad3c48ce18f6401a7e8cf939af90401eab5b5a5e2ae0501aca898b9f8f211019ecae2bcf3f61d01abe8d7f9b2e617019efaf18fd0e61701d5eea8a2add40b019484fedce5fd0101eb83b7ed9ba40501aff9a2a3e8f11b01a1e4e2f8cda00c01f692b6fb8bc40b01af9ae693a7de1201e09eb4c68e8a0501b9ce808b92dd0201ad88acf5cec30d01b6f5a7eca6cb0601fea898c0cfe60901cef496edaef10701f7b680b09ee40901afe3e4c9abd20101dedfceae835d01ae9ddcf6d30e01d3bb95bda4ed16018db8debddfd6090193e1d0d580cc1101f2a0f6ccc0a61b01f397e5a6bbd80f0195ebe2cec3da0201aa9ecd8de24101e8fbebed829f0301f6d285e79dd40801f194d58bb4f60201d0d38b88dded0701b4b1f8aacd990b01bce791c19bf30701a7fe8eadd5a20801878bf9a8ebbfb70101909d89eccdc20a0100', '01a2aeb5-0a1f-7006-98e6-b6e3ef78d0ae', false, '2026-12-25 19:37:09.922322+00');
INSERT INTO muster.reports VALUES ('01a2aeb5-09e4-7ca8-a04a-d0f34de5cecf', 3, 2, '01a2aeb5-09f8-77bf-8efd-d7d3e08f1858', '\x627f17d893e5697a4ba2208bc80b0292e7f58d8120eb353c1b55429db9c6b196', 0, '{0}', 150, 200, '\xa40fa8d742476f55039b0ce7d1d1938cb35e037c24ba9f05ca1c4044b1fbb1bd', '\x010100320000020001000001000000000000000000960100000000000000009601000180808080808080808001326508fd3bdfc0aed00b06cb010f63f838eeaef312a3c840f0117cc2006c4a38d66b7df03fa801d0cc4348d43a14409b010032ec94e1b1bdad9ff8bf0101fce8e5f0978bb80701b2cef4db8eafcb0201a4b0e6b4bcc8b501019e8981c2d9962101ede2e3998fa51d01afe592e2dcc61901bfd3a9bcf88d7c01ddf6d0bd96b30f0196ecc49383f71101c8c2958b9b8f1301bcfb829e98a7160197cdda87cbae13019996f4a0a41a01a4fcfdd8847b0184e5fa90dcea1201bbadefceafbe0301c3f7cfb0ded502019780838cffe823019ccc8ea2dcfe0501d49a8bbb84b91001a583f1c2b2d10901e886bef9ffab1601c293edabb5a3330192a488d4a1d95601b6eefb9ebdb704018df8c2929c860501a28db2de8eb40c0189d0e1f4f2ee0201e2c3efef9c840601cef58299e7e60101d88a83b5a7c105018bded385d4df09018dc593ffb3b60a0190d081ada68b0501a1c2e0d5aff20101ab859cc1af91020190d0bbdccff506019afe89d0b8ed0101aec3c4f983d70801ed9be7c6e2d6030184d6ebb0bdc034018f8bad95b5921c0185ab8bc3a6e71a01c9e680bc91e40701dcd09bf7f49601019488b098e4120188cae4dfca9f1f01c4beb2aee0c30f019880af87a0ed090100', '01a2aeb5-0a2c-7131-981a-13d55358db7f', false, '2026-12-25 19:37:09.932879+00');
INSERT INTO muster.results VALUES ('01a2aeb5-0438-74a0-b6bc-6866057c2d69', 1, '{"digest":"a9ea131720acf6a6f60caf884d21f9d174d3017ac442c2873da025fba9c0ad5e","intent_hash":"c1aa6affd944027fd6eb44f09a3fe1cb94bf719369184ec3e882134f57837770","engine_version":"formula/1","stopped":"decided","provisional":false,"iterations":1280,"objective":"margin","goal":"maximize","winner":"baseline","warnings":["a few values dominate the variance of `margin` in `baseline`, so its interval may be too narrow"],"variants":[{"name":"baseline","iterations":1152,"invalid":0,"invalid_iterations":[],"fresh_iterations":1024,"rank":1,"tied_with_best":true,"delta":{"mean":0.0,"error":0.0},"metrics":{"breaks":{"mean":0.0009765625,"error":0.002702101810424653,"low":0.00002472411621365876,"high":0.0054289277370629645,"std_dev":0.03125,"min":0.0,"max":1.0,"min_iteration":128,"max_iteration":945,"quantiles":{"0.01":0.0,"0.025":0.0,"0.05":0.0,"0.25":0.0,"0.5":0.0,"0.75":0.0,"0.95":0.0,"0.975":0.0,"0.99":0.0},"histogram":null},"margin":{"mean":3.854392283292547,"error":0.046858388536100234,"low":3.807533894756447,"high":3.901250671828647,"std_dev":0.7641438219507745,"min":-1.70942372571331,"max":6.045123953473611,"min_iteration":945,"max_iteration":629,"quantiles":{"0.01":1.6116690408563294,"0.025":2.075631581800338,"0.05":2.5339256637749585,"0.25":3.452361910312076,"0.5":3.933266521696776,"0.75":4.366551192263769,"0.95":4.940215352282582,"0.975":5.123416560842632,"0.99":5.320046883325821},"histogram":{"low":0.7155599515995243,"high":5.723399702043007,"counts":[3,2,2,2,3,6,9,10,18,30,44,49,62,103,112,144,114,98,103,51,29,18,5,5]}}}},{"name":"weak","iterations":128,"invalid":0,"invalid_iterations":[],"rank":2,"tied_with_best":false,"delta":{"mean":-1.0654781597990899,"error":0.08556024202339518},"metrics":{"breaks":{"mean":0.0,"error":0.01420402672177197,"low":0.0,"high":0.02840805344354394,"std_dev":0.0,"min":0.0,"max":0.0,"min_iteration":0,"max_iteration":0,"quantiles":{"0.01":0.0,"0.025":0.0,"0.05":0.0,"0.25":0.0,"0.5":0.0,"0.75":0.0,"0.95":0.0,"0.975":0.0,"0.99":0.0},"histogram":null},"margin":{"mean":2.9089618629654717,"error":0.094352094133172,"low":2.8146097688322995,"high":3.003313957098644,"std_dev":0.5394489343626614,"min":0.8992154175291205,"max":3.6604866799489386,"min_iteration":4,"max_iteration":50,"quantiles":{"0.01":1.0488173860204757,"0.025":1.2787791327281144,"0.05":1.9810277217491832,"0.25":2.551593799668712,"0.5":3.0919242476135294,"0.75":3.2727021683366626,"0.95":3.5409600365384994,"0.975":3.6141060084221364,"0.99":3.646084974106889},"histogram":{"low":0.8992154175291205,"high":3.6604866799489386,"counts":[1,1,0,2,0,0,0,2,0,2,3,5,3,9,4,6,7,10,7,26,16,8,10,6]}}}}],"audit":{"strangers_share":0.0,"unaudited_share":0.0,"flagged":false,"revision":1}}');
INSERT INTO muster.results VALUES ('01a2aeb5-0483-7384-a864-d545e84f4623', 1, '{"digest":"b3ebfd8e9f13307c646c0226bb62e42dc977030c0d5e68e6034694fe1e887ef4","intent_hash":"690653c0ef7badcaffe6468847abf4fca94f868dac2e1a3858f0323fb1e342a7","engine_version":"wasm/1","stopped":"iterations","provisional":false,"iterations":3,"objective":"y","goal":"maximize","winner":null,"warnings":[],"variants":[{"name":"baseline","iterations":3,"invalid":0,"invalid_iterations":[],"metrics":{"y":{"mean":2.0,"error":0.0,"low":2.0,"high":2.0,"std_dev":0.0,"min":2.0,"max":2.0,"min_iteration":0,"max_iteration":0,"quantiles":{"0.01":2.0,"0.025":2.0,"0.05":2.0,"0.25":2.0,"0.5":2.0,"0.75":2.0,"0.95":2.0,"0.975":2.0,"0.99":2.0},"histogram":null}}}],"audit":{"strangers_share":0.0,"unaudited_share":0.0,"flagged":false,"revision":1}}');
INSERT INTO muster.rounds VALUES ('01a2aeb5-0438-74a0-b6bc-6866057c2d69', 0, '{0,1}', 0, 128, 1, '\x01020080010000020001000001000000000000000000000000000000000000000001808080808080808080018001630813e45f7bcde9f207c5010ea764c254abb5569e637342d6114114153976547cfd3f4c5220918f592d16406800800194aae4b1c78adffebf010190c9b3dbbcc37801b49e878ea5e85201e7f5c9e7fec85601f1a9d3a4a0ed0d01ba92b8dbb8c48d0201eccffdfd857e01eaf3b3d5cacf3c01d583d4c3e52701c1a195c4f5951d018cfc81fff3e31901ca96a6d1f4d12101f8bdbdddb0d0080195a5f38e961101d384bfd9a6cf0501a6e3d9b7add90901bc8bcf839ef723018c92e592bcb1190197bcf197dc3a019e8aed87aa821701cdd3abfcd5d20b01c6a6e2a1a2d61401c2cfe899db931801858cc8f19c940501a68494c5809f1301c2be92a5c86501d1f3f98aadf6010198c6c1d2b3bc1b0184f4b187c2891201f584f99fbcc40101f5ecabddefa1080187cfce8696b40801df90eaa9fbe60b01e7c99be0ecf102018fbed49edce00601d6948ce6bca8010193d1b8de8eab230198d2e481ccac0101f2d9af86b1d41601b1fcdbd68ee60201c5fae2f2e0f10301deffd38882d901019593c2eaa2b00b01d1c293d8d9c90501daa4c8c4d1930501abb3e6f0ec8d0a01aabbc2b1c0c601019484fedce5fd0101f5b8f6aad6e20f01c3ced3d7bc2b01e0da96b5a56b01f9a09493bb380186f6dccb98ff0701838488faf7e40701b7cee0f7e09705019ddab3d0c62501fec08b9dc9be0101c3ac94ecb8d802019baae2d8e0f7120196d1e8ddf6f60d01d3f1e1fcb3850201bcfbb7faee8a05018a809bdafd5601d7fcc7ef85c90101aec1c9db820e01b4b89d90efa802018689d2d2fbc301019ec2d2db89d8010188ebb491b2cc0201d0b4a6f4f9cd0101c1f8b8a291860501c2acce81937a01bb9cd7fc8fb9040190d59ab7f2f30301fd83e3f1c77701a3cec898dfe00201bedc98b0ce39018fe4e092d9fa020186bcb4f3eadc0701df8da1d8ebee0201d1fde0be9d8f0401dbb6fdf6a512019ef1c6c8946a01b6bba08af15501dedfceae835d01ae9ddcf6d30e01fabbbcdbd30301aa938590c2dc03018b80d4cbd6aa0e0197cc819aa8f80301e19de6cca7ea0901b9baf6dcc7560184c1e7f29bff010183eac1bbfbd40401f197d5f8b5af09019b9ed2aeb3c80101e1acc6b197f50101aa88d2f4b2f90401df97c6fdfdc60101888ffcd5ac5401aff5d692f39d0401b7e78ffa8b6a01a890af9ca3aa0201e5efead0e4c21a0195ebe2cec3da0201efdee4a6a10701bbbfe8e6c03a01b3ec86a1fdb603019cf7bfbfd7b20b01e6cfb2d8a9ba0501ea83d9afb3b30201c1afd891bce70a01f1bd9d8ba59b03019c95b9f9e1ce0101bda5a7fa8c0701879eeecec6c42201b4f6c3fee3b30601a2b29d89f37b01caac87e8f0ae0601ffa6c3f4d1a50101939ef9a4e8b80d01c7d3e39991a9090182ab8eb395900201eaceadf192c20e01d1a6988482892501db84d0edfd7401fbc8a0a9d79b4401909d89eccdc20a0140000265073178008223e93d01026507df018269714f400202630709161f8c89c21e030263072bfe607436e61a040261074dd41d8b0efd090502630703e47c6af8a62006026107d59c8b2f8f1e1007026307d3362e2b38971c08026307833db62bb33120090263077f6c4126c558200a026307495d283fee8e220b02610745d44d16827a100c02630707b656f232a0170d02610787a754a52602100e026507d12c51f092243d0f025f075307016f53c10810026507dd4bce1bf3ef41110263079f66758b57581e12026507e74a726bfd05421302630739af7c89bde8271402650739ea3b59a5dc3e150265073f11869204103916026507c985b63e4dfa3d170263070529d3bd8ccf2718026107d51cdcefa6a611190265075d63ecc1023c3d1a026307691b3f779da2231b026107179f7d1579d80f1c025f0793a0129fd34f081d02630701dbc810ba54181e02610717dc018338ff0e1f02650779f25e164d1544200265076f34f7d603d14421025f07ffdf6e6523900922025f07bbbb6c8d3178072302650743f7c970e14e3324025f076b4d3fae7f72092502590795e945f8a6ee002602610705b581cbff910e27026507090feeab645d3728026507ade296304bd047290261077788f95626170d2a0261071331479713020f2b02630791afd63fe6ce232c0265073792f7d60930382d026507f3f6b2e8122b3f2e02650707c5eeb38e73372f026507a906d50dcac049300265076b796b5374a1443102650727efc254be7b403202650731f363e03ffb4033025b073d70b8f2cf1902340263078dc4a94a881820350263078f3baf64d30f2236025f074be7ea55190d08370263079f8736f26d91223802630717936869bee81e39026107ed463fa5c2ea113a0263071169c4937f2d223b0257069b526945de7b3c0265079157472dddbf423d0263076d96e4e7b3281d3e02630737eb1261a2e41c3f026307cdbc61a0aecd1f0180010000020001000001000000000000000000000000000000000000000001808080808080808080018001650885e2fd0ae6c6a20bcb010f9b1486ded5d74ecaf4f26a7a06180100174b695fc6ec3f0430988e3dad480d403200800180aeaccaf6cbb1f6bf0101c8b6ef9fd5b280020188d0c9ec8695d801019ec79286bfa81301e28db8b2fec0a00401dc80a69b93be050188b082d4fe8da90101f9d5d1aeeeb21901ed9ab6b893c81b0180c8f7d0d7ca0401b6c0ae8cd9ed2501bdb1a08c90860d01ddf48ffae1f01601e6df8581ad9a0601d3aca0d08bbd0a01effaade6e1f70501f5a4a2ba8ecd16018ccf92aef7aa0901e1e8adbef7830301b6deaea2989e27018784cfc1898f1501f49ccd9ea9c40201f88b88ccafc50201d7d28db1f3950201fedcd2feb48d0401a0b08af588b00201d6baac8cda8f0701ac90e9cb81870701b9889ed19ed30b01af89d8de8bd90201c8f3b3b8b0c90801e494ddb8dfdf0101b2cdad97ffb22901c7d6e5f69dad0201f4cdb5b1b2e6050183b2aa848cb41401ac8286baa3a40601a8fb97cfc5d4060181cc9298cfc21a018bb8d08befcf0501e68ab0f7a3ae0501d393e5efa794010183a6ba82dbb70301ecadbdd5dbb80801aee3daf997f20f01c7f2fba2cf8d06019593f28b9d880301c8d7f7d9a9a8050198a08be8c9d10201f085e4b8a5ba0b0196d4e9d6bce40b019fa1d98cb8e50701f1fe96d79cf00b01baa79bf5bf8b010194ef92d3aa2001b688cd99eeae110192c1b9d5d4f30401a4edf6aa87df0801aace87b2f59e0201939684a890df0401c7e8c4b2bdda0201eef8eac0a68b1201bcf1bad6e1b605018ed4b194d8db0101ba9fffedd52401e1e882e4d6f60101a6e1aacef7bb0201b1bad0d4bf5001d896fe93964801af9bdabfb9dc0401b49aa8fc8d7501b5ccba9bb3fd05019de59097977501ca999c81f62b01a3f2abc6806f01b8c59fe78c800201d88ecde3e0820201acc2e4fedefd0301cd9fdebce2b40101aecb98adc9c90401938ecdc489860101ddc4f6f6dfc80101b0c181edc90901b9c8dad8c8f30301eebcfe8784a20401a4dbe4d4acf80301a1dabf8fe7990101bffdd3da9df70301dfdedadce6e70501dbddb0bd92e40801e8f09ab1cbe00301b8e4ab8e88cc020185ddfbe3919a0501c5a7d9cbfc4501a2e9cad1a2a10c01d288c9f8900801d2efd99f8d920601adb9e4f0d05901e9849c9a9bae0101d6b3ca87efec0301afb2c588bdb20101cafea5a2dbec0101a5c0a3b187350196a183a9e8a80501dfcc98ccbacc0701fbe5afd0909e0f01f2e9a5d4e9b40f01ccb1fee98c920d01caca96c0be900101d287feddb8dc02019fa881c8e83f01b6e6899fc3b30101acb0cebaad880401f1e6a4efe280080197d7e7a2f89d060192d7ccdabddc040194b6d7e08ed0010183cb828bb50601dfb882c2e9960d01bcfdcdf5a892060196869db4f4de090189ffa7f6dfb40501e39e879decab1301a0ce99dbbfe40b01c5c381f9aca90601edaa91e6f4d70601a8bfe79aeed70901a592f3a1eaaf0701400002610773c90f42d4ca0a01026507ad0f8cbe46c62f02026507cdb549dcf4c62e03025f072f49de928a4d0504026107ed94d1277db9060502630721f1d899539e1a06026507910ea96be61e3407025d07d73dda477998020802630761a288cd0b3218090263076dc0ea75c903180a02630757a2429eb63f1a0b026107c7f93fc1b41b0c0c025d0735c2591d1841020d026307b75995f42fab190e026507034afc7367ba300f026507bf47f7ced5d02f100265076378db38c1692f110265072d93e805c1d727120265071df014bfc1302b1302650735687c9ccf363414026307513c1e6673be1815026507790a20965c192716026507d5ef3084210a2a170261071b27758c2f230e18026507f18f8c94eb373519026507ed91cffd66ca2a1a02630769969753a57e151b0263070703d9a31a45191c0265076fe78cfe2c9a341d0261074961e3ac177a091e026307170a09bc1ac9161f0265079b1f5501004a2c2002650743cb5b67baae3721026507af4526b2be413322026507dbf0388ba1332d23026507d1dd0e3132c42e24026507c5b3e83fa8f732250261073bec2ed695b20a26026307517c8f5efcb414270265076fbda51d07a22a28026507a9c95324f0332d290261076734795654b4082a025f07157e72dc37f4042b025d0741ca9a803153032c026507a7b4ecec4d442f2d026507873af0e0389c2a2e026507ed9802f7a024272f025d070f3696faf4b80230026507432412c82f223231026507c5894f5cd2372d320265075986ff4ad69536330265072f6e4c85e6413334026307f1563e2b6a421735025f070d1df0d2d3ac063602650725dcd808629a3837026307f5332b63083e19380263071597ae45b3711439026507715dbf8f46ca2f3a026107cf0fc078c4c40b3b0259074169a1dbd3a6003c025f07ef850fd68946063d0261079d54a581d4e50c3e025f075d364cd507ae063f026307ab7430e7816114', 0);
INSERT INTO muster.rounds VALUES ('01a2aeb5-0438-74a0-b6bc-6866057c2d69', 1, '{0}', 128, 1152, 2, '\x010100800800000200010100010100000000000000008001000000000000f03fb107000280808080808080808001ff0780808080808080f83f0167092d768facf85caef600cf010f256217a102d77431cc4d50e53cc23d4c1f4fb1cc59fbbfb107d6bd41f9342e1840f504008008b3c1c3f5b4c6a982400195dff5e8aaf58ff17f01d896f6bab0e34101b0cf94e390fba30201a4fdbab5e58e5101f890e2ffb684af01018ab696c98df9cb01019ea78d8591ef070180a0ebc5e2e5d70101f8a7b4d182fb0d01fec9f8b796b6990101aebb81d9c2f03001e2c296c88dfa5c01dce3a982b4b87801fea4bde5e8d30601ecf8bbbf92c62701f0e6c090c7f10b019893aefab6dd2401c4c2ea8aadde030197e5b2bceba40601dddca38f8bae0301c8befced97c50801b6dcf4fdd7870e0194b0c1beedd81e0191bca59ce8c00801bfffeb988d8c0401fec084b1b3e507019e8fddaca0c50c01a0dcd58fa6dd2d01fff6d0d3f0f1110198b2fe9a97a40c01b1d7cffbb1c60801b1a5ecf2f8d61b01f9a5b4f480af0101e8bb80fca6f20201bed6cf8ce73001a7c68fd28da5100182aba2c6e8f70201e7f0e8899cb10201ccefa3f5938c0101bb89abb4cdd20301a7d9cfa2dead0801d6f79eecd8fc0a0183b89a92f0b6050183fcdd88998c0701fbfd8799bba601019ddeda89ca8a07018fe0c8afc7c71001dcd8b4bdff700193a2f5e6882f01c0b88fa3c4f40701eaa5c4dcd89d0501afee88cdb52001c185acdca5df0101f8d699f78dfb070182f8dfd1cdbd07019bdafa87d2970d01f8a680aeeb880101c2c6a8dcb38f0401a2d4c5b486ef0101c3b18d9effa90e019ed8c8cdb83201ef86e5c3a1f90f01a6a189b4b99c0101d988d9aee6190194cc95ababff0a01eac3bcd9d5810f01fafad580bc9c0201ecc2c1b5a84a01cdede99aba1301ca93879adad60101b9c6c5b985c202018be1dddee2420183bbb2a1bc860201f5d5a3f3886301f9fcb4a2bb1a01bca3f4f0ec5401c7ffedd3d63201ea8fb2c2b0a50101eeb684f59592010187ff83e5f014019cdaaf9afbf1050180feeb92cf3501928caed7f78c02019a9086d6fdc00801ca98a5a1e9c40201beebc9a7f6b71101cafd8cd6ecc80701aaa7dafedccf0101cef4c38df8ec0101e6d1b498a1940201a799f7a5fed70301fc81a4aa8c8d05018fc5c981fa860401b8cae1f5e23e01abc6aaf6cb870101879a86ec8e0201b895f8fe819b02018c8799e480f90101b5ddbeeca8d60301e3caaa8c9da70101dcd3a1a4b28b0801c8afd9b8f71e01a288e29cd28e020191c29baab0d10201918bc9e1b5990101e5be9dd5c143018fa1cabcbd3501acf29f9db3a5050182d8cfb2d0c80201a096a7ae9de50101fccbe4a088b40401ee9ac4fdcad00301b6d9f7f2e9e50301e9878aa090480189bbf1baa89a0201c0f3ac89cac20101e9848afd96a70101bf8ba6dfdf5b01b0f8f9d2928a0201a6dcfa8e9e0b0184dd83a5bf2901b8d38ff7e3cd010186f2cbb3a20501918bcbc281860101ad9fd2fd89190188d49bbf8ca00601f6929efff98103018ea2dc8cde1101a4b8d3fa90a60201e9e9baffc6ea0101a38da59da5fc0201d4a9cce2cf7801829b8eccb3e40201eea2b2de80ed0801edc28daaa91a019df9eba7d0cf0101b3e4fe82edc20c01e1c1ee8efc0201beede1e6ebb70501c4b2ebaad0890401fca5ec96e7ef0101dcf7c4cbff7501f6a183bdc2050190abc48df6d40201c6dce99dd5740199d4eee795a4050180f4ae8d9cf10201c3b7ddd78bc6030185b5aa84e3d80101b0bd90e0d83c01d7bfb3a1a39f0401a0a3b6d9ffc90101c0eb8bacb92601e6f1a281c30301dc82fa874101cceab881f19b0101d8b6ea8f8804019cf3bdb4f61a01aab481bdd90c01f4fa9dadca0c01b5b7a799943c01c4ec9093e9a50101cfad8bfdcbf1010184acc9e4c12001a2cfd08ae72301aaaf80d68d0c01eccccbadbc71018b8a90d7e1160187f5b4fd86d9020182e9ccaba2d30401e7b09bea8647019fb7ded4e18a0201fe9a96ccfafe040186f4abc9d00b01e7f0f6cadf6201bfe7989fb5e40501e2dcf7878e98020196daf8939acc0201debfcaadb8c00601cce695eac14401de8dcbff9e9a0301f18b8799caf00101d5ac8feadeaf0101b1ab97d3a69602018096e4eca9d303019885d88eda1301a8c2c08e4201b3f4c1b9d08a0101e0dbe0ae8b5101c2db84bb935901e6fdbeb0c4f70101a9b6a9dbaca80401a8f0abe4b939019fcef8fb8c350198b2e0c0f72301e691c8b796fc0101fea8ded5bff20201abe9f69b95890101aca8bc9cfab301019bf5e08bd5890501f686b9e3b81e01f8c7dbb3a797010196abbde4998c0401cbbabdf3bfe80301918792fbc16801c388e5bb99d40401eae7a6e7d7c8010197d1b6a3b21901beeda6ee95ca020197b28586f9880101f7d8e9f7f33a01d282d8fa9ca40101e383d6efd0690199bc8eb4bd5101b2add4869b2401a794c3a4d55a01d6d1f492d8840301f9d79aaa9f9e0301e6ecb0ee8d800101b0d7a6838f9e0101d4abd2f4f9970101f4adb097f9800101b2eaa0acee990201fec4c6d6a0bf0201d490dfb6da0f01e4cdf9dfd6df03018cfdebecd41001f6d3e592fc9c06019bc6f2ed97ab0101bba9dfdf88d70301d59ee3aad8850101b1aee58488d2010198c6bdecbd8c0101dabb81edaa2001c885b0d6e8f5050190eef1fdc20801d9d0f5bba25601f3d3b5a3a5960101aa8cfc8df8820201f68cc080d44301aab6f7bec4fb0101f692c397921601ac89f6a4d5de01018acdf2b78b7401b2a9e283a39f0101af98f3f9c601018cf380c486280183f0d8e59f3d01cccafa94ab4601ac83c08f90d10101a1bce9c8fd960101a5eac995fdb70201e897bad0d65801f1f0bc929b1c01fff7fe83ef3e019b8f8181a1250189e7e6b9d4e6010184eeaaaad5d30101eac598bc822201da8383f1c9e90101eb93a1d7fabf0201c3cbf4ffb76501c2f3c7ba972f01ecfcffd48d980101fcd3bbacee860101cff2be8eb53a01df8c93959aba0301eceba4bcbc88030192a8d8eec66d01f2e99d87d19d020187fdfdc9a30c0190a0ced7c39b01019bd8efafc2670198def5ed8cde0101e08fd2dfeaae0301eecbe9df905901dec1b397d84f01d9f79a93a72b01e5d18fce9efa0101db8ceca5b9df0101988888b8ed50019996f4a0a41a01d9f69fd8b14c01cb85de80d32e01a8dcedb5bc210183f7f49ce0980101f7d290fdaf1801baf094c1f37001ffa3cac8e3e00101fbca9ab3bfc101018ad6e1e7950401f091dc9da11401b09dfbd2b0a90401feae8d9b87980101c19ca395cc5d019a8194cfb2a60101e3c4ecc68c7001fceae8f9b81f01cabdaebbf8ce01019ae386b4ec890201e8bc85fce03e01cee699e8f12f01dea3a2a1fb8c0101e2bde89ad5a30101e9869a98ce2201c4deb0929f3b01fbe4b3e1d22a018d95aeecf24a01e184dce2dea6010199f9a0eed72f01c1fff091e20901f88feee4d4830101a1dc87d5ba5701a2858ad2806601fd8fc1bfd11d01b1f7f6cc8c6f01d7ecf4dea73d01d490b69eb43401cdbae6c8ce860301b1ffe4abd9c00101fa979dcddd4c01c8e39de9a0f70101d482a3d29a2a01cea8f9ebe57601e28ec59b894d01adad95bdbcdf010187cb8fdad62a01ebcbfbf5b5b201018798db869b85040185b0b58ca81d019ad89dc5ffe50201a9b1d3dbf1ef01018b959ba68d90010192d9c98bcb3d01d39eaa8ba31c01c8ef949bef70018aeae485db1901ac82c3ecd01401aeb4f28aac1801b8c9afb9b4e20101faada689944e01c989a9808fb4010184e1a2b78904018181adb693a40101b58489aad0cc0101bb9d93d0ddc40101beb18cf3872c01aeded89df95001a9fda1b9f5b30101d1b0fcfbfb2501b299f7c8901c01f3e6cc9ebc7c01d6f0b3a4bf4a01bfe4f9fab90b0192efe688ed3001b6c5b3cc87c00201ead19783990701b4bdc891894001cc83e8b4b8890201868ce7b1f3e7010196b4c4b3a31601bb848e9889d20101d1ffc8c493be0201e8bcf09f923e01f4bdb3c0967101c4af9aa3e4090195f6f3aaf3aa0201868afab0c77901d0cf93c8c41401c5d99ee1c50c0190ecb483e1d20201ded2ecd3a325018e84d1ba820901dda9a8bed7930101b3b2eddaff440185e8ab95931201aab3e9c9d92401d5e6fcbae60601f6819ee0b9d902019caeb4c9b72a0182c3f5cae54b01ecc5dcdf9f4901a787e3f6880b01f5a78e9bf47701d0848cb4fc3f0186ecc7eddb1701a9d8f895eebb0101edb9e395eb4801b39ece889ea20101c1ebaec7ed2d018c9db9f13901a49193e5b3ad0201f686f9f8d80401e4cfa58a8c110185c0bbaccac20201f3f0bfd4826201b4a6e9b3822001d3a9ceb1a8b50201e39dcbc2c57701ca89cca5bb0801f9d486b2f6a3010196e59693ddc90201e3dab7cff02101c5c7d4aed97b01cdbad5f0cf0e01c087afc8ca0701ab94de92f7fc0101c7eadd92cb2001a2e5e0dfda8e0401ea8cb6ccec28019488bba4d60b01d0b7b680faca0201a1c38ef3fc3c01c9f2f78cfd5a01eef2f5f59c940201c0d2aabd855c01f9cb9da2b41701a1e4b8e0a3cb0201f6b8bfee803801e8eadb85bf1401a69dca80e68c0301cdb09d87c0800501bfa2ddecaee30101fdd5d084e46101f28beaa2b85e01c3b1b4c38b1d0198e7a5f18ea60101a7b78b94dba40101c1ffac8eacc50101f495e4c4e57701ddedf1ec2001dbe590a0e83401eec09bb7a00d01bbbdee98e1820201e8e1dcd2a9d70101f6bceaa1896901d996f0ef832201fabd979d8c1f01b981d3fddf0c01f198c8bb3801baf2bff7b9170184a1dbb1943901a48282aece7d01989fa2c6cb1d01b697f8e0d6830101cfeef1f0a35a01a3eda3b3d23b01d6f9cacbc4950201edf291a2ae0b01ef8b968be3c20101f1ab989beb6e01ff96e7ae837c0186c5fcb3816601a8ddec87ab7401a89fe8edd41701c395d7eaa5d101018ac885e2f62901a1fad887dc4301a6fe97fd962f01e2dcefe6a3dd0201beb0c6f6fc5801da8bba8dbc5a01abbefaa3fc1a01e8fcdae4a26701998da1b3d36901fab3e0e0f00201fafb8be9892a0194cee7bd910d01f0d2edefbdce0101aedc8991d2e30101e6f1afb1876501ceb3adfef8460192dd8f92b57f018cfdaffacfed0101b6b9e4d6e21d01a0c3bfe6cb9a0101defae290f2f30201acc6f2bf827e0189f0a2b6907b01d9d9b6b6e91c01e2d5ebd6c60301aacac7ccdf0d01bfe4eca086a10201c7edd6fec8080198fbd8a3814d01ea8185a2ff920101a0aba9b7e33201cc9fe6ffac360198819df99f5d01a390c3d0cdc50101ac9196aba96b01bb91a3eef04f018194e590ca930101c69794c9be7201f6c8bba6dc2601dfeca1b5f26e01fadb91d8bd1c01a4aff19bc8e30101fbecebada910019ca6dbe8ee4301cb87e88ad04e01eeffb9ceb5cc0101add9abd7c40e01bfa0e7d5afe102018cd8d7c5ad2801f8bcebdaf344018de7d29fa543018ba6e2ebd70e01969eb0afab2c018fbda289967201c587b2c18a4601fcd7d9a5985401fbd2a38f812501ffedbbe5ae0f01d5defd8eee3d018f84dbd893460191d1ac9ae237018d97e3ad9b0801aadab2d7f31601fcc08296e25c01c5f6d892882001a4d0feefa67301e5b99aafe61101b7caeba6d45001a0b68ed2a3e50201f9a8cde7e45101c0eeceaff92701e1efe8bffe4001e7b2f09b984a01f489a2c7f21801a193d5d5b74a0194e683bedbb90101e3b9d2c9ba5a0182bfc8cebb2001a29ac3a7ba0701fcfd96a0aca60101dcd0b8a48f6801ee82aae086cf0101b6dbb3d5f95501c2b187e6ec480184f0beb6d03001f294cea4c97201c4a4a3dbce3101f28793f58c2901e8a8bab7ca7d018fae86f1fd29019999bbb0ba2201c9be8bfa4101e0f5a6fefd3701c2a1ecf8a36d01bb9ab7a4c8b90101d8aa8f829a850201e2889881ab5101eafba69fe94301a8c6b494950101c4c8d7c6841001f2a9dddf83130192bf8ad7a73701ebaae3e6f43001c3ebb7d395960101ba9e84b8b07501d182fbb3ae1901eba0c7ffe69f0101c3fbccb79b7001dbaf9ac4d20a01928be7c986dc0201a4ecc7b6be0801caa4d8e0f5ca0101cedbe5a09518018ed7ff99c92501ecf6eda59d0501b0ebd3b8c81a01dc8df586ad2201c4cdc8c9963f01dccec7bdae810101bba0e3fdb206019dccb392a826019995cdc9803301a989dab3f73201eef2e9e88c3d01b9c090ae830401c39a98a39b2701fbead2b7c11401d1fb9fa99d0b018c888399b93a01da8bb4d3cf0501cac6a6cdb14901daae8997961a01cfbea1dd5e01ddc991a89203019ac0d3c1fc0c01b7e2b3f2931501cb8de6e4c2140182b2aa9d872c01d0dceaab88870101fae5a3e9f3030181b2be92af3d01fd99b4d7fea40101a4a7e2dcf51101a5e2acaabb7401e096b8e7e830019690f3ffdf0801d2baebd5fb0501dfc8da9cf54b01e6b8afb79b5301d285aab2eb1101b083d1db981d018e9687efcb3501eaffa0aa833701d0dfb7cf806901f8d9defef81001f5b2d984c90b019beeb0ca9a78018ad1b6b1cf1601bbaad2b3912e01bdf4dfd2e55b01b488bdf7d6910101e9c1eb9deb1201fbfabfc4df4201abcbf5ddd509018f8d8da3b21e0182a9e589dd4a01f8a6bde7bc8e0101d8f6a699b93e01ccc7d5b09b1701daf4eca08c2601ceb9f6ec976f01c5d6959caf0601b2caccfdc80901d7e78f899d6001d3fc85a6af1401d5e9a7e73b01b8cb96a4a997010186baffdcec2001faf1c3b4bc1501ef90bcefa35201b3dcd9f7b80201e3c4e4a2831f01bbc8e79eab0401e693b68e8a2a0199e0989b895301b590d2ef983601e9d18c82942a01b1e6c8e9de0a01a4b1a4ddf95f01b9d49cf8fc4d01f2f1eccb840b01d1a8a99a9a1c019ae7e2ddd12e01f5f7de898e63018d92cca8fe970201de9b82a34a01fac9abfed82a01ad868a809a980101f5b0e5fa853901c2c8eab0f9850101a4d4bcf0d30601e189c5f58e23018c93c5e8f40401d3f3faa78f3801b0e189ccb6040192b186b3894101ee9884c2832a01deb9e9d1901701cec7d4fd901301fc84bcb3fd1b01e184dfebe24601c5c2c8deec0201c2b5bfbdf8100197ca98c3980e01ba92e184ca31018ec589c5ed1401e9fbcec3a56401ef9ca7e9ec2d01b0caf2bbfaa70101fbc08097852e01d8afced1bd0401d7e5d5a0cd670195e6fafce30e019d9bac8fa88e010195b8d9ffa10301c3af82e0cf920101e4e1a3f18a8a0101bffaf4a1f31701a8f4a1dace7c019dfeaad5f9860101c8a8ceccb02201f5eaac909e1d01e7d2c3defd6601b789b3f4b73001df98fdca823c018083bbc599510199c3dbd9ef320184d7d3eefc13018ed5ba8a815f01c991d2c0e50b01b381f2ccf97f01c2d4dac7f90701cacedfbd991b01a6bbe688b61f01f1fcdcb7e110019a8be0e1cb820101f2deb190c3390187d99794f1c10101a3ab918acd3501a68287d088980101f1d7eff91c0197e394f7c9af0101e5ecf7d3ca6d01a9f48086a24d01ddd0a3c7972301b6bac1e2a87901b2d0ff96a61001e89b99b4ad7801939293d8850e01f7b3b5cdaf1b01ddb2baffb83801f19781c2c60c01a4cccb938f0b01978a80ef950a01e6e79ab7af1c01e78d82b7e153019fedb8fe8a1c01aba3afb9be6e01cabff0cfed4801b487a399d74b0190d0bceb893e01e8f5ffd3963e01c0a3a1e0b54a018de7e29aab1d01dcf19f9bae0e01ab859cc1af91020194df8af3eb0f01caa5a88b891201e68e97fac20201bac9c4d7d42101b88ee0b6fe0301e28bc199936601d3df84f7c80201c0c1ebb699a50101b7ffa8c7bc5901a5e181d69e1301d99fb59b933001b6a18bd9a86901bed4b6e7eb3d0194f9d78ab78f0101a8c8a18a954a01b0f1839cb02f018defa9f8f13d01dd9ddcbb9680010184bdbdf4c66601c290a6babd0b019ae2f8e4d32001d2a099aaf1360196f59ab0961901c1ba96d5cb1101a5d4e385d22a01e5eba79a2601add3cbbd8aac0101f2ac94dc953e01eeac8be6801801a0ecc3de931f01eaa2a4f8f001018589ffb3d0d20101fbd2a8acbb990101acf287bbec8a0101d8f88ea4c21d01cd95a78fbed7010180c9d5b8e6ac0101d3f1cba9fb2101e5a6e8bcdc1501c7dea193e10401a1c69485851601afeca399d26801b7b2eea0ba0401c3c9f8d1ba3901b58ba096bc7101bfcde9a010019efebce5d3fd0201c29f93d1bd5301b89c89c29e4c01b6e2cdbac81901c98a9186a25901e3aee283c216018e92e78a961a01a298e5aac91901e995f9b3ba0801dd87cfeab16f01eb9887e1db1401fad5b1c1bb2e01ced9a6fcdd040188a09eaecf3301c3cfd2e0ed56019cf2959ad11501d4c2acbdae18019e9296b9833601b09fb387e84301b0fcd3b38c990101b5cdba81a24c0189e381ced4d00101cedccedbd8c40201de809fbba3810101dee7b1f3c80801fe92eb9db77801e9c59df29e7601eb9ca4ba9710018efed1a5cb1101dbe192bbb51101e3d8aa87e33a01e2becfdfe25301d0c1a2f0c938019c97ece0f36901e1e6c7bdfd2d01c2dc8a8bdb6201c8dca9fbe2ac0101ec98dbd5e927019cdee3c7aa5901b88befebbbd20101ddece4b6e9350198f591d3df1901e58fca83e71e01fae7cbf69f0c01ed92b193c32b01ac80aadf8e86010188a3e3ddf56101efffc4da8c7501dd8eb1eef71a01ac94d1c1ee5101dae9fe86f47f0199efc2ccfb2d01ec89b3cead5301b4a8c493af4201eda4ea9ef13101e7b0a1a9c90801aca88fd1db030187c3878fff970101a28fbf91c28b0101e0dcf594a07901a9a7e1cffc8b0101b2daa8edcd090195b8a5ee9e25019bc5b5c4a4ac0101bccfd9ba9d1c01eca88380af01019ef2e3afa04b01c1c190c4f81601fea48df4af2401b99e8fe584310185eab2f7e7dd0101b8a1e8aa982501b499c1a0ca2001d4e38a94814601dfe7f4c9be1c01c298fbfea90301b6c7d2dab50e01aaef95baa14701e58fd9bdde0301d3f2ad93ee5701b0f29bbad632018d96c9e9ee3101f6e6d9dfd53f01dabedfcd8d5f01ef838084a96001ade9ddadea0601a3f99e9395220190ceffe1fe6001ecc9c59dc76a01d0b8becf931201c8fdc5ddd35d01d0e0d4ee801001b7e8aaa0e80701dea0ccd5bb0501d4aca8e7943701fad1abb4933a01e8819895ab4e01f0da82adc90d01bfe5f9bdcf7901b7cc9fffb0180192d4d1a6d30e01c4f7fff4e32501b8e588e1d70701948ff986fd3c01daa0cea3f15601f3a2b2e6fb0201a99dc2c39fd60101f2afc58e91f8010199e9bcd6a51e01d6d8b69f950501d1b4dee3a7b00101c2e29efee7860101b3dc99b0f83f01f2ec9dcaac0301e7a497dcbd1601bedfd088ec5001a7b787a8b02d01a1afad87d630019df7e8f18e020193c1a2ccd25201f1b798fac12e01cdd3cbd2fa7201fadfe391f22a01f0b9bcfbf81501b0a1fca9dc0e01c6d68cabc42101a78dc6f1fb0a01e8c8e489ef2e0197f0a5baed2b01a0cda9ebf2c90101dab0f48a997b01bac7e7f0914b01ef91ce90991c01b0d8eb825b01d387a6f8f73a018acb8bcee02b01d6ffcbebed9103019ccff1c9d80a01f5f9c1feca1601b59cb8dffbef0101acb2dc8d813301d4da878cb23501e4849dd39c0901c5b2ceff994f01f181dca6bf8d0101dbb5d7f3cc2a01d988b8c4934b01e1bcdaf0fc930301a7fdf6ac815901b887cfd8c75301d3c2afc79b5401b9d089db8bb101018eadc6a1d9810101ddf9e4e1800c01d2c09ae28eef0101889ca6cafc310195b7feedcc75019e929fa8fa75019782d6b1971f01b1bde9eadc2201dcfcb3c19e5e01e5e9a59985cf0101da82a1d3ac3401989f9585b4cf0301acb6bfdddcaf0101a1c9cef7f5cd01018e92be83ef1401c9ddadfec9f00101a48b8ab9c7cd0301dfefd4f58b6801da83918d840201facea0e5a6e10101f298f09a93cb0101a8a5a688f11001b4abf5ee838601019488b098e412019d968feaef5101fa8ce0b3b61c019fd5e5f7b29301019cb996d08ccc010197cfccd2e70b01efadb0a2ef3f01e88086e1d4a7020198cff6ab824301f686ffabf72b018ef1b7e89a820201a5c1a2f6ccf70201bbee8afcb8b70501d9cdddeff6c70101b4ce8afd9e810401a2908cd4c15701a4bca685fa5a01b5ca8eefe15601a49798b1a49b010188bea8de912e01989bb1acb5a20401eed0cde9ea860301a0b39aead5960101d893ecd98afc0401ccba938fa26b01d095fc92ae0801dee5a0bee76401a1c3b0e69bdd0201c3adfdb9c1f401018ddaf181a01f019dccc1c48ead020192f1bbb69a9801019dab9da6a19a0101e3afb8cba0a10101dc8dea9895cd0301f6b5c9f2abfb0101b6df928dc0ac0101d08faea8e6c50101c4bfe183ec5c01fcf6eab6ad7001e6c3e3d6c3df0201acbf9ad98fda0101edbbaf91c2830101c387b6cda2a2010196998096a6d70301f1c78f83c04001ee88a686c3d30101fef9cef9922401bbd0bbf3d34901f1888a92cace0201b4b59294982d0199afffe6bff803018ff9b386bdcd0401c39d918cf3940101a5b3aede8eb00301bff585c6ae970b01fec0fed4e497080181ffdbc39f2a019398bba184870601d49cdcb795c20501d384cbc8ceea0a01ece988a4e1ed0601e3829cbe89d80e018dcfb0cc91860201a7de8584a0b81d01c2ca9083fdb80301f6ee84f0c9960c01ecbda985f7fa07019c88edb7dfe70f01eacba3a8a1ae52014000105d07d386abe3f8051f01105d07019443ee3bb61e021065084300379c8be6eb0103106508e18cf18e7b87dd01041065086b0556af90bbdb0105106107afe11b60655073061065084fa325400606e10107106107adcc5c3f06137908106308ebb1cbc54b66f9000910610743d39c3a5c457f0a1065088b092bc83d26ea010b106508d501ff205fd7e0010c106708979904e1396f90030d106308e1be13740e6ffb000e1065085773855e10fdf0010f1065085f07330efb571902101063084723908e922df600111065084b6dcd248f3ac40112106508e595cb7e8c9efb0113106508a3ab70cb000def0114105d07afa0f7950a4d1f1510650897652670c01b060216106107d7f881cdbf517f1710650855a3d48b69480502181065084be6bfa3457bc801191065086d730211da18d6011a1065087f42f1a862a505021b106508a9713c1289a9dc011c106108abacfa16e62784001d106108b986405c80c181001e10650829a67312ffdff4011f10650891113eb5fd1e960120106508c948ab0dcfcc0a02211063089f4dc7a6b112f10022106508d998b3c14c83ec0123105b0719c151ad14b30f241065087bc04f9ee5f6f30125105f0707b37ef4b58a3f261063089ff95a1688f4ec0027106508fb19252c4d26e2012810650805271cbaa2fcd00129106508959dcd0ff1d8f9012a106508e947df4905a9dd012b10630869cd15eb222ff6002c105d0755c4cdeef185202d106508556dda435f4609022e106508bbd74f9dc1a80b022f1065084ba4f7d527fbff0130106108351dd7f565c28400311063087fb95318206fdf0032106508e389648bc347f50133106508a59e21552359ed01341061075bab3364c7b07735106508a9245c0e6ed9ff0136106308e73519a7658cf30037106508158b496b3cb3e50138105f0711b4e18f9b133939105f071ff975d4c7413a3a1065089b97ebc9c3f1dc013b106508ff171388a600fa013c106508fdffce8955eae8013d10650875a519b1cf7c07023e105f0711381a4c83b4433f1063087734114b2e95fa00', 0);
INSERT INTO muster.rounds VALUES ('01a2aeb5-0483-7384-a864-d545e84f4623', 0, '{0}', 0, 3, 3, '\x0101000300000102010304010300000000000000400000000000000000400000018080808080808080c0010300', 0);
INSERT INTO muster.rounds VALUES ('01a2aeb5-09e4-7ca8-a04a-d0f34de5cecf', 0, '{0}', 0, 600, 0, NULL, 0);
INSERT INTO muster.sector_leases VALUES ('01a2aeb5-05a7-78bc-b654-999c89d16a15', 0, 1, '\x5ea1f3b4011363da058047fe69160e98870fd12256cb330c46cc2110d6e23851', '2026-12-25 19:37:39.359818+00', 34, NULL);
INSERT INTO muster.sector_log VALUES ('01a2aeb5-05a7-78bc-b654-999c89d16a15', 0, 2, NULL, '{"add":[{"id":2,"motion":{"position":[9.0,0.0,0.0],"rotation":[0.0,0.0,0.0,1.0],"velocity":[0.0,0.0,0.0],"angular_velocity":[0.0,0.0,0.0]},"collider":{"shape":{"ball":{"radius":0.5}},"kind":null,"mass":1.0,"center_of_mass":null,"friction":0.5,"restitution":0.0,"linear_damping":0.0,"angular_damping":0.0,"groups":null,"collides_with":null,"sensor":false,"bullet":false,"can_sleep":false},"tag":"","force":[0.0,0.0,0.0],"torque":[0.0,0.0,0.0],"is_copy":false}]}', '2026-12-25 19:37:09.835391+00');
INSERT INTO muster.sectors VALUES ('01a2aeb5-05a7-78bc-b654-999c89d16a15', 0, 2, 1, 660);
INSERT INTO muster.signatures VALUES ('01a2aeb5-0438-74a0-b6bc-6866057c2d69', '01a2aeb5-0459-718d-b6b4-8843dc344691', '\x5ea1f3b4011363da058047fe69160e98870fd12256cb330c46cc2110d6e23851', '\x470a8378c30602094fb6910ba67d6527046f17ec720f8ac6bb9696c5fdfbf598', '\x2893dfa00205d0431839102bd951f347a15d9b836564cafbeff7c74b4381f6ffafb5039b36b1d88fd3d23909d651601f17ffbe0d43d4024f048fe2467c587200');
INSERT INTO muster.signatures VALUES ('01a2aeb5-0438-74a0-b6bc-6866057c2d69', '01a2aeb5-0482-742c-bc7c-a96a3f63bb88', '\x5ea1f3b4011363da058047fe69160e98870fd12256cb330c46cc2110d6e23851', '\x775f7a68d22ff94da939adbe2ac67202aecfdd9082d7adbc3221c6da66c016b4', '\xf3a0b81d985bf407851642d405d8c1271115a3fccda4e1bfc61080c39666480dd53b1b4d2bfe6e0da3033087949e355b8bfe7792078a21f6a678a9ab662ceb0e');
INSERT INTO muster.signatures VALUES ('01a2aeb5-0483-7384-a864-d545e84f4623', '01a2aeb5-0504-73cb-af57-503b2bfbfbce', '\x5ea1f3b4011363da058047fe69160e98870fd12256cb330c46cc2110d6e23851', '\x6f9085e0fea581bc2362c2e123c24572cc03f0a82d3aeb290edd63911a3690de', '\x9e523409982786a94e1a8978a6ca5fed320fde5f33bf54b83bba2bd63abd0a7a33b46b0ddb6f13694711fc722b203edf81a0822fd292f763a3d8cad9f4f78b01');
INSERT INTO muster.signatures VALUES ('01a2aeb5-0483-7384-a864-d545e84f4623', '01a2aeb5-051a-71c4-bdf1-2b599160041a', '\x5ea1f3b4011363da058047fe69160e98870fd12256cb330c46cc2110d6e23851', '\x425cf350a977197e2f32d7f6ca1ce06f35f4ac3b23ff70a24dab892663e5b719', '\x6d2d2be607557da80a1f82c7f9db3e2c8f810d24e5f04edf1f5aae4d73455e5435dbd7826eacbaf7ce3c073325d634774e29f093139b4e530b96ecf52324f807');
INSERT INTO muster.signatures VALUES ('01a2aeb5-0483-7384-a864-d545e84f4623', '01a2aeb5-0533-7672-8e1d-162a63b50556', '\x5ea1f3b4011363da058047fe69160e98870fd12256cb330c46cc2110d6e23851', '\x956c2fdb2a8b1f5b5ec2b7353ebca63464d10c83ab8584a2b072776c6cbc3207', '\x06cbd399761635f041aa94d00e5f668241d5fcdc59765ae10aa0b6f05bb185be31faa227e0b3bb2730cf5b9c506e0bf8793aa66f2269dea6b7c52a43658afd01');
INSERT INTO muster.signatures VALUES ('01a2aeb5-09e4-7ca8-a04a-d0f34de5cecf', '01a2aeb5-0a1f-7006-98e6-b6e3ef78d0ae', '\x627f17d893e5697a4ba2208bc80b0292e7f58d8120eb353c1b55429db9c6b196', '\x6fcfd37086ae501af9afa9b8c2dd7ff91a741ea52100c2cbfd7fe50686e8fcfd', '\x84d21a5bb98499a3eb0fc88882a0475da1f0331c759c6e4b9e89b16c8bad0cde92971692a28c35c6dad34fd78ff843350c57035508e38ea286ec93d61fd6130e');
INSERT INTO muster.signatures VALUES ('01a2aeb5-09e4-7ca8-a04a-d0f34de5cecf', '01a2aeb5-0a2c-7131-981a-13d55358db7f', '\x627f17d893e5697a4ba2208bc80b0292e7f58d8120eb353c1b55429db9c6b196', '\xe69abbae96a4cde0d857b0c77d782f465df9fa230b4db510d77381918486d81f', '\x041a05031fa6bf064948627e31023f079c2da0d2a2f3130ee471f75e176f151581d152f5300ec6ccd7b2743d1825f64a23e198ffec8dbdc07549c79a788b7505');
INSERT INTO muster.tokens VALUES ('\x12371cac728c629c46c4ba653d0f7fd37a82328cf18b4061f8e318a5c56f78fc', '01a2aeb5-0385-73a0-8931-e61ac7db5d87', 'api', '1e906a09-40fa-4164-b5e7-652b9c2b3f5b', '--admin-token', false, NULL, '2026-12-25 19:37:08.220856+00', NULL, NULL);
INSERT INTO muster.tokens VALUES ('\x817f57c8c7211feed0dbdc7888296dd9eb1ec7a459f1b79aa62095ad47fcaf78', '01a2aeb5-0387-71d0-9764-34102f734a0b', 'join', '1e906a09-40fa-4164-b5e7-652b9c2b3f5b', '--join-token', false, NULL, '2026-12-25 19:37:08.220856+00', NULL, NULL);
INSERT INTO muster.tokens VALUES ('\xc20c5a01bdaadc20d71a4afea28f0cf458724d15585e470fe5f9bac6a3a3022a', '01a2aeb5-03bf-7e68-be9c-31ed25959a16', 'api', 'b9fc4454-bad5-49ab-be70-2a11fc60004d', NULL, false, NULL, '2026-12-25 19:37:08.278354+00', NULL, NULL);
INSERT INTO muster.uploads VALUES ('\xf3807093ab0074ee42c6194e53b2f0ee40c3739e1a4d716aef4ac1ef2aa2b5c2', '1e906a09-40fa-4164-b5e7-652b9c2b3f5b', '2026-12-25 19:37:08.472753+00');
INSERT INTO muster.world_bodies VALUES ('01a2aeb5-05a7-78bc-b654-999c89d16a15', 1, 0, 'dynamic', 1);
INSERT INTO muster.world_bodies VALUES ('01a2aeb5-05a7-78bc-b654-999c89d16a15', 2, 0, 'dynamic', 2);
INSERT INTO muster.worlds VALUES ('01a2aeb5-05a7-78bc-b654-999c89d16a15', '1e906a09-40fa-4164-b5e7-652b9c2b3f5b', NULL, '{"gravity":[0.0,0.0,0.0],"length_scale":1.0,"solver_iterations":4,"logic":null,"cuts":{"x":[],"y":[],"z":[],"margin":2.0}}', false, NULL, 2, 2, NULL, '\xc1cd48567ab7c020f2ea6868ea3f6aab07998301f9ec7baf60ccdd8bd1af63ad', '2026-12-25 19:37:08.76785+00');
ALTER TABLE ONLY muster.artifacts
    ADD CONSTRAINT artifacts_pkey PRIMARY KEY (hash);
ALTER TABLE ONLY muster.audits
    ADD CONSTRAINT audits_claim_id_key UNIQUE (claim_id);
ALTER TABLE ONLY muster.audits
    ADD CONSTRAINT audits_pkey PRIMARY KEY (job_id, chunk);
ALTER TABLE ONLY muster.burst
    ADD CONSTRAINT burst_pkey PRIMARY KEY (is_only_row);
ALTER TABLE ONLY muster.checkpoints
    ADD CONSTRAINT checkpoints_pkey PRIMARY KEY (world_id, sector);
ALTER TABLE ONLY muster.claims
    ADD CONSTRAINT claims_pkey PRIMARY KEY (id);
ALTER TABLE ONLY muster.contributions
    ADD CONSTRAINT contributions_pkey PRIMARY KEY (job_id, node_id);
ALTER TABLE ONLY muster.deployment
    ADD CONSTRAINT deployment_pkey PRIMARY KEY (is_only_row);
ALTER TABLE ONLY muster.evidence
    ADD CONSTRAINT evidence_pkey PRIMARY KEY (job_id, claim_id);
ALTER TABLE ONLY muster.intents
    ADD CONSTRAINT intents_pkey PRIMARY KEY (hash);
ALTER TABLE ONLY muster.jobs
    ADD CONSTRAINT jobs_owner_id_idempotency_key_key UNIQUE (owner_id, idempotency_key);
ALTER TABLE ONLY muster.jobs
    ADD CONSTRAINT jobs_pkey PRIMARY KEY (id);
ALTER TABLE ONLY muster.migrations
    ADD CONSTRAINT migrations_pkey PRIMARY KEY (version);
ALTER TABLE ONLY muster.nodes
    ADD CONSTRAINT nodes_pkey PRIMARY KEY (id);
ALTER TABLE ONLY muster.owners
    ADD CONSTRAINT owners_pkey PRIMARY KEY (id);
ALTER TABLE ONLY muster.quotas
    ADD CONSTRAINT quotas_pkey PRIMARY KEY (is_only_row);
ALTER TABLE ONLY muster.reports
    ADD CONSTRAINT reports_claim_id_key UNIQUE (claim_id);
ALTER TABLE ONLY muster.reports
    ADD CONSTRAINT reports_job_id_sequence_key UNIQUE (job_id, sequence);
ALTER TABLE ONLY muster.reports
    ADD CONSTRAINT reports_pkey PRIMARY KEY (job_id, chunk);
ALTER TABLE ONLY muster.results
    ADD CONSTRAINT results_pkey PRIMARY KEY (job_id, revision);
ALTER TABLE ONLY muster.rounds
    ADD CONSTRAINT rounds_pkey PRIMARY KEY (job_id, number);
ALTER TABLE ONLY muster.sector_leases
    ADD CONSTRAINT sector_leases_pkey PRIMARY KEY (world_id, sector);
ALTER TABLE ONLY muster.sector_log
    ADD CONSTRAINT sector_log_pkey PRIMARY KEY (world_id, sector, "position");
ALTER TABLE ONLY muster.sectors
    ADD CONSTRAINT sectors_pkey PRIMARY KEY (world_id, sector);
ALTER TABLE ONLY muster.servers
    ADD CONSTRAINT servers_pkey PRIMARY KEY (hostname);
ALTER TABLE ONLY muster.shares
    ADD CONSTRAINT shares_pkey PRIMARY KEY (job_id);
ALTER TABLE ONLY muster.sign_ins
    ADD CONSTRAINT sign_ins_pkey PRIMARY KEY (hash);
ALTER TABLE ONLY muster.sign_ins
    ADD CONSTRAINT sign_ins_token_id_key UNIQUE (token_id);
ALTER TABLE ONLY muster.signatures
    ADD CONSTRAINT signatures_pkey PRIMARY KEY (job_id, id);
ALTER TABLE ONLY muster.streams
    ADD CONSTRAINT streams_pkey PRIMARY KEY (id);
ALTER TABLE ONLY muster.tokens
    ADD CONSTRAINT tokens_id_key UNIQUE (id);
ALTER TABLE ONLY muster.tokens
    ADD CONSTRAINT tokens_pkey PRIMARY KEY (hash);
ALTER TABLE ONLY muster.uploads
    ADD CONSTRAINT uploads_pkey PRIMARY KEY (hash, owner_id);
ALTER TABLE ONLY muster.world_bodies
    ADD CONSTRAINT world_bodies_pkey PRIMARY KEY (world_id, id);
ALTER TABLE ONLY muster.world_joints
    ADD CONSTRAINT world_joints_pkey PRIMARY KEY (world_id, id);
ALTER TABLE ONLY muster.world_keys
    ADD CONSTRAINT world_keys_pkey PRIMARY KEY (world_id, key);
ALTER TABLE ONLY muster.world_templates
    ADD CONSTRAINT world_templates_pkey PRIMARY KEY (world_id, name);
ALTER TABLE ONLY muster.worlds
    ADD CONSTRAINT worlds_owner_id_idempotency_key_key UNIQUE (owner_id, idempotency_key);
ALTER TABLE ONLY muster.worlds
    ADD CONSTRAINT worlds_pkey PRIMARY KEY (id);
CREATE INDEX claims_by_chunk ON muster.claims USING btree (job_id, chunk);
CREATE INDEX claims_live ON muster.claims USING btree (node_id) WHERE (status = 'live'::text);
CREATE INDEX claims_to_retry ON muster.claims USING btree (job_id, chunk) WHERE (is_chunk_open AND (status <> 'live'::text));
CREATE INDEX contributions_by_node ON muster.contributions USING btree (node_id, job_id);
CREATE INDEX contributions_doubted ON muster.contributions USING btree (job_id) WHERE ((unaudited_iterations > 0) AND is_doubted);
CREATE INDEX contributions_unaudited ON muster.contributions USING btree (node_id) WHERE ((unaudited_iterations > 0) AND (NOT is_doubted));
CREATE INDEX jobs_by_owner ON muster.jobs USING btree (owner_id, id);
CREATE INDEX jobs_to_prune ON muster.jobs USING btree (finished_at) WHERE ((finished_at IS NOT NULL) AND (pruned_at IS NULL));
CREATE INDEX jobs_unfinished ON muster.jobs USING btree (engine_version, has_work) WHERE (finished_at IS NULL);
CREATE INDEX jobs_unfinished_by_owner ON muster.jobs USING btree (owner_id) WHERE (finished_at IS NULL);
CREATE INDEX jobs_with_work ON muster.jobs USING btree (owner_id, engine_version, allows_strangers, priority DESC, id) WHERE has_work;
CREATE INDEX nodes_by_owner ON muster.nodes USING btree (owner_id);
CREATE UNIQUE INDEX owners_by_name ON muster.owners USING btree (lower((name COLLATE "C")));
CREATE UNIQUE INDEX quarantines_once ON muster.quarantines USING btree (node_id, COALESCE((owner_id)::text, ''::text));
CREATE INDEX sector_leases_by_node ON muster.sector_leases USING btree (node_id);
CREATE INDEX streams_by_holder ON muster.streams USING btree (holder);
CREATE INDEX tokens_by_owner ON muster.tokens USING btree (owner_id, id);
CREATE INDEX uploads_by_owner ON muster.uploads USING btree (owner_id);
CREATE INDEX world_joints_by_body ON muster.world_joints USING btree (world_id, body_id);
CREATE INDEX world_joints_by_other_body ON muster.world_joints USING btree (world_id, to_id);
CREATE INDEX world_keys_by_age ON muster.world_keys USING btree (created_at);
CREATE INDEX worlds_not_paused ON muster.worlds USING btree (id) WHERE (NOT is_paused);
CREATE TRIGGER announce_job AFTER INSERT ON muster.jobs FOR EACH ROW EXECUTE FUNCTION muster.announce_job();
ALTER TABLE ONLY muster.checkpoints
    ADD CONSTRAINT checkpoints_world_id_fkey FOREIGN KEY (world_id) REFERENCES muster.worlds(id) ON DELETE CASCADE;
ALTER TABLE ONLY muster.jobs
    ADD CONSTRAINT jobs_intent_hash_fkey FOREIGN KEY (intent_hash) REFERENCES muster.intents(hash);
ALTER TABLE ONLY muster.jobs
    ADD CONSTRAINT jobs_owner_id_fkey FOREIGN KEY (owner_id) REFERENCES muster.owners(id);
ALTER TABLE ONLY muster.nodes
    ADD CONSTRAINT nodes_owner_id_fkey FOREIGN KEY (owner_id) REFERENCES muster.owners(id);
ALTER TABLE ONLY muster.quarantines
    ADD CONSTRAINT quarantines_node_id_fkey FOREIGN KEY (node_id) REFERENCES muster.nodes(id);
ALTER TABLE ONLY muster.quarantines
    ADD CONSTRAINT quarantines_owner_id_fkey FOREIGN KEY (owner_id) REFERENCES muster.owners(id);
ALTER TABLE ONLY muster.results
    ADD CONSTRAINT results_job_id_fkey FOREIGN KEY (job_id) REFERENCES muster.jobs(id) ON DELETE CASCADE;
ALTER TABLE ONLY muster.rounds
    ADD CONSTRAINT rounds_job_id_fkey FOREIGN KEY (job_id) REFERENCES muster.jobs(id) ON DELETE CASCADE;
ALTER TABLE ONLY muster.sector_leases
    ADD CONSTRAINT sector_leases_node_id_fkey FOREIGN KEY (node_id) REFERENCES muster.nodes(id);
ALTER TABLE ONLY muster.sector_leases
    ADD CONSTRAINT sector_leases_world_id_fkey FOREIGN KEY (world_id) REFERENCES muster.worlds(id) ON DELETE CASCADE;
ALTER TABLE ONLY muster.sector_log
    ADD CONSTRAINT sector_log_world_id_fkey FOREIGN KEY (world_id) REFERENCES muster.worlds(id) ON DELETE CASCADE;
ALTER TABLE ONLY muster.sectors
    ADD CONSTRAINT sectors_world_id_fkey FOREIGN KEY (world_id) REFERENCES muster.worlds(id) ON DELETE CASCADE;
ALTER TABLE ONLY muster.servers
    ADD CONSTRAINT servers_join_token_id_fkey FOREIGN KEY (join_token_id) REFERENCES muster.tokens(id);
ALTER TABLE ONLY muster.shares
    ADD CONSTRAINT shares_job_id_fkey FOREIGN KEY (job_id) REFERENCES muster.jobs(id);
ALTER TABLE ONLY muster.sign_ins
    ADD CONSTRAINT sign_ins_owner_id_fkey FOREIGN KEY (owner_id) REFERENCES muster.owners(id);
ALTER TABLE ONLY muster.sign_ins
    ADD CONSTRAINT sign_ins_token_id_fkey FOREIGN KEY (token_id) REFERENCES muster.tokens(id);
ALTER TABLE ONLY muster.tokens
    ADD CONSTRAINT tokens_owner_id_fkey FOREIGN KEY (owner_id) REFERENCES muster.owners(id);
ALTER TABLE ONLY muster.tokens
    ADD CONSTRAINT tokens_used_by_fkey FOREIGN KEY (used_by) REFERENCES muster.nodes(id);
ALTER TABLE ONLY muster.uploads
    ADD CONSTRAINT uploads_hash_fkey FOREIGN KEY (hash) REFERENCES muster.artifacts(hash) ON DELETE CASCADE;
ALTER TABLE ONLY muster.uploads
    ADD CONSTRAINT uploads_owner_id_fkey FOREIGN KEY (owner_id) REFERENCES muster.owners(id);
ALTER TABLE ONLY muster.world_bodies
    ADD CONSTRAINT world_bodies_world_id_fkey FOREIGN KEY (world_id) REFERENCES muster.worlds(id) ON DELETE CASCADE;
ALTER TABLE ONLY muster.world_joints
    ADD CONSTRAINT world_joints_world_id_body_id_fkey FOREIGN KEY (world_id, body_id) REFERENCES muster.world_bodies(world_id, id) ON DELETE CASCADE;
ALTER TABLE ONLY muster.world_joints
    ADD CONSTRAINT world_joints_world_id_to_id_fkey FOREIGN KEY (world_id, to_id) REFERENCES muster.world_bodies(world_id, id) ON DELETE CASCADE;
ALTER TABLE ONLY muster.world_keys
    ADD CONSTRAINT world_keys_world_id_fkey FOREIGN KEY (world_id) REFERENCES muster.worlds(id) ON DELETE CASCADE;
ALTER TABLE ONLY muster.world_templates
    ADD CONSTRAINT world_templates_world_id_fkey FOREIGN KEY (world_id) REFERENCES muster.worlds(id) ON DELETE CASCADE;
ALTER TABLE ONLY muster.worlds
    ADD CONSTRAINT worlds_owner_id_fkey FOREIGN KEY (owner_id) REFERENCES muster.owners(id);
REVOKE ALL ON FUNCTION muster.submit_job(job_file text, owner text, idempotency_key text) FROM PUBLIC;
