SELECT pg_catalog.set_config('search_path', '', false);
CREATE SCHEMA toolcrib;
CREATE EXTENSION IF NOT EXISTS vector WITH SCHEMA public;
CREATE FUNCTION toolcrib.recall_erase() RETURNS trigger
    LANGUAGE plpgsql
    SET search_path TO 'toolcrib', 'public'
    AS $$ BEGIN PERFORM pg_advisory_xact_lock(109343045451778);
            DELETE FROM recall_entries WHERE record = ANY (ARRAY(SELECT seq FROM changed)); RETURN NULL; END $$;
CREATE FUNCTION toolcrib.recall_hash(name text) RETURNS bigint
    LANGUAGE sql STABLE
    RETURN ((('x'::text || encode(substr(sha256(convert_to(name, 'UTF8'::name)), 1, 8), 'hex'::text)))::bit(64))::bigint;
CREATE FUNCTION toolcrib.recall_impact(posting integer, length integer) RETURNS integer
    LANGUAGE sql IMMUTABLE
    RETURN ((100 * (posting & 3)) + ((2500 * (posting >> 2)) / (((10 * (posting >> 2)) + 4) + (length / 3))));
CREATE FUNCTION toolcrib.recall_owner(project text, author text) RETURNS bigint
    LANGUAGE sql STABLE
    RETURN toolcrib.recall_hash(((project || chr(10)) || CASE project WHEN ''::text THEN author ELSE ''::text END));
CREATE FUNCTION toolcrib.recall_post() RETURNS trigger
    LANGUAGE plpgsql
    SET search_path TO 'toolcrib', 'public'
    AS $$ BEGIN INSERT INTO recall_postings (shelf, term, impact, record, posting, length) SELECT shelf, key AS term, recall_impact(value::int, length) AS impact, record, value::int AS posting, length FROM changed, jsonb_each(postings);
            
        INSERT INTO recall_shelves SELECT shelf, +COUNT(*), +SUM(length) FROM changed GROUP BY 1
        ON CONFLICT (shelf) DO UPDATE
        SET records = recall_shelves.records + excluded.records, length = recall_shelves.length + excluded.length;
        INSERT INTO recall_words SELECT shelf, spelled, word, +COUNT(*) FROM (
            SELECT shelf, false AS spelled, jsonb_object_keys(postings) AS word FROM changed
            UNION ALL SELECT shelf, true, unnest(spellings) FROM changed) words GROUP BY 1, 2, 3
        ON CONFLICT (shelf, spelled, word) DO UPDATE SET holders = recall_words.holders + excluded.holders; RETURN NULL; END $$;
CREATE FUNCTION toolcrib.recall_queue_new() RETURNS trigger
    LANGUAGE plpgsql
    SET search_path TO 'toolcrib', 'public'
    AS $$ BEGIN INSERT INTO recall_pending SELECT recall_owner(project, author), seq, revision FROM changed; RETURN NULL; END $$;
CREATE FUNCTION toolcrib.recall_queue_revised() RETURNS trigger
    LANGUAGE plpgsql
    SET search_path TO 'toolcrib', 'public'
    AS $$ BEGIN INSERT INTO recall_pending
            VALUES (recall_owner(old.project, old.author), new.seq, new.revision),
                (recall_owner(new.project, new.author), new.seq, new.revision) ON CONFLICT DO NOTHING;
            UPDATE recall_signs s
            SET space = recall_shelf(new.project, new.author, new.kind, new.status) # recall_hash(v.model)
            FROM vectors v WHERE v.record = new.seq AND s.number = v.number
            AND s.space != recall_shelf(new.project, new.author, new.kind, new.status) # recall_hash(v.model); RETURN NULL; END $$;
CREATE FUNCTION toolcrib.recall_shelf(project text, author text, kind text, status text) RETURNS bigint
    LANGUAGE sql STABLE
    RETURN CASE status WHEN 'forgotten'::text THEN (0)::bigint ELSE (toolcrib.recall_owner(project, author) # toolcrib.recall_hash(kind)) END;
CREATE FUNCTION toolcrib.recall_sign() RETURNS trigger
    LANGUAGE plpgsql
    SET search_path TO 'toolcrib', 'public'
    AS $$ BEGIN INSERT INTO recall_signs
            SELECT new.number, seq, recall_shelf(project, author, kind, status) # recall_hash(new.model),
                recall_signs_of(new.vector) FROM records WHERE seq = new.record FOR SHARE OF records; RETURN NULL; END $$;
CREATE FUNCTION toolcrib.recall_signs_of(vector bytea) RETURNS bit varying
    LANGUAGE plpgsql IMMUTABLE
    AS $$
            DECLARE
                width integer := (length(vector) + 7) / 8 * 8;
                bits varbit := ('x' || rpad(encode(vector, 'hex'), 2 * width, '0'))::varbit;
                marks varbit := bits | (bits << 1);
                signs varbit;
            BEGIN
                marks := marks | (marks << 2);
                marks := (marks | (marks << 4)) & ~bits & ('x' || repeat('80', width))::varbit;
                signs := substring(marks, 1, width);
                FOR eighth IN 1..7 LOOP
                    signs := signs | (substring(marks, eighth * width + 1, width) >> eighth);
                END LOOP;
                RETURN signs;
            END $$;
CREATE FUNCTION toolcrib.recall_unpost() RETURNS trigger
    LANGUAGE plpgsql
    SET search_path TO 'toolcrib', 'public'
    AS $$ BEGIN DELETE FROM recall_postings WHERE ctid = ANY (ARRAY(
                SELECT (SELECT ctid FROM recall_postings p WHERE (p.shelf, p.term, p.impact, p.record)
                    = (gone.shelf, gone.term, gone.impact, gone.record)) FROM (SELECT shelf, key AS term, recall_impact(value::int, length) AS impact, record, value::int AS posting, length FROM changed, jsonb_each(postings)) gone));
            
        INSERT INTO recall_shelves SELECT shelf, -COUNT(*), -SUM(length) FROM changed GROUP BY 1
        ON CONFLICT (shelf) DO UPDATE
        SET records = recall_shelves.records + excluded.records, length = recall_shelves.length + excluded.length;
        INSERT INTO recall_words SELECT shelf, spelled, word, -COUNT(*) FROM (
            SELECT shelf, false AS spelled, jsonb_object_keys(postings) AS word FROM changed
            UNION ALL SELECT shelf, true, unnest(spellings) FROM changed) words GROUP BY 1, 2, 3
        ON CONFLICT (shelf, spelled, word) DO UPDATE SET holders = recall_words.holders + excluded.holders;
            DELETE FROM recall_words WHERE ctid = ANY (ARRAY(
                SELECT (SELECT ctid FROM recall_words w WHERE holders = 0
                    AND (w.shelf, w.spelled, w.word) = (gone.shelf, gone.spelled, gone.word))
                FROM (SELECT shelf, false AS spelled, jsonb_object_keys(postings) AS word FROM changed
                    UNION SELECT shelf, true, unnest(spellings) FROM changed) gone)); RETURN NULL; END $$;
CREATE TABLE toolcrib.aliases (
    alias text NOT NULL COLLATE pg_catalog."C",
    project text NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE toolcrib.audit (
    number bigint NOT NULL,
    at text NOT NULL COLLATE pg_catalog."C",
    tool text NOT NULL COLLATE pg_catalog."C",
    verdict text NOT NULL COLLATE pg_catalog."C",
    error text COLLATE pg_catalog."C",
    duration_ms double precision NOT NULL,
    arguments_hash text NOT NULL COLLATE pg_catalog."C",
    violations integer NOT NULL,
    change_id text COLLATE pg_catalog."C",
    mode text NOT NULL COLLATE pg_catalog."C",
    via text NOT NULL COLLATE pg_catalog."C",
    project text NOT NULL COLLATE pg_catalog."C",
    author text NOT NULL COLLATE pg_catalog."C",
    session text NOT NULL COLLATE pg_catalog."C"
);
ALTER TABLE toolcrib.audit ALTER COLUMN number ADD GENERATED BY DEFAULT AS IDENTITY (
    SEQUENCE NAME toolcrib.audit_number_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE toolcrib.changes (
    number bigint NOT NULL,
    uuid text NOT NULL COLLATE pg_catalog."C",
    tool text NOT NULL COLLATE pg_catalog."C",
    project text NOT NULL COLLATE pg_catalog."C",
    author text NOT NULL COLLATE pg_catalog."C",
    session text NOT NULL COLLATE pg_catalog."C",
    at text NOT NULL COLLATE pg_catalog."C",
    undone_by bigint
);
CREATE TABLE toolcrib.checkouts (
    machine text NOT NULL COLLATE pg_catalog."C",
    path text NOT NULL COLLATE pg_catalog."C",
    stamp text NOT NULL COLLATE pg_catalog."C",
    project text NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE toolcrib.command_times (
    project text NOT NULL COLLATE pg_catalog."C",
    command text NOT NULL COLLATE pg_catalog."C",
    runs integer NOT NULL,
    total_ms double precision NOT NULL,
    last_at text NOT NULL COLLATE pg_catalog."C"
);
ALTER TABLE ONLY toolcrib.command_times ALTER COLUMN command SET STATISTICS 0;
CREATE TABLE toolcrib.counters (
    name text NOT NULL COLLATE pg_catalog."C",
    value bigint NOT NULL
);
CREATE TABLE toolcrib.migrations (
    name text NOT NULL COLLATE pg_catalog."C",
    applied_at text NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE toolcrib.postgres_migrations (
    name text NOT NULL COLLATE pg_catalog."C",
    applied_at text NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE toolcrib.proposals (
    number bigint NOT NULL,
    digest text NOT NULL COLLATE pg_catalog."C",
    status text NOT NULL COLLATE pg_catalog."C",
    tool text NOT NULL COLLATE pg_catalog."C",
    arguments text NOT NULL COLLATE pg_catalog."C",
    reason text NOT NULL COLLATE pg_catalog."C",
    project text NOT NULL COLLATE pg_catalog."C",
    author text NOT NULL COLLATE pg_catalog."C",
    session text NOT NULL COLLATE pg_catalog."C",
    worktree text NOT NULL COLLATE pg_catalog."C",
    created_at text NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE toolcrib.recall_entries (
    record bigint NOT NULL,
    shelf bigint NOT NULL,
    place bigint NOT NULL,
    created_at text NOT NULL COLLATE pg_catalog."C",
    digest bigint NOT NULL,
    length integer NOT NULL,
    traits bytea NOT NULL,
    tags text[] NOT NULL,
    postings jsonb NOT NULL,
    spellings text[] NOT NULL
);
ALTER TABLE ONLY toolcrib.recall_entries ALTER COLUMN tags SET STATISTICS 0;
ALTER TABLE ONLY toolcrib.recall_entries ALTER COLUMN postings SET STATISTICS 0;
ALTER TABLE ONLY toolcrib.recall_entries ALTER COLUMN spellings SET STATISTICS 0;
CREATE TABLE toolcrib.recall_format (
    number integer NOT NULL
);
CREATE TABLE toolcrib.recall_pending (
    owner bigint NOT NULL,
    record bigint NOT NULL,
    revision bigint NOT NULL
);
CREATE TABLE toolcrib.recall_postings (
    shelf bigint NOT NULL,
    record bigint NOT NULL,
    impact integer NOT NULL,
    posting integer NOT NULL,
    length integer NOT NULL,
    term text NOT NULL COLLATE pg_catalog."C"
)
WITH (autovacuum_vacuum_insert_scale_factor='0.02');
ALTER TABLE ONLY toolcrib.recall_postings ALTER COLUMN term SET STATISTICS 0;
CREATE TABLE toolcrib.recall_shelves (
    shelf bigint NOT NULL,
    records bigint NOT NULL,
    length bigint NOT NULL
);
CREATE TABLE toolcrib.recall_signs (
    number bigint NOT NULL,
    record bigint NOT NULL,
    space bigint NOT NULL,
    signs bit varying NOT NULL
);
CREATE TABLE toolcrib.recall_words (
    shelf bigint NOT NULL,
    spelled boolean NOT NULL,
    word text NOT NULL COLLATE pg_catalog."C",
    holders bigint NOT NULL
)
WITH (fillfactor='80');
ALTER TABLE ONLY toolcrib.recall_words ALTER COLUMN word SET STATISTICS 0;
CREATE TABLE toolcrib.records (
    seq bigint NOT NULL,
    uuid text NOT NULL COLLATE pg_catalog."C",
    id text NOT NULL COLLATE pg_catalog."C",
    kind text NOT NULL COLLATE pg_catalog."C",
    project text NOT NULL COLLATE pg_catalog."C",
    author text NOT NULL COLLATE pg_catalog."C",
    session text NOT NULL COLLATE pg_catalog."C",
    status text NOT NULL COLLATE pg_catalog."C",
    key text NOT NULL COLLATE pg_catalog."C",
    version integer NOT NULL,
    revision bigint NOT NULL,
    created_at text NOT NULL COLLATE pg_catalog."C",
    updated_at text NOT NULL COLLATE pg_catalog."C",
    fields text NOT NULL COLLATE pg_catalog."C",
    text text NOT NULL COLLATE pg_catalog."C"
);
ALTER TABLE ONLY toolcrib.records ALTER COLUMN fields SET STATISTICS 0;
ALTER TABLE ONLY toolcrib.records ALTER COLUMN text SET STATISTICS 0;
ALTER TABLE toolcrib.records ALTER COLUMN seq ADD GENERATED BY DEFAULT AS IDENTITY (
    SEQUENCE NAME toolcrib.records_seq_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE toolcrib.session_state (
    session text NOT NULL COLLATE pg_catalog."C",
    project text NOT NULL COLLATE pg_catalog."C",
    name text NOT NULL COLLATE pg_catalog."C",
    value text NOT NULL COLLATE pg_catalog."C",
    updated_at text NOT NULL COLLATE pg_catalog."C"
);
ALTER TABLE ONLY toolcrib.session_state ALTER COLUMN value SET STATISTICS 0;
CREATE TABLE toolcrib.signals (
    number bigint NOT NULL,
    target text NOT NULL COLLATE pg_catalog."C",
    strategy text NOT NULL COLLATE pg_catalog."C",
    correction text NOT NULL COLLATE pg_catalog."C",
    session text NOT NULL COLLATE pg_catalog."C",
    author text NOT NULL COLLATE pg_catalog."C",
    created_at text NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE toolcrib.tokens (
    number bigint NOT NULL,
    digest text NOT NULL COLLATE pg_catalog."C",
    name text NOT NULL COLLATE pg_catalog."C",
    projects text NOT NULL COLLATE pg_catalog."C",
    mode text NOT NULL COLLATE pg_catalog."C",
    calls_per_minute integer NOT NULL,
    created_at text NOT NULL COLLATE pg_catalog."C",
    revoked_at text COLLATE pg_catalog."C"
);
CREATE TABLE toolcrib.uses (
    record bigint NOT NULL,
    times bigint NOT NULL,
    last_used text NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE toolcrib.vectors (
    number bigint NOT NULL,
    record bigint NOT NULL,
    version integer NOT NULL,
    model text NOT NULL COLLATE pg_catalog."C",
    passage integer NOT NULL,
    digest bigint NOT NULL,
    vector bytea NOT NULL,
    words bytea NOT NULL
);
ALTER TABLE ONLY toolcrib.vectors ALTER COLUMN vector SET STATISTICS 0;
ALTER TABLE ONLY toolcrib.vectors ALTER COLUMN words SET STATISTICS 0;
ALTER TABLE toolcrib.vectors ALTER COLUMN number ADD GENERATED BY DEFAULT AS IDENTITY (
    SEQUENCE NAME toolcrib.vectors_number_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE toolcrib.versions (
    record bigint NOT NULL,
    version integer NOT NULL,
    change bigint NOT NULL,
    status text NOT NULL COLLATE pg_catalog."C",
    key text NOT NULL COLLATE pg_catalog."C",
    fields text NOT NULL COLLATE pg_catalog."C",
    text text NOT NULL COLLATE pg_catalog."C"
);
ALTER TABLE ONLY toolcrib.versions ALTER COLUMN key SET STATISTICS 0;
ALTER TABLE ONLY toolcrib.versions ALTER COLUMN fields SET STATISTICS 0;
ALTER TABLE ONLY toolcrib.versions ALTER COLUMN text SET STATISTICS 0;
INSERT INTO toolcrib.audit VALUES (1, '2026-12-26T11:21:01.039+00:00', 'write_memory_add', 'allowed', NULL, 877.26, '560f948c2efb4f44', 0, 'chg-001', 'permissive', 'mcp', 'shop', 'ada', '0b0b79a3-5cfc-4d38-9a8a-8e387f7b79d3');
INSERT INTO toolcrib.audit VALUES (2, '2026-12-26T11:21:01.097+00:00', 'write_memory_update', 'allowed', NULL, 50.69, '72da4140fd378c7e', 0, 'chg-002', 'permissive', 'mcp', 'shop', 'ada', '0b0b79a3-5cfc-4d38-9a8a-8e387f7b79d3');
INSERT INTO toolcrib.audit VALUES (3, '2026-12-26T11:21:01.131+00:00', 'write_memory_add', 'allowed', NULL, 30.03, '6ec9d34104b38d8d', 0, 'chg-003', 'permissive', 'mcp', 'shop', 'ada', '0b0b79a3-5cfc-4d38-9a8a-8e387f7b79d3');
INSERT INTO toolcrib.audit VALUES (4, '2026-12-26T11:21:01.165+00:00', 'write_memory_add', 'allowed', NULL, 27.17, '983d04ae62a1cf01', 0, 'chg-004', 'permissive', 'mcp', 'shop', 'ada', '0b0b79a3-5cfc-4d38-9a8a-8e387f7b79d3');
INSERT INTO toolcrib.audit VALUES (5, '2026-12-26T11:21:01.210+00:00', 'write_memory_add', 'allowed', NULL, 38.9, 'f2f67dff0d2d995a', 0, 'chg-005', 'permissive', 'mcp', 'shop', 'ada', '0b0b79a3-5cfc-4d38-9a8a-8e387f7b79d3');
INSERT INTO toolcrib.audit VALUES (6, '2026-12-26T11:21:01.260+00:00', 'write_memory_add', 'allowed', NULL, 40.17, '942f409ac7a8f62c', 0, 'chg-006', 'permissive', 'mcp', 'shop', 'ada', '0b0b79a3-5cfc-4d38-9a8a-8e387f7b79d3');
INSERT INTO toolcrib.audit VALUES (7, '2026-12-26T11:21:01.283+00:00', 'write_memory_update', 'allowed', NULL, 16.82, '61a8620fcd6f58ae', 0, 'chg-007', 'permissive', 'mcp', 'shop', 'ada', '0b0b79a3-5cfc-4d38-9a8a-8e387f7b79d3');
INSERT INTO toolcrib.audit VALUES (8, '2026-12-26T11:21:01.320+00:00', 'write_memory_add', 'allowed', NULL, 29.03, '306be882c4c766cd', 0, 'chg-008', 'permissive', 'mcp', 'shop', 'ada', '0b0b79a3-5cfc-4d38-9a8a-8e387f7b79d3');
INSERT INTO toolcrib.audit VALUES (9, '2026-12-26T11:21:01.371+00:00', 'write_memory_add', 'allowed', NULL, 34.36, '4e1338770675f58e', 0, 'chg-009', 'permissive', 'mcp', 'shop', 'ada', '0b0b79a3-5cfc-4d38-9a8a-8e387f7b79d3');
INSERT INTO toolcrib.audit VALUES (10, '2026-12-26T11:21:01.405+00:00', 'write_memory_add', 'allowed', NULL, 27.96, 'cbce939d8111d5f0', 0, 'chg-010', 'permissive', 'mcp', 'shop', 'ada', '0b0b79a3-5cfc-4d38-9a8a-8e387f7b79d3');
INSERT INTO toolcrib.audit VALUES (11, '2026-12-26T11:21:01.440+00:00', 'write_memory_add', 'allowed', NULL, 28.69, '6244dd16141f9abe', 0, 'chg-011', 'permissive', 'mcp', 'shop', 'ada', '0b0b79a3-5cfc-4d38-9a8a-8e387f7b79d3');
INSERT INTO toolcrib.audit VALUES (12, '2026-12-26T11:21:01.486+00:00', 'write_memory_add', 'allowed', NULL, 34.91, '8d990f985f30165c', 0, 'chg-012', 'permissive', 'mcp', 'shop', 'ada', '0b0b79a3-5cfc-4d38-9a8a-8e387f7b79d3');
INSERT INTO toolcrib.audit VALUES (13, '2026-12-26T11:21:01.525+00:00', 'write_memory_profile', 'allowed', NULL, 33.45, '4f53cda18c2baa0c', 0, 'chg-013', 'permissive', 'mcp', 'shop', 'ada', '0b0b79a3-5cfc-4d38-9a8a-8e387f7b79d3');
INSERT INTO toolcrib.audit VALUES (14, '2026-12-26T11:21:01.559+00:00', 'mutate_memory_consolidate', 'allowed', NULL, 28.81, '0857f5fc6b78612f', 0, NULL, 'permissive', 'mcp', 'shop', 'ada', '0b0b79a3-5cfc-4d38-9a8a-8e387f7b79d3');
INSERT INTO toolcrib.audit VALUES (15, '2026-12-26T11:21:01.611+00:00', 'mutate_memory_consolidate', 'allowed', NULL, 34.71, '4f53cda18c2baa0c', 0, 'chg-014', 'permissive', 'mcp', 'shop', 'ada', '0b0b79a3-5cfc-4d38-9a8a-8e387f7b79d3');
INSERT INTO toolcrib.audit VALUES (16, '2026-12-26T11:21:01.723+00:00', 'write_xtrace_log_error', 'allowed', NULL, 94.64, '10f404ea4c3bae8d', 0, 'chg-015', 'permissive', 'mcp', 'shop', 'ada', '0b0b79a3-5cfc-4d38-9a8a-8e387f7b79d3');
INSERT INTO toolcrib.audit VALUES (17, '2026-12-26T11:21:01.750+00:00', 'write_xtrace_log_attempt', 'allowed', NULL, 20.51, '17489f96008105de', 0, 'chg-016', 'permissive', 'mcp', 'shop', 'ada', '0b0b79a3-5cfc-4d38-9a8a-8e387f7b79d3');
INSERT INTO toolcrib.audit VALUES (18, '2026-12-26T11:21:01.771+00:00', 'write_xtrace_resolve', 'allowed', NULL, 7.12, '9cd214b830b415e6', 0, 'chg-017', 'permissive', 'mcp', 'shop', 'ada', '0b0b79a3-5cfc-4d38-9a8a-8e387f7b79d3');
INSERT INTO toolcrib.audit VALUES (19, '2026-12-26T11:21:01.807+00:00', 'write_xtrace_log_error', 'allowed', NULL, 24.99, '10f404ea4c3bae8d', 0, 'chg-018', 'permissive', 'mcp', 'shop', 'ada', '0b0b79a3-5cfc-4d38-9a8a-8e387f7b79d3');
INSERT INTO toolcrib.audit VALUES (20, '2026-12-26T11:21:01.836+00:00', 'write_xtrace_log_error', 'allowed', NULL, 22.72, 'bbee107b160f4723', 0, 'chg-019', 'permissive', 'mcp', 'shop', 'ada', '0b0b79a3-5cfc-4d38-9a8a-8e387f7b79d3');
INSERT INTO toolcrib.audit VALUES (21, '2026-12-26T11:21:01.859+00:00', 'write_dtrace_add', 'allowed', NULL, 15.78, '1735bd58a7452ab3', 0, 'chg-020', 'permissive', 'mcp', 'shop', 'ada', '0b0b79a3-5cfc-4d38-9a8a-8e387f7b79d3');
INSERT INTO toolcrib.audit VALUES (22, '2026-12-26T11:21:01.881+00:00', 'write_dtrace_add', 'allowed', NULL, 16.12, '0314b6cc4ad7cf4f', 0, 'chg-021', 'permissive', 'mcp', 'shop', 'ada', '0b0b79a3-5cfc-4d38-9a8a-8e387f7b79d3');
INSERT INTO toolcrib.audit VALUES (23, '2026-12-26T11:21:01.907+00:00', 'write_dtrace_update', 'allowed', NULL, 14.6, '6ecdb408ac581a19', 0, 'chg-022', 'permissive', 'mcp', 'shop', 'ada', '0b0b79a3-5cfc-4d38-9a8a-8e387f7b79d3');
INSERT INTO toolcrib.audit VALUES (24, '2026-12-26T11:21:01.946+00:00', 'write_goal_registry_init', 'allowed', NULL, 27.92, '3127e0070320752a', 0, 'chg-023', 'permissive', 'mcp', 'shop', 'ada', '0b0b79a3-5cfc-4d38-9a8a-8e387f7b79d3');
INSERT INTO toolcrib.audit VALUES (25, '2026-12-26T11:21:01.969+00:00', 'write_goal_registry_close', 'allowed', NULL, 10.91, 'b7f6599b948b6849', 0, 'chg-024', 'permissive', 'mcp', 'shop', 'ada', '0b0b79a3-5cfc-4d38-9a8a-8e387f7b79d3');
INSERT INTO toolcrib.audit VALUES (26, '2026-12-26T11:21:01.988+00:00', 'write_goal_registry_init', 'allowed', NULL, 10.33, '1679874532398df0', 0, 'chg-025', 'permissive', 'mcp', 'shop', 'ada', '0b0b79a3-5cfc-4d38-9a8a-8e387f7b79d3');
INSERT INTO toolcrib.audit VALUES (27, '2026-12-26T11:21:02.005+00:00', 'write_goal_registry_add_subgoal', 'allowed', NULL, 10.88, '3eec5becf9b986e7', 0, 'chg-026', 'permissive', 'mcp', 'shop', 'ada', '0b0b79a3-5cfc-4d38-9a8a-8e387f7b79d3');
INSERT INTO toolcrib.audit VALUES (28, '2026-12-26T11:21:02.027+00:00', 'write_goal_registry_add_subgoal', 'allowed', NULL, 11.09, '7bd16cdf9814ba98', 0, 'chg-027', 'permissive', 'mcp', 'shop', 'ada', '0b0b79a3-5cfc-4d38-9a8a-8e387f7b79d3');
INSERT INTO toolcrib.audit VALUES (29, '2026-12-26T11:21:02.054+00:00', 'write_goal_registry_complete_subgoal', 'allowed', NULL, 17.39, '186347d9ea7673a2', 0, 'chg-028', 'permissive', 'mcp', 'shop', 'ada', '0b0b79a3-5cfc-4d38-9a8a-8e387f7b79d3');
INSERT INTO toolcrib.audit VALUES (30, '2026-12-26T11:21:02.075+00:00', 'write_commitment_checker_add', 'allowed', NULL, 14.46, '1ecc088512525d5a', 0, 'chg-029', 'permissive', 'mcp', 'shop', 'ada', '0b0b79a3-5cfc-4d38-9a8a-8e387f7b79d3');
INSERT INTO toolcrib.audit VALUES (31, '2026-12-26T11:21:02.087+00:00', 'write_commitment_checker_add', 'allowed', NULL, 7.28, 'b80b1bc4fe6b0943', 0, 'chg-030', 'permissive', 'mcp', 'shop', 'ada', '0b0b79a3-5cfc-4d38-9a8a-8e387f7b79d3');
INSERT INTO toolcrib.audit VALUES (32, '2026-12-26T11:21:02.107+00:00', 'mutate_commitment_checker_verify', 'allowed', NULL, 9.47, 'c55fa84da2d9d47d', 0, 'chg-031', 'permissive', 'mcp', 'shop', 'ada', '0b0b79a3-5cfc-4d38-9a8a-8e387f7b79d3');
INSERT INTO toolcrib.audit VALUES (33, '2026-12-26T11:21:02.128+00:00', 'write_commitment_checker_retire', 'allowed', NULL, 10.33, 'e691a2fd900914fa', 0, 'chg-032', 'permissive', 'mcp', 'shop', 'ada', '0b0b79a3-5cfc-4d38-9a8a-8e387f7b79d3');
INSERT INTO toolcrib.audit VALUES (34, '2026-12-26T11:21:02.148+00:00', 'write_verifier_renudge', 'allowed', NULL, 8.13, 'c8c0e161bbbfeaaf', 0, NULL, 'permissive', 'mcp', 'shop', 'ada', '0b0b79a3-5cfc-4d38-9a8a-8e387f7b79d3');
INSERT INTO toolcrib.audit VALUES (35, '2026-12-26T11:21:02.177+00:00', 'read_verifier_status', 'allowed', NULL, 17.87, '4f53cda18c2baa0c', 0, NULL, 'permissive', 'mcp', 'shop', 'ada', '0b0b79a3-5cfc-4d38-9a8a-8e387f7b79d3');
INSERT INTO toolcrib.audit VALUES (36, '2026-12-26T11:21:02.196+00:00', 'write_verifier_clear_renudge', 'allowed', NULL, 7.23, '6a1dcb4793ed5f94', 0, NULL, 'permissive', 'mcp', 'shop', 'ada', '0b0b79a3-5cfc-4d38-9a8a-8e387f7b79d3');
INSERT INTO toolcrib.audit VALUES (37, '2026-12-26T11:21:02.233+00:00', 'write_session_hook', 'allowed', NULL, 27.11, '2aecc66769f23a6c', 0, 'chg-033', 'permissive', 'mcp', 'shop', 'ada', 's1');
INSERT INTO toolcrib.audit VALUES (38, '2026-12-26T11:21:02.395+00:00', 'write_memory_import', 'allowed', NULL, 155.23, 'b8ea8f20618bc839', 0, 'chg-034', 'permissive', 'mcp', 'shop', 'ada', '0b0b79a3-5cfc-4d38-9a8a-8e387f7b79d3');
INSERT INTO toolcrib.audit VALUES (39, '2026-12-26T11:21:02.442+00:00', 'write_memory_add', 'allowed', NULL, 39.2, '3fc4f7945e0c92a5', 0, 'chg-035', 'permissive', 'mcp', 'shop', 'ada', '0b0b79a3-5cfc-4d38-9a8a-8e387f7b79d3');
INSERT INTO toolcrib.audit VALUES (40, '2026-12-26T11:21:02.468+00:00', 'mutate_memory_forget', 'allowed', NULL, 12.34, '8a675c4e86929e8a', 0, 'chg-036', 'permissive', 'mcp', 'shop', 'ada', '0b0b79a3-5cfc-4d38-9a8a-8e387f7b79d3');
INSERT INTO toolcrib.audit VALUES (41, '2026-12-26T11:21:02.498+00:00', 'mutate_memory_undo', 'allowed', NULL, 15.53, '7c2e2506b87f29b0', 0, 'chg-037', 'permissive', 'mcp', 'shop', 'ada', '0b0b79a3-5cfc-4d38-9a8a-8e387f7b79d3');
INSERT INTO toolcrib.audit VALUES (42, '2026-12-26T11:21:02.545+00:00', 'mutate_memory_forget', 'allowed', NULL, 41.25, 'ab53e27635123229', 0, NULL, 'permissive', 'mcp', 'shop', 'ada', '0b0b79a3-5cfc-4d38-9a8a-8e387f7b79d3');
INSERT INTO toolcrib.audit VALUES (43, '2026-12-26T11:21:02.571+00:00', 'mutate_memory_forget', 'allowed', NULL, 12.47, '243a8339cd7b5379', 0, 'chg-038', 'permissive', 'mcp', 'shop', 'ada', '0b0b79a3-5cfc-4d38-9a8a-8e387f7b79d3');
INSERT INTO toolcrib.audit VALUES (44, '2026-12-26T11:21:05.903+00:00', 'write_memory_add', 'proposed', 'permission_denied', 372.46, '158f67c9c87a874b', 1, NULL, 'auto', 'mcp', 'shop', 'ada', '8b25eb8f-9a16-44a1-8444-f8aa87c72255');
INSERT INTO toolcrib.audit VALUES (45, '2026-12-26T11:21:07.849+00:00', 'write_verifier_renudge', 'approved', NULL, 567.31, '3c0f1b1fee12d8ed', 0, NULL, 'interactive', 'cli', 'shop', 'ada', '516c47f7-12ac-4772-83a7-ef3e5fcc7dc9');
INSERT INTO toolcrib.changes VALUES (1, '3ced3fe4-ea47-49c3-a0ef-129ea90dc537', 'write_memory_add', 'shop', 'ada', '0b0b79a3-5cfc-4d38-9a8a-8e387f7b79d3', '2026-12-26T11:21:01.023+00:00', NULL);
INSERT INTO toolcrib.changes VALUES (2, '0059af18-ca29-4a08-802a-edaa6cf3a4e3', 'write_memory_update', 'shop', 'ada', '0b0b79a3-5cfc-4d38-9a8a-8e387f7b79d3', '2026-12-26T11:21:01.083+00:00', NULL);
INSERT INTO toolcrib.changes VALUES (3, '3bf5f5e6-da61-4a70-805a-0ce226d93db9', 'write_memory_add', 'shop', 'ada', '0b0b79a3-5cfc-4d38-9a8a-8e387f7b79d3', '2026-12-26T11:21:01.124+00:00', NULL);
INSERT INTO toolcrib.changes VALUES (4, '2f64c283-8e38-47a5-8b10-e7621179f98d', 'write_memory_add', 'shop', 'ada', '0b0b79a3-5cfc-4d38-9a8a-8e387f7b79d3', '2026-12-26T11:21:01.157+00:00', NULL);
INSERT INTO toolcrib.changes VALUES (5, '1ff5bfa2-da18-4134-b06c-e1f50c877964', 'write_memory_add', 'shop', 'ada', '0b0b79a3-5cfc-4d38-9a8a-8e387f7b79d3', '2026-12-26T11:21:01.198+00:00', NULL);
INSERT INTO toolcrib.changes VALUES (6, '584f83ca-b842-45cf-b3be-67389a77aad0', 'write_memory_add', 'shop', 'ada', '0b0b79a3-5cfc-4d38-9a8a-8e387f7b79d3', '2026-12-26T11:21:01.252+00:00', NULL);
INSERT INTO toolcrib.changes VALUES (7, '5fd1b3ff-6653-4d2c-b7c3-18cb739e26be', 'write_memory_update', 'shop', 'ada', '0b0b79a3-5cfc-4d38-9a8a-8e387f7b79d3', '2026-12-26T11:21:01.273+00:00', NULL);
INSERT INTO toolcrib.changes VALUES (8, 'a21b956b-17e3-4e24-b6e9-2fb189404221', 'write_memory_add', 'shop', 'ada', '0b0b79a3-5cfc-4d38-9a8a-8e387f7b79d3', '2026-12-26T11:21:01.314+00:00', NULL);
INSERT INTO toolcrib.changes VALUES (9, '81b69000-061c-491b-83bb-dffabfa44f99', 'write_memory_add', 'shop', 'ada', '0b0b79a3-5cfc-4d38-9a8a-8e387f7b79d3', '2026-12-26T11:21:01.363+00:00', NULL);
INSERT INTO toolcrib.changes VALUES (10, 'ef43ad18-4c56-43ea-8005-77c75ca82b72', 'write_memory_add', 'shop', 'ada', '0b0b79a3-5cfc-4d38-9a8a-8e387f7b79d3', '2026-12-26T11:21:01.399+00:00', NULL);
INSERT INTO toolcrib.changes VALUES (11, '8113d590-c69a-4759-9b86-a594d10e8d74', 'write_memory_add', 'shop', 'ada', '0b0b79a3-5cfc-4d38-9a8a-8e387f7b79d3', '2026-12-26T11:21:01.435+00:00', NULL);
INSERT INTO toolcrib.changes VALUES (12, '62cd4b55-d5c3-46df-a7cd-8759885a617c', 'write_memory_add', 'shop', 'ada', '0b0b79a3-5cfc-4d38-9a8a-8e387f7b79d3', '2026-12-26T11:21:01.472+00:00', NULL);
INSERT INTO toolcrib.changes VALUES (13, 'a23cab85-ea44-418a-9209-97d33b1803fd', 'write_memory_profile', 'shop', 'ada', '0b0b79a3-5cfc-4d38-9a8a-8e387f7b79d3', '2026-12-26T11:21:01.519+00:00', NULL);
INSERT INTO toolcrib.changes VALUES (14, '45080d7f-1c12-4ce6-a199-90350c9e83b9', 'mutate_memory_consolidate', 'shop', 'ada', '0b0b79a3-5cfc-4d38-9a8a-8e387f7b79d3', '2026-12-26T11:21:01.589+00:00', NULL);
INSERT INTO toolcrib.changes VALUES (15, 'e0cf0836-8904-4b31-abda-fbc6ba0ce136', 'write_xtrace_log_error', 'shop', 'ada', '0b0b79a3-5cfc-4d38-9a8a-8e387f7b79d3', '2026-12-26T11:21:01.710+00:00', NULL);
INSERT INTO toolcrib.changes VALUES (16, '80c41f3a-2f3a-46af-bce5-e9468f3c673e', 'write_xtrace_log_attempt', 'shop', 'ada', '0b0b79a3-5cfc-4d38-9a8a-8e387f7b79d3', '2026-12-26T11:21:01.734+00:00', NULL);
INSERT INTO toolcrib.changes VALUES (17, '273de3ec-bfb9-4f58-a526-e96ac481fa52', 'write_xtrace_resolve', 'shop', 'ada', '0b0b79a3-5cfc-4d38-9a8a-8e387f7b79d3', '2026-12-26T11:21:01.767+00:00', NULL);
INSERT INTO toolcrib.changes VALUES (18, 'a0575717-5227-49f6-85f0-db16dc848bfe', 'write_xtrace_log_error', 'shop', 'ada', '0b0b79a3-5cfc-4d38-9a8a-8e387f7b79d3', '2026-12-26T11:21:01.793+00:00', NULL);
INSERT INTO toolcrib.changes VALUES (19, '253f7379-8001-497c-8ec0-1c325ce80d8d', 'write_xtrace_log_error', 'shop', 'ada', '0b0b79a3-5cfc-4d38-9a8a-8e387f7b79d3', '2026-12-26T11:21:01.823+00:00', NULL);
INSERT INTO toolcrib.changes VALUES (20, '2a415f44-2b42-4c26-ad48-c328fec5a3d1', 'write_dtrace_add', 'shop', 'ada', '0b0b79a3-5cfc-4d38-9a8a-8e387f7b79d3', '2026-12-26T11:21:01.855+00:00', NULL);
INSERT INTO toolcrib.changes VALUES (21, '310a4ea7-8997-4cd2-93b6-245a074b4163', 'write_dtrace_add', 'shop', 'ada', '0b0b79a3-5cfc-4d38-9a8a-8e387f7b79d3', '2026-12-26T11:21:01.874+00:00', NULL);
INSERT INTO toolcrib.changes VALUES (22, 'e19f32fb-fa8e-44a2-8581-b46d3fa8a513', 'write_dtrace_update', 'shop', 'ada', '0b0b79a3-5cfc-4d38-9a8a-8e387f7b79d3', '2026-12-26T11:21:01.895+00:00', NULL);
INSERT INTO toolcrib.changes VALUES (23, 'b890553a-4cc5-46c4-8376-e1f6defde5e6', 'write_goal_registry_init', 'shop', 'ada', '0b0b79a3-5cfc-4d38-9a8a-8e387f7b79d3', '2026-12-26T11:21:01.936+00:00', NULL);
INSERT INTO toolcrib.changes VALUES (24, '1a0ea57c-1dd1-4abe-b1d4-ee1f00314512', 'write_goal_registry_close', 'shop', 'ada', '0b0b79a3-5cfc-4d38-9a8a-8e387f7b79d3', '2026-12-26T11:21:01.960+00:00', NULL);
INSERT INTO toolcrib.changes VALUES (25, '2db6fffe-73a0-4e5f-b364-06a7d2c35089', 'write_goal_registry_init', 'shop', 'ada', '0b0b79a3-5cfc-4d38-9a8a-8e387f7b79d3', '2026-12-26T11:21:01.982+00:00', NULL);
INSERT INTO toolcrib.changes VALUES (26, 'f8eeb176-bcc8-40d6-b7ed-5feb8ac542c7', 'write_goal_registry_add_subgoal', 'shop', 'ada', '0b0b79a3-5cfc-4d38-9a8a-8e387f7b79d3', '2026-12-26T11:21:01.998+00:00', NULL);
INSERT INTO toolcrib.changes VALUES (27, 'a3a61bca-e601-4b15-9d88-3108f73130d7', 'write_goal_registry_add_subgoal', 'shop', 'ada', '0b0b79a3-5cfc-4d38-9a8a-8e387f7b79d3', '2026-12-26T11:21:02.019+00:00', NULL);
INSERT INTO toolcrib.changes VALUES (28, 'a9bb284f-c56d-48c6-b651-30d3f8987a3b', 'write_goal_registry_complete_subgoal', 'shop', 'ada', '0b0b79a3-5cfc-4d38-9a8a-8e387f7b79d3', '2026-12-26T11:21:02.044+00:00', NULL);
INSERT INTO toolcrib.changes VALUES (29, '2700dc96-3694-4b39-a337-f89e5b09d02c', 'write_commitment_checker_add', 'shop', 'ada', '0b0b79a3-5cfc-4d38-9a8a-8e387f7b79d3', '2026-12-26T11:21:02.067+00:00', NULL);
INSERT INTO toolcrib.changes VALUES (30, '444e2006-36e0-40ca-9675-22447f1c89e4', 'write_commitment_checker_add', 'shop', 'ada', '0b0b79a3-5cfc-4d38-9a8a-8e387f7b79d3', '2026-12-26T11:21:02.082+00:00', NULL);
INSERT INTO toolcrib.changes VALUES (31, 'fcf4aa11-ba67-4f89-b2fd-640438a95b32', 'mutate_commitment_checker_verify', 'shop', 'ada', '0b0b79a3-5cfc-4d38-9a8a-8e387f7b79d3', '2026-12-26T11:21:02.100+00:00', NULL);
INSERT INTO toolcrib.changes VALUES (32, '87a5eeab-b16f-4f89-b497-748d4f823bab', 'write_commitment_checker_retire', 'shop', 'ada', '0b0b79a3-5cfc-4d38-9a8a-8e387f7b79d3', '2026-12-26T11:21:02.123+00:00', NULL);
INSERT INTO toolcrib.changes VALUES (33, 'a7eb6978-f11f-4f21-893c-98bc8db98a28', 'write_session_hook', 'shop', 'ada', 's1', '2026-12-26T11:21:02.225+00:00', NULL);
INSERT INTO toolcrib.changes VALUES (34, '7ac43131-a1d7-419c-9985-f6eb2ae82996', 'write_memory_import', 'shop', 'ada', '0b0b79a3-5cfc-4d38-9a8a-8e387f7b79d3', '2026-12-26T11:21:02.385+00:00', NULL);
INSERT INTO toolcrib.changes VALUES (35, '438c667a-cefc-4e62-8a26-c70ef8bb597c', 'write_memory_add', 'shop', 'ada', '0b0b79a3-5cfc-4d38-9a8a-8e387f7b79d3', '2026-12-26T11:21:02.438+00:00', NULL);
INSERT INTO toolcrib.changes VALUES (37, '76f083f8-d367-4313-9510-10e50e32019a', 'mutate_memory_undo', 'shop', 'ada', '0b0b79a3-5cfc-4d38-9a8a-8e387f7b79d3', '2026-12-26T11:21:02.484+00:00', NULL);
INSERT INTO toolcrib.changes VALUES (36, '7577d007-5a9f-454d-b7ba-a1170bee2c8c', 'mutate_memory_forget', 'shop', 'ada', '0b0b79a3-5cfc-4d38-9a8a-8e387f7b79d3', '2026-12-26T11:21:02.463+00:00', 37);
INSERT INTO toolcrib.changes VALUES (38, '1d3b3e70-16ce-4bcb-9a3d-185e3f146d78', 'mutate_memory_forget', 'shop', 'ada', '0b0b79a3-5cfc-4d38-9a8a-8e387f7b79d3', '2026-12-26T11:21:02.562+00:00', NULL);
INSERT INTO toolcrib.counters VALUES ('profile', 1);
INSERT INTO toolcrib.counters VALUES ('decision', 2);
INSERT INTO toolcrib.counters VALUES ('goal', 2);
INSERT INTO toolcrib.counters VALUES ('commitment', 2);
INSERT INTO toolcrib.counters VALUES ('error', 3);
INSERT INTO toolcrib.counters VALUES ('memory', 11);
INSERT INTO toolcrib.counters VALUES ('change', 38);
INSERT INTO toolcrib.counters VALUES ('revision', 38);
INSERT INTO toolcrib.counters VALUES ('proposal', 1);
INSERT INTO toolcrib.counters VALUES ('signal', 2);
INSERT INTO toolcrib.counters VALUES ('token', 1);
INSERT INTO toolcrib.migrations VALUES ('0001_records', '2026-12-26T11:21:00.640+00:00');
INSERT INTO toolcrib.migrations VALUES ('0002_oversight', '2026-12-26T11:21:00.667+00:00');
INSERT INTO toolcrib.migrations VALUES ('0003_recall', '2026-12-26T11:21:00.673+00:00');
INSERT INTO toolcrib.migrations VALUES ('0004_tokens', '2026-12-26T11:21:00.679+00:00');
INSERT INTO toolcrib.migrations VALUES ('0005_dashboard', '2026-12-26T11:21:00.684+00:00');
INSERT INTO toolcrib.postgres_migrations VALUES ('0001_catalogue', '2026-12-26T11:21:00.715+00:00');
INSERT INTO toolcrib.proposals VALUES (1, 'ff2e01c4131b0d9dbfea90760028256c727f98392d6748cc30dec78b1add682f', 'pending', 'write_memory_add', '{"text": "Gift cards never expire"}', 'denied in auto mode', 'shop', 'ada', '8b25eb8f-9a16-44a1-8444-f8aa87c72255', '@PROJECT@', '2026-12-26T11:21:05.901+00:00');
INSERT INTO toolcrib.recall_entries VALUES (1, -3463220484438107462, 839364579447275521, '2026-12-26T11:21:01.023+00:00', 4201045375, 9, '\x000010410000000000000000000000000000000000000000', '{money}', '{"価": 4, "格": 4, "cafe": 4, "cent": 4, "keep": 4, "naiv": 4, "money": 4, "price": 4, "価格": 4}', '{kept,cents,prices,money,cafe,naive}');
INSERT INTO toolcrib.recall_entries VALUES (2, -3463220484438107462, 839364579447275522, '2026-12-26T11:21:01.124+00:00', 447172078, 4, '\x00008040000000000000803f000000000000000000000000', '{}', '{"api": 4, "8080": 4, "port": 4, "listen": 4}', '{listens,port}');
INSERT INTO toolcrib.recall_entries VALUES (4, -3463220484438107462, 839364579447275524, '2026-12-26T11:21:01.198+00:00', 1285162793, 3, '\x00004040000000000000803f000000000000000000000000', '{}', '{"go": 4, "deploy": 4, "jenkin": 4}', '{deploys,jenkins}');
INSERT INTO toolcrib.recall_entries VALUES (8, -7226538073548389332, 3277700152818663425, '2026-12-26T11:21:01.399+00:00', 3138247000, 5, '\x0000a0400000000000000000000000000000000000000000', '{profile}', '{"tab": 4, "alway": 4, "space": 4, "prefer": 4, "profil": 4}', '{always,profile,prefer,spaces,tabs}');
INSERT INTO toolcrib.recall_entries VALUES (3, -3463220484438107462, 839364579447275523, '2026-12-26T11:21:01.157+00:00', 3137346506, 5, '\x0000a040000000000000803f000000000000000000000000', '{api}', '{"api": 8, "9090": 4, "port": 4, "listen": 4}', '{listens,port}');
INSERT INTO toolcrib.recall_entries VALUES (6, 0, 839364579447275526, '2026-12-26T11:21:01.314+00:00', 0, 0, '\x000000000000000000000000000000000000000000000000', '{}', '{}', '{}');
INSERT INTO toolcrib.recall_entries VALUES (7, -3463220484438107462, 839364579447275527, '2026-12-26T11:21:01.363+00:00', 417649718, 6, '\x0000c04000000000000000000000803f0000000000000000', '{staging}', '{"everi": 4, "night": 4, "reset": 4, "stage": 8, "databas": 4}', '{reset,every,night,staging,database}');
INSERT INTO toolcrib.recall_entries VALUES (10, 1626989330931153498, 4611686018427388544, '2026-12-26T11:21:01.519+00:00', 3138247000, 4, '\x000080400000000000000000000000000000000000000000', '{}', '{"tab": 4, "alway": 4, "space": 4, "prefer": 4}', '{tabs,always,prefer,spaces}');
INSERT INTO toolcrib.recall_entries VALUES (11, -4209691010925548807, 4611686018427388608, '2026-12-26T11:21:01.710+00:00', 80088573, 15, '\x000070410000000000000000000000000000803f00008040', '{}', '{"py": 4, "app": 4, "find": 7, "name": 5, "typo": 4, "yaml": 4, "error": 7, "modul": 11, "yamlx": 5, "import": 4, "python": 4, "instead": 4, "reinstal": 4, "modulenotfounderror": 7}', '{reinstalled,typo,error,named,found,instead,yamlx,import,python,module,yaml}');
INSERT INTO toolcrib.recall_entries VALUES (12, -4209691010925548807, 4611686018427388672, '2026-12-26T11:21:01.823+00:00', 2745036492, 10, '\x000020410000000000000000000000000000803f00008040', '{}', '{"py": 4, "app": 4, "find": 7, "name": 5, "error": 7, "modul": 11, "tomlx": 5, "python": 4, "modulenotfounderror": 7}', '{error,named,found,python,module,tomlx}');
INSERT INTO toolcrib.recall_entries VALUES (13, -8558276016919637550, 4611686018427388736, '2026-12-26T11:21:01.855+00:00', 2997524554, 13, '\x00005041000000000000803f000000000000803f00000000', '{}', '{"csv": 4, "one": 4, "use": 5, "file": 9, "flat": 5, "live": 4, "need": 4, "slow": 4, "user": 4, "order": 4, "server": 4, "architectur": 4}', '{flat,needs,live,server,user,slow,orders,architecture,files}');
INSERT INTO toolcrib.recall_entries VALUES (14, -8558276016919637550, 4611686018427388800, '2026-12-26T11:21:01.874+00:00', 974564393, 20, '\x0000a0410000000000000040000000000000803f00000000', '{}', '{"sq": 9, "one": 8, "sql": 4, "src": 4, "use": 5, "lite": 9, "live": 4, "need": 4, "user": 4, "mysql": 4, "order": 8, "server": 4, "sqlite": 9, "writer": 4, "architectur": 4}', '{needs,server,live,user,orders,architecture,writer,lite}');
INSERT INTO toolcrib.recall_entries VALUES (15, 905367170758544707, 4611686018427388864, '2026-12-26T11:21:01.936+00:00', 2671556112, 2, '\x000000400000000000000000000000000000000000000000', '{}', '{"catalogu": 4, "translat": 4}', '{translate,catalogue}');
INSERT INTO toolcrib.recall_entries VALUES (16, 905367170758544707, 4611686018427388928, '2026-12-26T11:21:01.982+00:00', 2866655817, 7, '\x0000e0400000000000000000000000000000803f00000000', '{}', '{"page": 5, "send": 4, "ship": 5, "valid": 4, "basket": 4, "receipt": 4, "checkout": 5}', '{send,page,checkout,ship,receipt,basket,validate}');
INSERT INTO toolcrib.recall_entries VALUES (17, 7317540569059522422, 4611686018427388992, '2026-12-26T11:21:02.067+00:00', 1390698941, 4, '\x000080400000000000000000000000000000000000000000', '{}', '{"run": 4, "push": 4, "check": 4, "migrat": 4}', '{check,migration,push}');
INSERT INTO toolcrib.recall_entries VALUES (18, 7317540569059522422, 4611686018427389056, '2026-12-26T11:21:02.082+00:00', 4117105064, 3, '\x000040400000000000000000000000000000000000000000', '{}', '{"build": 4, "water": 4, "server": 4}', '{water,build,server}');
INSERT INTO toolcrib.recall_entries VALUES (19, -4209691010925548807, 4611686018427389120, '2026-12-26T11:21:02.225+00:00', 2936683143, 4, '\x000080400000000000000000000000000000803f0000803f', '{}', '{"make": 11, "stop": 5, "target": 5}', '{stop,targets,make}');
INSERT INTO toolcrib.recall_entries VALUES (20, -3463220484438107462, 839364579447275529, '2026-12-26T11:21:02.385+00:00', 4249190072, 6, '\x0000c04000000000000000000000803f0000000000000000', '{notes}', '{"day": 4, "five": 4, "note": 4, "take": 4, "work": 4, "refund": 4}', '{notes,working,five,refunds,take,days}');
INSERT INTO toolcrib.recall_entries VALUES (5, -3463220484438107462, 839364579447275525, '2026-12-26T11:21:01.252+00:00', 914087343, 4, '\x000080400000000000000000000000000000000000000000', '{}', '{"ship": 4, "green": 4, "releas": 4, "pipelin": 4}', '{releases,ship,green,pipeline}');
INSERT INTO toolcrib.recall_entries VALUES (21, -3463220484438107462, 839364579447275530, '2026-12-26T11:21:02.438+00:00', 2734575338, 3, '\x000040400000000000000000000000000000000000000000', '{}', '{"year": 4, "invoic": 4, "number": 4}', '{numbered,year,invoices}');
INSERT INTO toolcrib.recall_entries VALUES (9, 0, 839364579447275528, '2026-12-26T11:21:01.435+00:00', 0, 0, '\x000000000000000000000000000000000000000000000000', '{}', '{}', '{}');
INSERT INTO toolcrib.recall_format VALUES (2);
INSERT INTO toolcrib.recall_postings VALUES (-3463220484438107462, 1, 147, 4, 9, '価');
INSERT INTO toolcrib.recall_postings VALUES (-3463220484438107462, 1, 147, 4, 9, '格');
INSERT INTO toolcrib.recall_postings VALUES (-3463220484438107462, 1, 147, 4, 9, 'cafe');
INSERT INTO toolcrib.recall_postings VALUES (-3463220484438107462, 1, 147, 4, 9, 'cent');
INSERT INTO toolcrib.recall_postings VALUES (-3463220484438107462, 1, 147, 4, 9, 'keep');
INSERT INTO toolcrib.recall_postings VALUES (-3463220484438107462, 1, 147, 4, 9, 'naiv');
INSERT INTO toolcrib.recall_postings VALUES (-3463220484438107462, 1, 147, 4, 9, 'money');
INSERT INTO toolcrib.recall_postings VALUES (-3463220484438107462, 1, 147, 4, 9, 'price');
INSERT INTO toolcrib.recall_postings VALUES (-3463220484438107462, 1, 147, 4, 9, '価格');
INSERT INTO toolcrib.recall_postings VALUES (-3463220484438107462, 2, 166, 4, 4, 'api');
INSERT INTO toolcrib.recall_postings VALUES (-3463220484438107462, 2, 166, 4, 4, '8080');
INSERT INTO toolcrib.recall_postings VALUES (-3463220484438107462, 2, 166, 4, 4, 'port');
INSERT INTO toolcrib.recall_postings VALUES (-3463220484438107462, 2, 166, 4, 4, 'listen');
INSERT INTO toolcrib.recall_postings VALUES (-3463220484438107462, 4, 166, 4, 3, 'go');
INSERT INTO toolcrib.recall_postings VALUES (-3463220484438107462, 4, 166, 4, 3, 'deploy');
INSERT INTO toolcrib.recall_postings VALUES (-3463220484438107462, 4, 166, 4, 3, 'jenkin');
INSERT INTO toolcrib.recall_postings VALUES (-7226538073548389332, 8, 166, 4, 5, 'tab');
INSERT INTO toolcrib.recall_postings VALUES (-7226538073548389332, 8, 166, 4, 5, 'alway');
INSERT INTO toolcrib.recall_postings VALUES (-7226538073548389332, 8, 166, 4, 5, 'space');
INSERT INTO toolcrib.recall_postings VALUES (-7226538073548389332, 8, 166, 4, 5, 'prefer');
INSERT INTO toolcrib.recall_postings VALUES (-7226538073548389332, 8, 166, 4, 5, 'profil');
INSERT INTO toolcrib.recall_postings VALUES (-3463220484438107462, 3, 200, 8, 5, 'api');
INSERT INTO toolcrib.recall_postings VALUES (-3463220484438107462, 3, 166, 4, 5, '9090');
INSERT INTO toolcrib.recall_postings VALUES (-3463220484438107462, 3, 166, 4, 5, 'port');
INSERT INTO toolcrib.recall_postings VALUES (-3463220484438107462, 3, 166, 4, 5, 'listen');
INSERT INTO toolcrib.recall_postings VALUES (-3463220484438107462, 7, 156, 4, 6, 'everi');
INSERT INTO toolcrib.recall_postings VALUES (-3463220484438107462, 7, 156, 4, 6, 'night');
INSERT INTO toolcrib.recall_postings VALUES (-3463220484438107462, 7, 156, 4, 6, 'reset');
INSERT INTO toolcrib.recall_postings VALUES (-3463220484438107462, 7, 192, 8, 6, 'stage');
INSERT INTO toolcrib.recall_postings VALUES (-3463220484438107462, 7, 156, 4, 6, 'databas');
INSERT INTO toolcrib.recall_postings VALUES (1626989330931153498, 10, 166, 4, 4, 'tab');
INSERT INTO toolcrib.recall_postings VALUES (1626989330931153498, 10, 166, 4, 4, 'alway');
INSERT INTO toolcrib.recall_postings VALUES (1626989330931153498, 10, 166, 4, 4, 'space');
INSERT INTO toolcrib.recall_postings VALUES (1626989330931153498, 10, 166, 4, 4, 'prefer');
INSERT INTO toolcrib.recall_postings VALUES (-4209691010925548807, 11, 131, 4, 15, 'py');
INSERT INTO toolcrib.recall_postings VALUES (-4209691010925548807, 11, 131, 4, 15, 'app');
INSERT INTO toolcrib.recall_postings VALUES (-4209691010925548807, 11, 431, 7, 15, 'find');
INSERT INTO toolcrib.recall_postings VALUES (-4209691010925548807, 11, 231, 5, 15, 'name');
INSERT INTO toolcrib.recall_postings VALUES (-4209691010925548807, 11, 131, 4, 15, 'typo');
INSERT INTO toolcrib.recall_postings VALUES (-4209691010925548807, 11, 131, 4, 15, 'yaml');
INSERT INTO toolcrib.recall_postings VALUES (-4209691010925548807, 11, 431, 7, 15, 'error');
INSERT INTO toolcrib.recall_postings VALUES (-4209691010925548807, 11, 472, 11, 15, 'modul');
INSERT INTO toolcrib.recall_postings VALUES (-4209691010925548807, 11, 231, 5, 15, 'yamlx');
INSERT INTO toolcrib.recall_postings VALUES (-4209691010925548807, 11, 131, 4, 15, 'import');
INSERT INTO toolcrib.recall_postings VALUES (-4209691010925548807, 11, 131, 4, 15, 'python');
INSERT INTO toolcrib.recall_postings VALUES (-4209691010925548807, 11, 131, 4, 15, 'instead');
INSERT INTO toolcrib.recall_postings VALUES (-4209691010925548807, 11, 131, 4, 15, 'reinstal');
INSERT INTO toolcrib.recall_postings VALUES (-4209691010925548807, 11, 431, 7, 15, 'modulenotfounderror');
INSERT INTO toolcrib.recall_postings VALUES (-4209691010925548807, 12, 147, 4, 10, 'py');
INSERT INTO toolcrib.recall_postings VALUES (-4209691010925548807, 12, 147, 4, 10, 'app');
INSERT INTO toolcrib.recall_postings VALUES (-4209691010925548807, 12, 447, 7, 10, 'find');
INSERT INTO toolcrib.recall_postings VALUES (-4209691010925548807, 12, 247, 5, 10, 'name');
INSERT INTO toolcrib.recall_postings VALUES (-4209691010925548807, 12, 447, 7, 10, 'error');
INSERT INTO toolcrib.recall_postings VALUES (-4209691010925548807, 12, 485, 11, 10, 'modul');
INSERT INTO toolcrib.recall_postings VALUES (-4209691010925548807, 12, 247, 5, 10, 'tomlx');
INSERT INTO toolcrib.recall_postings VALUES (-4209691010925548807, 12, 147, 4, 10, 'python');
INSERT INTO toolcrib.recall_postings VALUES (-4209691010925548807, 12, 447, 7, 10, 'modulenotfounderror');
INSERT INTO toolcrib.recall_postings VALUES (-8558276016919637550, 13, 138, 4, 13, 'csv');
INSERT INTO toolcrib.recall_postings VALUES (-8558276016919637550, 13, 138, 4, 13, 'one');
INSERT INTO toolcrib.recall_postings VALUES (-8558276016919637550, 13, 238, 5, 13, 'use');
INSERT INTO toolcrib.recall_postings VALUES (-8558276016919637550, 13, 278, 9, 13, 'file');
INSERT INTO toolcrib.recall_postings VALUES (-8558276016919637550, 13, 238, 5, 13, 'flat');
INSERT INTO toolcrib.recall_postings VALUES (-8558276016919637550, 13, 138, 4, 13, 'live');
INSERT INTO toolcrib.recall_postings VALUES (-8558276016919637550, 13, 138, 4, 13, 'need');
INSERT INTO toolcrib.recall_postings VALUES (-8558276016919637550, 13, 138, 4, 13, 'slow');
INSERT INTO toolcrib.recall_postings VALUES (-8558276016919637550, 13, 138, 4, 13, 'user');
INSERT INTO toolcrib.recall_postings VALUES (-8558276016919637550, 13, 138, 4, 13, 'order');
INSERT INTO toolcrib.recall_postings VALUES (-8558276016919637550, 13, 138, 4, 13, 'server');
INSERT INTO toolcrib.recall_postings VALUES (-8558276016919637550, 13, 138, 4, 13, 'architectur');
INSERT INTO toolcrib.recall_postings VALUES (-8558276016919637550, 14, 266, 9, 20, 'sq');
INSERT INTO toolcrib.recall_postings VALUES (-8558276016919637550, 14, 166, 8, 20, 'one');
INSERT INTO toolcrib.recall_postings VALUES (-8558276016919637550, 14, 125, 4, 20, 'sql');
INSERT INTO toolcrib.recall_postings VALUES (-8558276016919637550, 14, 125, 4, 20, 'src');
INSERT INTO toolcrib.recall_postings VALUES (-8558276016919637550, 14, 225, 5, 20, 'use');
INSERT INTO toolcrib.recall_postings VALUES (-8558276016919637550, 14, 266, 9, 20, 'lite');
INSERT INTO toolcrib.recall_postings VALUES (-8558276016919637550, 14, 125, 4, 20, 'live');
INSERT INTO toolcrib.recall_postings VALUES (-8558276016919637550, 14, 125, 4, 20, 'need');
INSERT INTO toolcrib.recall_postings VALUES (-8558276016919637550, 14, 125, 4, 20, 'user');
INSERT INTO toolcrib.recall_postings VALUES (-8558276016919637550, 14, 125, 4, 20, 'mysql');
INSERT INTO toolcrib.recall_postings VALUES (-8558276016919637550, 14, 166, 8, 20, 'order');
INSERT INTO toolcrib.recall_postings VALUES (-8558276016919637550, 14, 125, 4, 20, 'server');
INSERT INTO toolcrib.recall_postings VALUES (-8558276016919637550, 14, 266, 9, 20, 'sqlite');
INSERT INTO toolcrib.recall_postings VALUES (-8558276016919637550, 14, 125, 4, 20, 'writer');
INSERT INTO toolcrib.recall_postings VALUES (-8558276016919637550, 14, 125, 4, 20, 'architectur');
INSERT INTO toolcrib.recall_postings VALUES (905367170758544707, 15, 178, 4, 2, 'catalogu');
INSERT INTO toolcrib.recall_postings VALUES (905367170758544707, 15, 178, 4, 2, 'translat');
INSERT INTO toolcrib.recall_postings VALUES (905367170758544707, 16, 256, 5, 7, 'page');
INSERT INTO toolcrib.recall_postings VALUES (905367170758544707, 16, 156, 4, 7, 'send');
INSERT INTO toolcrib.recall_postings VALUES (905367170758544707, 16, 256, 5, 7, 'ship');
INSERT INTO toolcrib.recall_postings VALUES (905367170758544707, 16, 156, 4, 7, 'valid');
INSERT INTO toolcrib.recall_postings VALUES (905367170758544707, 16, 156, 4, 7, 'basket');
INSERT INTO toolcrib.recall_postings VALUES (905367170758544707, 16, 156, 4, 7, 'receipt');
INSERT INTO toolcrib.recall_postings VALUES (905367170758544707, 16, 256, 5, 7, 'checkout');
INSERT INTO toolcrib.recall_postings VALUES (7317540569059522422, 17, 166, 4, 4, 'run');
INSERT INTO toolcrib.recall_postings VALUES (7317540569059522422, 17, 166, 4, 4, 'push');
INSERT INTO toolcrib.recall_postings VALUES (7317540569059522422, 17, 166, 4, 4, 'check');
INSERT INTO toolcrib.recall_postings VALUES (7317540569059522422, 17, 166, 4, 4, 'migrat');
INSERT INTO toolcrib.recall_postings VALUES (7317540569059522422, 18, 166, 4, 3, 'build');
INSERT INTO toolcrib.recall_postings VALUES (7317540569059522422, 18, 166, 4, 3, 'water');
INSERT INTO toolcrib.recall_postings VALUES (7317540569059522422, 18, 166, 4, 3, 'server');
INSERT INTO toolcrib.recall_postings VALUES (-4209691010925548807, 19, 500, 11, 4, 'make');
INSERT INTO toolcrib.recall_postings VALUES (-4209691010925548807, 19, 266, 5, 4, 'stop');
INSERT INTO toolcrib.recall_postings VALUES (-4209691010925548807, 19, 266, 5, 4, 'target');
INSERT INTO toolcrib.recall_postings VALUES (-3463220484438107462, 20, 156, 4, 6, 'day');
INSERT INTO toolcrib.recall_postings VALUES (-3463220484438107462, 20, 156, 4, 6, 'five');
INSERT INTO toolcrib.recall_postings VALUES (-3463220484438107462, 20, 156, 4, 6, 'note');
INSERT INTO toolcrib.recall_postings VALUES (-3463220484438107462, 20, 156, 4, 6, 'take');
INSERT INTO toolcrib.recall_postings VALUES (-3463220484438107462, 20, 156, 4, 6, 'work');
INSERT INTO toolcrib.recall_postings VALUES (-3463220484438107462, 20, 156, 4, 6, 'refund');
INSERT INTO toolcrib.recall_postings VALUES (-3463220484438107462, 5, 166, 4, 4, 'ship');
INSERT INTO toolcrib.recall_postings VALUES (-3463220484438107462, 5, 166, 4, 4, 'green');
INSERT INTO toolcrib.recall_postings VALUES (-3463220484438107462, 5, 166, 4, 4, 'releas');
INSERT INTO toolcrib.recall_postings VALUES (-3463220484438107462, 5, 166, 4, 4, 'pipelin');
INSERT INTO toolcrib.recall_postings VALUES (-3463220484438107462, 21, 166, 4, 3, 'year');
INSERT INTO toolcrib.recall_postings VALUES (-3463220484438107462, 21, 166, 4, 3, 'invoic');
INSERT INTO toolcrib.recall_postings VALUES (-3463220484438107462, 21, 166, 4, 3, 'number');
INSERT INTO toolcrib.recall_shelves VALUES (-7226538073548389332, 1, 5);
INSERT INTO toolcrib.recall_shelves VALUES (7317540569059522422, 2, 7);
INSERT INTO toolcrib.recall_shelves VALUES (-8558276016919637550, 2, 33);
INSERT INTO toolcrib.recall_shelves VALUES (-4209691010925548807, 3, 29);
INSERT INTO toolcrib.recall_shelves VALUES (905367170758544707, 2, 9);
INSERT INTO toolcrib.recall_shelves VALUES (1626989330931153498, 1, 4);
INSERT INTO toolcrib.recall_shelves VALUES (-3463220484438107462, 8, 40);
INSERT INTO toolcrib.recall_shelves VALUES (0, 2, 0);
INSERT INTO toolcrib.recall_signs VALUES (1, 21, -1785722499793872657, B'001001001111001010101010011110000100101011000101000101101011010011010000100100001010100010011001001011010100010100111000000110010011000101011010110010000101101010011000101110010111101001011100111010010111011001011100001001111100000110111000101111001001010011011110000110101011000001011111011010111000100111111000111011101011011001011110100011110000000101010001110111011001111110100000');
INSERT INTO toolcrib.recall_signs VALUES (2, 20, -1785722499793872657, B'010101100111100010101111001010001011111001101100000111000100111001111001100101001010111100101011010111100000001000010110000100110011000011100101001101100011100011011011000111000011111000000101111110101011011000100011110100100100111001100010101010100100000000001111011101100111011111011011011101010000011110100101011111000110010110111000110000101011110011111010000010100001100010101101');
INSERT INTO toolcrib.recall_signs VALUES (3, 19, -1345501112948987732, B'100101101000111100001000001100101000101000011111111000100000111100000000100011101100010101100111101001010111100100000001100100111101000010011011100100000101001010101011110001111010010110000011001001000111111101000011011001111001001000101010110101001001010000101010001010011001110100110011101100011111001101110001011000001100111110101000000101100000000101011011011100101010111111010001');
INSERT INTO toolcrib.recall_signs VALUES (4, 18, 5569507882701272355, B'000111011000001110011100001010101000100000100100001001010000010101111101110000100001010101111100111000001100111100010101010011110100111001111011101100010100111101011110000011001000001101111001101111001001100110000001110101001111100100000110110001000100000000110010000001001001011111111010101111110101001111101111010010111101111010001111101100011000110000000110111101110010010101011000');
INSERT INTO toolcrib.recall_signs VALUES (5, 17, 5569507882701272355, B'110111110100100011110110001111111001010000001111010000110110110101110001100011011100100100100001010101010111100001101110001001100010100101110001010001101101010101001001011011011101011011100101101100110010101100101000000111010001101010010100100111001000010100110000100001101011111010101110100111100100001111001110000011111011111000001001110000010010001111111110010010100000010011001000');
INSERT INTO toolcrib.recall_signs VALUES (6, 16, 2618701537948847894, B'110011111101010011110110001100010110011010100110101000010100111011101010001101101100111100111001011110010011111001111101000001011011010011110101000100110010101010000110101111001111010111001101000111100000110100100000000110100100100100011001101011001100000000011100011010011110001001011010111100111101011111100010010011000001010101011000000100011000000110110001000110011000011111100000');
INSERT INTO toolcrib.recall_signs VALUES (7, 15, 2618701537948847894, B'000111111111010100111000111001010010100100110111111100111110010001011000000111011101110100101100101100011101000000010110010000011101010110000101110010110100101010101110110010001111100010001110010110110111111000000010000110111001010100010011001100111000000010111101110100001110111011001100101000100000000111010100100110100100100101101010001101011010000101010001111101100001101011111010');
INSERT INTO toolcrib.recall_signs VALUES (8, 14, -6774231017563991161, B'011111010110001000010100010101100110110001000111000011110111011001001111110000110011011011011110110100010001101101011100101010010110011100000010100000011011100101000011001011000010001110001110100011000110101100001011111000010110100100110100101000000101000010110010101001010010001000001111111011110011100101000111011000111101011111000011011111011100010101100111000001000101111100011000');
INSERT INTO toolcrib.recall_signs VALUES (9, 13, -6774231017563991161, B'011101111111001000111010011000010001100101000101001111111111110110011101100001101111100111101100000100110000001001010010001000100100101111000011010110111111111001001011000011110000010000001101100001110101111100001000000110010110111100010000001011101001010000011001101101000001101000011110101010110001101100110101111101101001001110100111111100111111010111100011000000001100110011011110');
INSERT INTO toolcrib.recall_signs VALUES (10, 12, -1345501112948987732, B'010010100010111110001001000110100011001100001101001111100011101110101001010000011000111100000011100110001101001000000000100011100010100010010100101010101111010111010101101010011010100010011011011011000111110010111010101001000110101110111011110100001101010000000101000111001011100011101101011101110001001010000011010011110101111001010111010100010010111000001000010110111111100101001110');
INSERT INTO toolcrib.recall_signs VALUES (11, 11, -1345501112948987732, B'010010000111111110011001000110101111001100001101011101000110101110100001001010011011110010000111100110001101011011010110100111100011001011110010100100000010010001010011101010011000101110011010111001000111110000100010101000000101001000110011000100101101010110011100011100111000000111101110101110100000001000101011011011111101110101011100010000000010101001001001010001100111000101001000');
INSERT INTO toolcrib.recall_signs VALUES (12, 10, 4491152763323463695, B'011000000011000000001000011010110010110101010011111100101111010110011100110010111010010010100111101010111101010011100101010100010101100001000010000000011101000000000001110001101010101001110110000010011100110000011111101111110101101001100111000101011101000101001000010101101101001101111010011100001111100000001011001001110011100100001101110010100001101001000001010001010011111000101111');
INSERT INTO toolcrib.recall_signs VALUES (13, 8, -5516398951638972807, B'011000000011000000001000011010110010110101010011111100101111010110011100110010111010010010100111101010111101010011100101010100010101100001000010000000011101000000000001110001101010101001110110000010011100110000011111101111110101101001100111000101011101000101001000010101101101001101111010011100001111100000001011001001110011100100001101110010100001101001000001010001010011111000101111');
INSERT INTO toolcrib.recall_signs VALUES (14, 7, -1785722499793872657, B'111111010111001001101000100001100100100001001111011000110111001011011001110101110111001111110101100110001101100100000111011010000011100101010100100100000011100001011110001100011000110011111110111000110011111010100001110001010100100000111110011101001100010100111101101101101010001000010010011011101000000101000111111111101100001101001100011010111010111110011111110001000000000001100100');
INSERT INTO toolcrib.recall_signs VALUES (15, 5, -1785722499793872657, B'000011111101100010110110001111100011010001101010010000011101110100010000100001101101111110110000001100010001100100001001110111110101001001001010000100110010111001001110101011010100011011011100000110101001101100100001010111110101000001010000011011100100010001011010100011011110000110011110101010100111010111111011010011110001100100001000100100011000111101000101010110100001111100010010');
INSERT INTO toolcrib.recall_signs VALUES (16, 4, -1785722499793872657, B'111111010011011000100110000010101011100001001010011001000101101111011101111100011100100010110100100010001101110100001101010110111011101011101111110100000011110001001001101011010101011111110010111000101000100101101111110001010101001001100100011101011000000001110010000011101001101111101100101101100100001111011011010111111101101101000100100000011010111100000100111100100010011100010101');
INSERT INTO toolcrib.recall_signs VALUES (17, 3, -1785722499793872657, B'000010111101111000000101011101111110101001101110010111110010100000011000010110101000010111111111011110001011100010011100001110111010100000101100100100000010100101001110101101100010011101100010001011100000100011000000011011111111100110100111001000111000000100010011100100110010011011010110101001010101011000111010111011011111010000011110000011001010010100011101010110110000101101010101');
INSERT INTO toolcrib.recall_signs VALUES (18, 2, -1785722499793872657, B'000010101001101100000101001101110110101101101100000111010010110010111001010110101000011111111011111010001001100011011100100011111010100000111100000110000010110011110110100101000000110101010010001110001010100001000000111111111111100111100111011000010000010000110011100100100010010011010110111001010101010000111011111111011110110011011110000011000010110110111100000110110101001101010100');
INSERT INTO toolcrib.recall_signs VALUES (19, 1, -1785722499793872657, B'110101111110011100010011111110011010101100100101111110110000111011001010000111011111010101110011101110100011101010011010010110101101101010000101100010111000001100111000000100011001101011010110111010000010101010000000010111101100110000010000001101101100000100000100001010001100011001001011100000110011000011010011101001100100111000001111011000000110101110010100111111100001010011011110');
INSERT INTO toolcrib.recall_words VALUES (-3463220484438107462, true, 'port', 2);
INSERT INTO toolcrib.recall_words VALUES (-3463220484438107462, false, 'listen', 2);
INSERT INTO toolcrib.recall_words VALUES (-3463220484438107462, false, 'port', 2);
INSERT INTO toolcrib.recall_words VALUES (-3463220484438107462, false, 'api', 2);
INSERT INTO toolcrib.recall_words VALUES (-3463220484438107462, true, 'money', 1);
INSERT INTO toolcrib.recall_words VALUES (-3463220484438107462, false, '格', 1);
INSERT INTO toolcrib.recall_words VALUES (-3463220484438107462, false, '価格', 1);
INSERT INTO toolcrib.recall_words VALUES (-3463220484438107462, true, 'naive', 1);
INSERT INTO toolcrib.recall_words VALUES (-3463220484438107462, true, 'kept', 1);
INSERT INTO toolcrib.recall_words VALUES (-3463220484438107462, false, '価', 1);
INSERT INTO toolcrib.recall_words VALUES (-3463220484438107462, true, 'prices', 1);
INSERT INTO toolcrib.recall_words VALUES (-3463220484438107462, false, 'price', 1);
INSERT INTO toolcrib.recall_words VALUES (-3463220484438107462, true, 'cafe', 1);
INSERT INTO toolcrib.recall_words VALUES (-3463220484438107462, true, 'cents', 1);
INSERT INTO toolcrib.recall_words VALUES (-3463220484438107462, false, 'keep', 1);
INSERT INTO toolcrib.recall_words VALUES (-3463220484438107462, false, 'money', 1);
INSERT INTO toolcrib.recall_words VALUES (-3463220484438107462, false, 'naiv', 1);
INSERT INTO toolcrib.recall_words VALUES (-3463220484438107462, false, 'cent', 1);
INSERT INTO toolcrib.recall_words VALUES (-3463220484438107462, false, 'cafe', 1);
INSERT INTO toolcrib.recall_words VALUES (-3463220484438107462, false, '8080', 1);
INSERT INTO toolcrib.recall_words VALUES (-3463220484438107462, true, 'deploys', 1);
INSERT INTO toolcrib.recall_words VALUES (-3463220484438107462, false, 'deploy', 1);
INSERT INTO toolcrib.recall_words VALUES (-3463220484438107462, true, 'jenkins', 1);
INSERT INTO toolcrib.recall_words VALUES (-3463220484438107462, false, 'jenkin', 1);
INSERT INTO toolcrib.recall_words VALUES (-3463220484438107462, false, 'go', 1);
INSERT INTO toolcrib.recall_words VALUES (-7226538073548389332, false, 'tab', 1);
INSERT INTO toolcrib.recall_words VALUES (-7226538073548389332, false, 'profil', 1);
INSERT INTO toolcrib.recall_words VALUES (-7226538073548389332, false, 'space', 1);
INSERT INTO toolcrib.recall_words VALUES (-7226538073548389332, true, 'tabs', 1);
INSERT INTO toolcrib.recall_words VALUES (-7226538073548389332, true, 'profile', 1);
INSERT INTO toolcrib.recall_words VALUES (-7226538073548389332, true, 'prefer', 1);
INSERT INTO toolcrib.recall_words VALUES (-7226538073548389332, false, 'alway', 1);
INSERT INTO toolcrib.recall_words VALUES (-7226538073548389332, false, 'prefer', 1);
INSERT INTO toolcrib.recall_words VALUES (-7226538073548389332, true, 'spaces', 1);
INSERT INTO toolcrib.recall_words VALUES (-7226538073548389332, true, 'always', 1);
INSERT INTO toolcrib.recall_words VALUES (7317540569059522422, true, 'push', 1);
INSERT INTO toolcrib.recall_words VALUES (-3463220484438107462, true, 'listens', 2);
INSERT INTO toolcrib.recall_words VALUES (-3463220484438107462, false, 'day', 1);
INSERT INTO toolcrib.recall_words VALUES (-3463220484438107462, false, 'note', 1);
INSERT INTO toolcrib.recall_words VALUES (-8558276016919637550, false, 'mysql', 1);
INSERT INTO toolcrib.recall_words VALUES (-4209691010925548807, false, 'error', 2);
INSERT INTO toolcrib.recall_words VALUES (905367170758544707, false, 'ship', 1);
INSERT INTO toolcrib.recall_words VALUES (905367170758544707, false, 'receipt', 1);
INSERT INTO toolcrib.recall_words VALUES (905367170758544707, true, 'checkout', 1);
INSERT INTO toolcrib.recall_words VALUES (1626989330931153498, true, 'spaces', 1);
INSERT INTO toolcrib.recall_words VALUES (-4209691010925548807, true, 'tomlx', 1);
INSERT INTO toolcrib.recall_words VALUES (-8558276016919637550, true, 'server', 2);
INSERT INTO toolcrib.recall_words VALUES (7317540569059522422, true, 'migration', 1);
INSERT INTO toolcrib.recall_words VALUES (-4209691010925548807, false, 'target', 1);
INSERT INTO toolcrib.recall_words VALUES (-8558276016919637550, true, 'flat', 1);
INSERT INTO toolcrib.recall_words VALUES (-3463220484438107462, false, 'five', 1);
INSERT INTO toolcrib.recall_words VALUES (1626989330931153498, false, 'space', 1);
INSERT INTO toolcrib.recall_words VALUES (905367170758544707, true, 'send', 1);
INSERT INTO toolcrib.recall_words VALUES (-4209691010925548807, true, 'make', 1);
INSERT INTO toolcrib.recall_words VALUES (905367170758544707, true, 'page', 1);
INSERT INTO toolcrib.recall_words VALUES (-8558276016919637550, true, 'slow', 1);
INSERT INTO toolcrib.recall_words VALUES (-3463220484438107462, false, 'take', 1);
INSERT INTO toolcrib.recall_words VALUES (-8558276016919637550, false, 'server', 2);
INSERT INTO toolcrib.recall_words VALUES (-4209691010925548807, false, 'modul', 2);
INSERT INTO toolcrib.recall_words VALUES (-3463220484438107462, false, 'stage', 1);
INSERT INTO toolcrib.recall_words VALUES (-4209691010925548807, true, 'module', 2);
INSERT INTO toolcrib.recall_words VALUES (7317540569059522422, false, 'run', 1);
INSERT INTO toolcrib.recall_words VALUES (-3463220484438107462, true, 'working', 1);
INSERT INTO toolcrib.recall_words VALUES (-8558276016919637550, false, 'use', 2);
INSERT INTO toolcrib.recall_words VALUES (-3463220484438107462, true, 'reset', 1);
INSERT INTO toolcrib.recall_words VALUES (-3463220484438107462, false, 'reset', 1);
INSERT INTO toolcrib.recall_words VALUES (-4209691010925548807, true, 'yaml', 1);
INSERT INTO toolcrib.recall_words VALUES (-8558276016919637550, true, 'user', 2);
INSERT INTO toolcrib.recall_words VALUES (-8558276016919637550, true, 'orders', 2);
INSERT INTO toolcrib.recall_words VALUES (-4209691010925548807, false, 'tomlx', 1);
INSERT INTO toolcrib.recall_words VALUES (-8558276016919637550, true, 'live', 2);
INSERT INTO toolcrib.recall_words VALUES (-8558276016919637550, false, 'src', 1);
INSERT INTO toolcrib.recall_words VALUES (-8558276016919637550, false, 'live', 2);
INSERT INTO toolcrib.recall_words VALUES (905367170758544707, false, 'translat', 1);
INSERT INTO toolcrib.recall_words VALUES (-4209691010925548807, false, 'find', 2);
INSERT INTO toolcrib.recall_words VALUES (-3463220484438107462, true, 'notes', 1);
INSERT INTO toolcrib.recall_words VALUES (905367170758544707, true, 'receipt', 1);
INSERT INTO toolcrib.recall_words VALUES (-3463220484438107462, true, 'take', 1);
INSERT INTO toolcrib.recall_words VALUES (-4209691010925548807, true, 'named', 2);
INSERT INTO toolcrib.recall_words VALUES (-4209691010925548807, false, 'instead', 1);
INSERT INTO toolcrib.recall_words VALUES (905367170758544707, true, 'validate', 1);
INSERT INTO toolcrib.recall_words VALUES (7317540569059522422, true, 'build', 1);
INSERT INTO toolcrib.recall_words VALUES (905367170758544707, false, 'basket', 1);
INSERT INTO toolcrib.recall_words VALUES (7317540569059522422, true, 'server', 1);
INSERT INTO toolcrib.recall_words VALUES (-8558276016919637550, false, 'sql', 1);
INSERT INTO toolcrib.recall_words VALUES (-4209691010925548807, false, 'py', 2);
INSERT INTO toolcrib.recall_words VALUES (-4209691010925548807, true, 'stop', 1);
INSERT INTO toolcrib.recall_words VALUES (7317540569059522422, false, 'build', 1);
INSERT INTO toolcrib.recall_words VALUES (905367170758544707, false, 'valid', 1);
INSERT INTO toolcrib.recall_words VALUES (-4209691010925548807, false, 'import', 1);
INSERT INTO toolcrib.recall_words VALUES (-4209691010925548807, true, 'python', 2);
INSERT INTO toolcrib.recall_words VALUES (-4209691010925548807, false, 'python', 2);
INSERT INTO toolcrib.recall_words VALUES (-4209691010925548807, true, 'typo', 1);
INSERT INTO toolcrib.recall_words VALUES (-3463220484438107462, true, 'refunds', 1);
INSERT INTO toolcrib.recall_words VALUES (-8558276016919637550, true, 'files', 1);
INSERT INTO toolcrib.recall_words VALUES (1626989330931153498, true, 'always', 1);
INSERT INTO toolcrib.recall_words VALUES (-8558276016919637550, false, 'lite', 1);
INSERT INTO toolcrib.recall_words VALUES (1626989330931153498, false, 'prefer', 1);
INSERT INTO toolcrib.recall_words VALUES (7317540569059522422, false, 'push', 1);
INSERT INTO toolcrib.recall_words VALUES (-3463220484438107462, false, 'everi', 1);
INSERT INTO toolcrib.recall_words VALUES (905367170758544707, true, 'basket', 1);
INSERT INTO toolcrib.recall_words VALUES (-8558276016919637550, false, 'writer', 1);
INSERT INTO toolcrib.recall_words VALUES (-8558276016919637550, false, 'flat', 1);
INSERT INTO toolcrib.recall_words VALUES (-4209691010925548807, true, 'found', 2);
INSERT INTO toolcrib.recall_words VALUES (-3463220484438107462, true, 'night', 1);
INSERT INTO toolcrib.recall_words VALUES (-8558276016919637550, false, 'user', 2);
INSERT INTO toolcrib.recall_words VALUES (-8558276016919637550, false, 'order', 2);
INSERT INTO toolcrib.recall_words VALUES (7317540569059522422, false, 'migrat', 1);
INSERT INTO toolcrib.recall_words VALUES (-4209691010925548807, false, 'modulenotfounderror', 2);
INSERT INTO toolcrib.recall_words VALUES (-8558276016919637550, true, 'writer', 1);
INSERT INTO toolcrib.recall_words VALUES (-3463220484438107462, true, 'every', 1);
INSERT INTO toolcrib.recall_words VALUES (-4209691010925548807, false, 'typo', 1);
INSERT INTO toolcrib.recall_words VALUES (-8558276016919637550, false, 'slow', 1);
INSERT INTO toolcrib.recall_words VALUES (1626989330931153498, true, 'prefer', 1);
INSERT INTO toolcrib.recall_words VALUES (905367170758544707, true, 'ship', 1);
INSERT INTO toolcrib.recall_words VALUES (-3463220484438107462, false, 'night', 1);
INSERT INTO toolcrib.recall_words VALUES (-4209691010925548807, false, 'stop', 1);
INSERT INTO toolcrib.recall_words VALUES (7317540569059522422, false, 'water', 1);
INSERT INTO toolcrib.recall_words VALUES (905367170758544707, false, 'checkout', 1);
INSERT INTO toolcrib.recall_words VALUES (905367170758544707, true, 'translate', 1);
INSERT INTO toolcrib.recall_words VALUES (-3463220484438107462, false, 'databas', 1);
INSERT INTO toolcrib.recall_words VALUES (-4209691010925548807, true, 'instead', 1);
INSERT INTO toolcrib.recall_words VALUES (-8558276016919637550, false, 'need', 2);
INSERT INTO toolcrib.recall_words VALUES (905367170758544707, true, 'catalogue', 1);
INSERT INTO toolcrib.recall_words VALUES (-8558276016919637550, true, 'lite', 1);
INSERT INTO toolcrib.recall_words VALUES (1626989330931153498, true, 'tabs', 1);
INSERT INTO toolcrib.recall_words VALUES (-3463220484438107462, false, 'work', 1);
INSERT INTO toolcrib.recall_words VALUES (-4209691010925548807, false, 'app', 2);
INSERT INTO toolcrib.recall_words VALUES (-8558276016919637550, false, 'file', 1);
INSERT INTO toolcrib.recall_words VALUES (905367170758544707, false, 'page', 1);
INSERT INTO toolcrib.recall_words VALUES (7317540569059522422, true, 'check', 1);
INSERT INTO toolcrib.recall_words VALUES (-4209691010925548807, true, 'import', 1);
INSERT INTO toolcrib.recall_words VALUES (-8558276016919637550, false, 'one', 2);
INSERT INTO toolcrib.recall_words VALUES (-8558276016919637550, false, 'architectur', 2);
INSERT INTO toolcrib.recall_words VALUES (1626989330931153498, false, 'alway', 1);
INSERT INTO toolcrib.recall_words VALUES (-3463220484438107462, false, 'refund', 1);
INSERT INTO toolcrib.recall_words VALUES (-4209691010925548807, false, 'make', 1);
INSERT INTO toolcrib.recall_words VALUES (-4209691010925548807, false, 'reinstal', 1);
INSERT INTO toolcrib.recall_words VALUES (7317540569059522422, true, 'water', 1);
INSERT INTO toolcrib.recall_words VALUES (-3463220484438107462, true, 'staging', 1);
INSERT INTO toolcrib.recall_words VALUES (-4209691010925548807, true, 'reinstalled', 1);
INSERT INTO toolcrib.recall_words VALUES (7317540569059522422, false, 'server', 1);
INSERT INTO toolcrib.recall_words VALUES (-8558276016919637550, false, 'sqlite', 1);
INSERT INTO toolcrib.recall_words VALUES (-8558276016919637550, false, 'sq', 1);
INSERT INTO toolcrib.recall_words VALUES (-8558276016919637550, true, 'architecture', 2);
INSERT INTO toolcrib.recall_words VALUES (-4209691010925548807, true, 'yamlx', 1);
INSERT INTO toolcrib.recall_words VALUES (905367170758544707, false, 'send', 1);
INSERT INTO toolcrib.recall_words VALUES (-4209691010925548807, true, 'error', 2);
INSERT INTO toolcrib.recall_words VALUES (-8558276016919637550, true, 'needs', 2);
INSERT INTO toolcrib.recall_words VALUES (7317540569059522422, false, 'check', 1);
INSERT INTO toolcrib.recall_words VALUES (-3463220484438107462, true, 'days', 1);
INSERT INTO toolcrib.recall_words VALUES (-3463220484438107462, false, '9090', 1);
INSERT INTO toolcrib.recall_words VALUES (-8558276016919637550, false, 'csv', 1);
INSERT INTO toolcrib.recall_words VALUES (-4209691010925548807, false, 'yamlx', 1);
INSERT INTO toolcrib.recall_words VALUES (-4209691010925548807, false, 'name', 2);
INSERT INTO toolcrib.recall_words VALUES (905367170758544707, false, 'catalogu', 1);
INSERT INTO toolcrib.recall_words VALUES (-4209691010925548807, true, 'targets', 1);
INSERT INTO toolcrib.recall_words VALUES (-4209691010925548807, false, 'yaml', 1);
INSERT INTO toolcrib.recall_words VALUES (-3463220484438107462, true, 'five', 1);
INSERT INTO toolcrib.recall_words VALUES (-3463220484438107462, true, 'database', 1);
INSERT INTO toolcrib.recall_words VALUES (1626989330931153498, false, 'tab', 1);
INSERT INTO toolcrib.recall_words VALUES (-3463220484438107462, false, 'pipelin', 1);
INSERT INTO toolcrib.recall_words VALUES (-3463220484438107462, true, 'pipeline', 1);
INSERT INTO toolcrib.recall_words VALUES (-3463220484438107462, true, 'year', 1);
INSERT INTO toolcrib.recall_words VALUES (-3463220484438107462, true, 'invoices', 1);
INSERT INTO toolcrib.recall_words VALUES (-3463220484438107462, false, 'ship', 1);
INSERT INTO toolcrib.recall_words VALUES (-3463220484438107462, false, 'year', 1);
INSERT INTO toolcrib.recall_words VALUES (-3463220484438107462, true, 'ship', 1);
INSERT INTO toolcrib.recall_words VALUES (-3463220484438107462, true, 'releases', 1);
INSERT INTO toolcrib.recall_words VALUES (-3463220484438107462, false, 'invoic', 1);
INSERT INTO toolcrib.recall_words VALUES (-3463220484438107462, true, 'green', 1);
INSERT INTO toolcrib.recall_words VALUES (-3463220484438107462, true, 'numbered', 1);
INSERT INTO toolcrib.recall_words VALUES (-3463220484438107462, false, 'green', 1);
INSERT INTO toolcrib.recall_words VALUES (-3463220484438107462, false, 'releas', 1);
INSERT INTO toolcrib.recall_words VALUES (-3463220484438107462, false, 'number', 1);
INSERT INTO toolcrib.records VALUES (1, 'e74cf2b6-347e-46da-bf47-fe0a768bf074', 'mem_001', 'memory', 'shop', 'ada', '0b0b79a3-5cfc-4d38-9a8a-8e387f7b79d3', 'active', '86117ec669c4e7fd77ceba0508e4d5c4', 2, 2, '2026-12-26T11:21:01.023+00:00', '2026-12-26T11:21:01.083+00:00', '{"source":"manual","metadata":{"ticket":7},"tags":["money"],"importance":8}', 'Prices are kept in cents, café naïve 価格');
INSERT INTO toolcrib.records VALUES (2, '763e3f8d-39de-4367-ac0e-fef91fc01ea6', 'mem_002', 'memory', 'shop', 'ada', '0b0b79a3-5cfc-4d38-9a8a-8e387f7b79d3', 'active', '64c829ab90e98c24f94987d006e88703', 1, 3, '2026-12-26T11:21:01.124+00:00', '2026-12-26T11:21:01.124+00:00', '{"source":"README","metadata":{},"tags":[],"importance":7}', 'The API listens on port 8080');
INSERT INTO toolcrib.records VALUES (4, 'd5be825f-fd8a-4195-b762-3a0cefb261c1', 'mem_004', 'memory', 'shop', 'ada', '0b0b79a3-5cfc-4d38-9a8a-8e387f7b79d3', 'superseded', '1aeb39e3687e6c225f4047bc46b0b57b', 2, 7, '2026-12-26T11:21:01.198+00:00', '2026-12-26T11:21:01.273+00:00', '{"source":"manual","metadata":{},"tags":[],"importance":7,"superseded_by":"f3359ce9-4e3b-42f7-b2df-cd964ff99df0"}', 'Deploys go through Jenkins');
INSERT INTO toolcrib.records VALUES (8, 'daba8e9b-0494-4f43-83fb-a30af0ddf5b9', 'mem_008', 'memory', '', 'ada', '0b0b79a3-5cfc-4d38-9a8a-8e387f7b79d3', 'active', 'c9fb1635ca7c010c9e12f7d77ec8acbf', 1, 10, '2026-12-26T11:21:01.399+00:00', '2026-12-26T11:21:01.399+00:00', '{"source":"manual","metadata":{},"tags":["profile"],"importance":7}', 'I always prefer tabs to spaces');
INSERT INTO toolcrib.records VALUES (3, 'd2105d07-92b6-436d-b7b7-5d1153e958e4', 'mem_003', 'memory', 'shop', 'ada', '0b0b79a3-5cfc-4d38-9a8a-8e387f7b79d3', 'active', '7971f048862292b7c7de3fa4de08b2a1', 2, 12, '2026-12-26T11:21:01.157+00:00', '2026-12-26T11:21:01.472+00:00', '{"source":"manual","metadata":{},"tags":["api"],"importance":7,"contradicts":["763e3f8d-39de-4367-ac0e-fef91fc01ea6"]}', 'The API listens on port 9090');
INSERT INTO toolcrib.records VALUES (10, '6a8e9b0d-3468-436d-8ecc-0b7f06745672', 'profile-001', 'profile', 'shop', 'ada', '0b0b79a3-5cfc-4d38-9a8a-8e387f7b79d3', 'active', 'ada', 1, 13, '2026-12-26T11:21:01.519+00:00', '2026-12-26T11:21:01.519+00:00', '{"statements":[{"text":"I always prefer tabs to spaces","sources":["daba8e9b-0494-4f43-83fb-a30af0ddf5b9"],"quotes":["I always prefer tabs to spaces"]}]}', 'I always prefer tabs to spaces');
INSERT INTO toolcrib.records VALUES (6, 'd359cc65-8007-4fef-83cc-55c12ada0649', 'mem_006', 'memory', 'shop', 'ada', '0b0b79a3-5cfc-4d38-9a8a-8e387f7b79d3', 'forgotten', '70b695185a009b7921097b7af1af3b78', 2, 14, '2026-12-26T11:21:01.314+00:00', '2026-12-26T11:21:01.589+00:00', '{"source":"manual","metadata":{},"tags":["staging"],"importance":7,"merged_into":"5445ac28-2e5d-4713-a4d7-927dca47e832"}', 'The staging database is reset every night');
INSERT INTO toolcrib.records VALUES (7, '5445ac28-2e5d-4713-a4d7-927dca47e832', 'mem_007', 'memory', 'shop', 'ada', '0b0b79a3-5cfc-4d38-9a8a-8e387f7b79d3', 'active', '1501bc2e2b29e7b8697db6f101dffd69', 2, 14, '2026-12-26T11:21:01.363+00:00', '2026-12-26T11:21:01.589+00:00', '{"source":"manual","metadata":{},"tags":["staging"],"importance":7,"merged":1}', 'The staging database is reset every night.');
INSERT INTO toolcrib.records VALUES (5, 'f3359ce9-4e3b-42f7-b2df-cd964ff99df0', 'mem_005', 'memory', 'shop', 'ada', '0b0b79a3-5cfc-4d38-9a8a-8e387f7b79d3', 'active', '93cd1014b60afc92266fa26f78be7fe0', 3, 37, '2026-12-26T11:21:01.252+00:00', '2026-12-26T11:21:02.484+00:00', '{"source":"manual","metadata":{},"tags":[],"importance":7}', 'Releases ship from the green pipeline');
INSERT INTO toolcrib.records VALUES (9, '45567ddb-0bff-4de9-ad16-593ff3daf786', 'mem_009', 'memory', 'shop', 'ada', '0b0b79a3-5cfc-4d38-9a8a-8e387f7b79d3', 'forgotten', '342f422d1c71ab3ae94c3ba272bc45ee', 2, 38, '2026-12-26T11:21:01.435+00:00', '2026-12-26T11:21:02.562+00:00', '{"source":"manual","metadata":{},"tags":[],"importance":7}', 'The office parrot is called Quibble');
INSERT INTO toolcrib.records VALUES (11, '4a571c46-7688-4d06-827b-ae5bb057a5ce', 'err-001', 'error', 'shop', 'ada', '0b0b79a3-5cfc-4d38-9a8a-8e387f7b79d3', 'recurring', 'r2:995be152970961b3bc398751', 4, 18, '2026-12-26T11:21:01.710+00:00', '2026-12-26T11:21:01.793+00:00', '{"command":"python app.py","exit_code":1,"signature":"ModuleNotFoundError: No module named ''yamlx''","lines":["ModuleNotFoundError: No module named ''yamlx''"],"sample":"Traceback (most recent call last):\n  File \"app.py\", line 3, in <module>\n    import yamlx\nModuleNotFoundError: No module named ''yamlx''","is_whole":true,"tails":[],"root_cause":"A typo","resolution":"Import yaml instead","resolved_at":"2026-12-26T11:21:01.767+00:00","attempts":[{"fix":"Reinstalled","result":"no change","at":"2026-12-26T11:21:01.734+00:00"}],"occurrence_count":2,"first_seen":"2026-12-26T11:21:01.710+00:00","last_seen":"2026-12-26T11:21:01.793+00:00","recent_occurrences":[{"at":"2026-12-26T11:21:01.710+00:00","command":"python app.py","exit_code":1,"session":"0b0b79a3-5cfc-4d38-9a8a-8e387f7b79d3"},{"at":"2026-12-26T11:21:01.793+00:00","command":"python app.py","exit_code":1,"session":"0b0b79a3-5cfc-4d38-9a8a-8e387f7b79d3"}]}', 'ModuleNotFoundError: No module named ''yamlx''
python app.py
A typo
Import yaml instead
Reinstalled');
INSERT INTO toolcrib.records VALUES (12, '6634b5aa-b46f-4652-be8d-881052ea6cad', 'err-002', 'error', 'shop', 'ada', '0b0b79a3-5cfc-4d38-9a8a-8e387f7b79d3', 'unresolved', 'r2:5f802120090e0b08be492cfe', 1, 19, '2026-12-26T11:21:01.823+00:00', '2026-12-26T11:21:01.823+00:00', '{"command":"python app.py","exit_code":null,"signature":"ModuleNotFoundError: No module named ''tomlx''","lines":["ModuleNotFoundError: No module named ''tomlx''"],"sample":"Traceback (most recent call last):\n  File \"app.py\", line 3, in <module>\n    import tomlx\nModuleNotFoundError: No module named ''tomlx''","is_whole":true,"tails":[],"root_cause":null,"resolution":null,"resolved_at":null,"attempts":[],"occurrence_count":1,"first_seen":"2026-12-26T11:21:01.823+00:00","last_seen":"2026-12-26T11:21:01.823+00:00","recent_occurrences":[{"at":"2026-12-26T11:21:01.823+00:00","command":"python app.py","exit_code":null,"session":"0b0b79a3-5cfc-4d38-9a8a-8e387f7b79d3"}]}', 'ModuleNotFoundError: No module named ''tomlx''
python app.py');
INSERT INTO toolcrib.records VALUES (14, 'fde38b69-4d10-42f9-9e0a-46cefcc1ddbc', 'dt-002', 'decision', 'shop', 'ada', '0b0b79a3-5cfc-4d38-9a8a-8e387f7b79d3', 'active', '', 1, 21, '2026-12-26T11:21:01.874+00:00', '2026-12-26T11:21:01.874+00:00', '{"title":"Use SQLite","decision":"Orders live in SQLite","rationale":"It needs no server","context":"One user","alternatives":["MySQL"],"consequences":["One writer"],"category":"architecture","files":["src/orders"],"notes":"","superseded_by":null}', 'Use SQLite
Orders live in SQLite
It needs no server
One user
MySQL
One writer
architecture
src/orders');
INSERT INTO toolcrib.records VALUES (13, 'c848c70b-7adc-4e50-966e-9706049295ee', 'dt-001', 'decision', 'shop', 'ada', '0b0b79a3-5cfc-4d38-9a8a-8e387f7b79d3', 'superseded', '', 2, 22, '2026-12-26T11:21:01.855+00:00', '2026-12-26T11:21:01.895+00:00', '{"title":"Use flat files","decision":"Orders live in CSV files","rationale":"It needs no server","context":"One user","alternatives":[],"consequences":[],"category":"architecture","files":[],"notes":"Too slow","superseded_by":"fde38b69-4d10-42f9-9e0a-46cefcc1ddbc"}', 'Use flat files
Orders live in CSV files
It needs no server
One user
architecture
Too slow');
INSERT INTO toolcrib.records VALUES (15, '243dbc21-04a9-4b01-ad7b-6a4e547a857e', 'goal-001', 'goal', 'shop', 'ada', '0b0b79a3-5cfc-4d38-9a8a-8e387f7b79d3', 'abandoned', 'ada
@PROJECT@', 2, 24, '2026-12-26T11:21:01.936+00:00', '2026-12-26T11:21:01.960+00:00', '{"goal":"Translate the catalogue","subgoals":[],"closed_at":"2026-12-26T11:21:01.960+00:00"}', 'Translate the catalogue');
INSERT INTO toolcrib.records VALUES (16, '6944c4f3-1b17-47a1-8203-7ad6f2aaa2f6', 'goal-002', 'goal', 'shop', 'ada', '0b0b79a3-5cfc-4d38-9a8a-8e387f7b79d3', 'active', 'ada
@PROJECT@', 4, 28, '2026-12-26T11:21:01.982+00:00', '2026-12-26T11:21:02.044+00:00', '{"goal":"Ship the checkout page","subgoals":[{"id":1,"description":"Validate the basket","status":"completed","completed_at":"2026-12-26T11:21:02.044+00:00"},{"id":2,"description":"Send the receipt","status":"pending","completed_at":null}]}', 'Ship the checkout page
Validate the basket
Send the receipt');
INSERT INTO toolcrib.records VALUES (17, 'e1516bbe-54e2-436c-aeae-508a0046aafa', 'b1', 'commitment', 'shop', 'ada', '0b0b79a3-5cfc-4d38-9a8a-8e387f7b79d3', 'active', '', 2, 31, '2026-12-26T11:21:02.067+00:00', '2026-12-26T11:21:02.100+00:00', '{"every_days":7,"verified_sessions":["0b0b79a3-5cfc-4d38-9a8a-8e387f7b79d3"],"last_verified":"2026-12-26T11:21:02.100+00:00","next_verify":"2027-01-02T11:21:02.102+00:00"}', 'Run the migration check before each push');
INSERT INTO toolcrib.records VALUES (18, '0bbc27a5-e5c1-4bbf-bb49-f6728ff78023', 'b2', 'commitment', 'shop', 'ada', '0b0b79a3-5cfc-4d38-9a8a-8e387f7b79d3', 'retired', '', 2, 32, '2026-12-26T11:21:02.082+00:00', '2026-12-26T11:21:02.123+00:00', '{"every_days":null,"verified_sessions":[],"last_verified":null,"next_verify":"2026-12-26T11:21:02.082+00:00"}', 'Water the build server');
INSERT INTO toolcrib.records VALUES (19, '58c3f1f8-914f-43ee-98c1-7d9eb72e11ca', 'err-003', 'error', 'shop', 'ada', 's1', 'unresolved', 'r2:701bc920d87e4757b0c8d03b', 1, 33, '2026-12-26T11:21:02.225+00:00', '2026-12-26T11:21:02.225+00:00', '{"command":"make","exit_code":2,"signature":"make: *** No targets. Stop.","lines":["make: *** No targets.  Stop."],"sample":"make: *** No targets.  Stop.","is_whole":true,"tails":[],"root_cause":null,"resolution":null,"resolved_at":null,"attempts":[],"occurrence_count":1,"first_seen":"2026-12-26T11:21:02.225+00:00","last_seen":"2026-12-26T11:21:02.225+00:00","recent_occurrences":[{"at":"2026-12-26T11:21:02.225+00:00","command":"make","exit_code":2,"session":"s1"}]}', 'make: *** No targets.  Stop.
make');
INSERT INTO toolcrib.records VALUES (20, 'cf1673e7-f9a3-4d77-9008-d1249b24f3e1', 'mem_010', 'memory', 'shop', 'ada', '0b0b79a3-5cfc-4d38-9a8a-8e387f7b79d3', 'active', '19eb8e62019405f44f6770177365ef74', 1, 34, '2026-12-26T11:21:02.385+00:00', '2026-12-26T11:21:02.385+00:00', '{"source":"notes.md","metadata":{"section":"Notes"},"tags":["Notes"],"importance":7}', 'Refunds take five working days');
INSERT INTO toolcrib.records VALUES (21, '84234daf-b4a0-4bb3-8cef-8eb69154ecd4', 'mem_011', 'memory', 'shop', 'ada', '0b0b79a3-5cfc-4d38-9a8a-8e387f7b79d3', 'active', 'a4c3f801a9b78ed24255b6dd951f4a46', 1, 35, '2026-12-26T11:21:02.438+00:00', '2026-12-26T11:21:02.438+00:00', '{"source":"manual","metadata":{},"tags":[],"importance":7}', 'Invoices are numbered by year');
INSERT INTO toolcrib.signals VALUES (2, 'read_audio_*', 'halt', '{"reason": "Too loud"}', '', 'ada', '2026-12-26T11:21:07.846+00:00');
INSERT INTO toolcrib.tokens VALUES (1, 'cb2f6b3820eaaa26b8d57f4497acc684451b0e2da249843dbc42c30c2694cea2', 'grace', '["shop"]', 'interactive', 1200, '2026-12-26T11:21:08.951+00:00', NULL);
INSERT INTO toolcrib.uses VALUES (3, 1, '2026-12-26T11:21:01.483+00:00');
INSERT INTO toolcrib.vectors VALUES (1, 21, 1, 'Xenova/all-MiniLM-L6-v2#384', 0, 2734575338, '\xe6250fe0a212b70c26040e13f1ecd1dfd2c53d00272cbcfe34f8b7f20d0a11371edc29ecfc2d272926cc22a9f30e1338ff52c7170524f0df0ee8d4eeaf26e9e1af1a371cc6eb4409081c21f313f7eed31cf4ee0e07f62e07fb1dfcfc4017f7ff101e5714f5f0e636e2f421dd0be818d217bed5d1fd0831d50f2df228d21f5400e6d631e322fb142c0ad1e9f2fed0df07ec33f901d5b116152e2ff209e5fa7f140c12e34104143502e4020bfcc526270b2f200404d9ee09f83607f8b10b2814f5ccf721103cfdede6edeb302a2bd60f1dfb112d1b1d371e132eff16eedd2c1f00020af70602030439f81c4000b2091df211f2ecd4ed3d0228d1f1fbc42f08dfb8f800dcedf5e0f111e50d1e13f0c7040212eec826f4f2d94315180ecdd21e19e3f70d14ad2fc203d9e7dffee8e3fbeddbf222fd4ea9ef22d9fe30eb20f6fde6001307f4010fa9ff1c09154bdcf1da1bf6dde5ebddee08fde4faceec36040fe6342bd2f1f7f309f4ba16e9ee1d10fae0ebf7bbf4072e03f5d9ffd1250629010e00', '\x61d0bcc3bfab4c8473e89e6be9288e572fa153e7d746f7af08127e867f62ef4cd6e255e6e8a172d8d16a0c9d8a8c1e3a85b02d9da3a5d4946ff4335de12a06b73ad8cad31fd7908e3b79dfec4b73052ad9739966a804d7c4bfe20617c4100a8074786887ad237844220e9b4cf16087f784ab6bff9abfe1a676b97fe6f1fe850c011193c62a465462caeb6b1694d8b80d');
INSERT INTO toolcrib.vectors VALUES (2, 20, 1, 'Xenova/all-MiniLM-L6-v2#384', 0, 4249190072, '\xd50053fa17c8f5c8f1261ef4decebce1e903c3e931decdf4401ddf34fdd001eec8c4ea2fede70cfcd124071f20fbf417300cf2f2f30ce81426faeace1bccfeeaf917e2bd05f7f1d60af1f90f0215e523eb08150a19e8e05333ec0bf80dceade7003c072a321fd2ca3dbf0541cdc8c8ee131e0525e3f812c43c7f1fc5e6121800c93e16f512d340071c0cf10e04e2c20b2110dcdb09e20ce90903ebfe0eec362323f201054a0708f81901fd14f60000fdf80110223bf2f921f510f90b32d80bf5c6183103011e204915ff151c04d5d4fcfebbed0e18221fe613d3ece229e043001bcfe503f7ebf362f331df09201c0b0758c826e0320c1e14f2410bc914f40ed3e01e59c0a5380b29f422f1e608f4f2b61c0d02e20410030b2eb7d92dcbc6fa2804f83ae647e2e51300d51430022a0618fede2dea0bd505f42b321601473709000d212d2ef105ddf8eee333fa1e23dddff0fa16f3e5faf5cd04f24a4df9d7e42bf20dd9c40ff1e329eff309d9fdd0d2db21df08020f0e28ea10feeef2edc9e517', '\x2a6049d21079e78a48b529b87c9072ef4bb9428b88d3bb5b77f01eaa87deaf4a65ec8db12db5b0cef50c7271cfa03a4968a818dc937d8de3c85579c1cc90d6e653848fc36ef459da7f310a0a994eae6666487f91383fa8fcf03c20b14d60b68128c1099153818008c4ba516188b1f6e732f8e06fbf1d0f3cf7b8beaab949a9c8a540c497f11f23f8742c30f10928f7a12075a9d8be73ef98e22cbbb0dab071e77bd9c01b5ba579487bb9bd9a03c087ea66c86f93a93929bee0ad867b0ba10bc1707858d81278f1ca0e8ef9a84c909eef6211cabfeeb87b2b67a987829953b8ec674cd793fb1e29eef8be207909e8f421');
INSERT INTO toolcrib.vectors VALUES (3, 19, 1, 'Xenova/all-MiniLM-L6-v2#384', 0, 2936683143, '\x0323fbfd37f92bc3ea020fb412d7002f330407fe1a132d31caf8fcbb16ad3101f1e147fb030ef7ec0804f2f0d2ff0b24f7d5d0c9aad956e8e2ff2107db06c9da3ef1de0eee7100ff001c252afbd342e7b19ede00fe112c1a3eeda0e82306e206f0e7c82deefa1bd1f6dcea450d0dfbe4eccafbf30cd201df4903dc37d302dd001002e70c0b0a0c2ff02bf994d343588d72fac909bb38aff7fd00dfdfd610f918163b120c8cf2f6d8e735d1ef34f60209fffd3b5b141829cceef042f40423dd22d50433f72b33fe03f618e0e1d81af6e8f048f0bc2ae8e6dee222fbdacc1e9d001a2508c3b3eadfa95938d9dd2ef808eb5901e3d7d901d542f7043c3001edf0dbe5f9fbfded1b15d73c09d26ce1e4531cd7f533f1eca8dce441e92bebeef72cf12d0bd16130220d58d51d8b16c8d1f307f41afd133d40ed26d8320e0e2e7ffb000500e933fa28f6ed1ef70bfc174d1dedfe08b2c4e108e30ef5d90d22213e3e0b9917f5fa11250b18d8561110b3f8c4a1eb07260e271a4be411f6ee0f46e34e45', '\x7243c7a8ac62025499fa0389629f9ad79f668523f7cfbea5264549cc80e8c770529ab0a2df53bb7e94bc431763407acbee2bff223d53276096b68fc8d610801483e6d4d7f1f8be29efe66475e6c580f9469340a75dc18d4c54de9dff39303ebdaab1bf6a678d82e05ef3379829363c511dea891e725a3c4ba402c0dceacc801892f2288f9b42346c2dade8ba7af1ae9f794bcba8ae620354917a0389629eaad79f668523676ffaa52e4169cc80c88578529a30a29f59bb5e94bc430767507acb');
INSERT INTO toolcrib.vectors VALUES (4, 18, 2, 'Xenova/all-MiniLM-L6-v2#384', 0, 4117105064, '\xf51212ea12b1e9e4d005dbea1008e1f4edf628e3c6cc04f0232c5b2310f804eae8c7365f26f914c51d111e4bca2ffcb4d7cdfacff4dcdfe20106001b2402ed043c17fc1e09fafd1600cadd1d10fa1e29f1e8f016e03a492335eafdf6fe20f72400e6e118d50148dd37c9e26010c1a6eff42d23eefeeeda173ad9d6fe05e2f9004fd4e82442de36faeeef45e1e13623a536fa09f1e6c3d1fc5ec30928cdf40fe7e91507dd13f7fb2e0704ec1108ebc1ac23b91e22046ae6ef47d828ecc71ed31e01da0a2847ffebd510f2c71de107e50f1b21dd34300fdd1d1730fded26b9ea00edbae00422ed150c0610fb07eaefc61a15eb3bfcf62a4a0915ff180bf70e11210ce6f2210623dffd41b6bf0ad81b2c81dc0721ea2cfe01d11108ec2d450a26e79b05f76600fcc2f9e419f4cee028ed2812529930419f02fcfbf6f7eace3ff90004ff330f09062d2e3605c4cd0239c2ff1337e1b8f1f72c2a08f846c4d5220b0dea1b2f06e9f4071ad03724f80ef682e7cdec41fa05444623f71d1ce6ff0840eb', '\x6204587fbe342037d583171d84987d89a2a059ae4f9014a5b849d0e89ad1b6e5bf865e9c18c5584c3799c3ef6965f7c6780ea3f8be74015cdb9a1fa70298a390bb0690b16ddcb4a56a96596802eca9af549638da5407dbb4cb84c7277e002f6ba05120703ef60c78b91bd3a4cab9418cca2ae19e69509db09e979dd81d6177739d842a7a594d5b86ffcdc7a4b1783ee6');
INSERT INTO toolcrib.vectors VALUES (5, 17, 2, 'Xenova/all-MiniLM-L6-v2#384', 0, 1390698941, '\x33c80adf50cfddc3ea224ddcfdead1fac2e4ee14e0ed22060bfbdff7d7110e01c3304a4a03f415ee3ed42af004eaed020b1818b0e4de137f1bfd16fe201c02edd7310a073024121bb3f3f2fb00eecbcee6b89ad7e81902f100d111e32b39f102dcf03c29e3dffa060ae2fd10ce0f2a25210cf9f0f514be1a2c0b16e1dcd4f60012f00318d1d0f5ff0eb6e92301d3ccbf48fe33323eafdee518fbc0fa1e06cffaf50ef311f4ef0ae31fcdc5184e360bd868ea1bd91100d3bb0500e0f613eeecf7251ae331ef11d907d10926ede43122d41b00a7d94a16f9f7e43708270fed0800f4fc283f02e213421a0eefe53206db0408e706080723df07de1af2ed06e33b0cd2f40944e85d0556e4e7dd13d2241e11d30515343cf53b1932dfe3e207c72af210e22c09f51410fec2f6e4aaebe5102ee4f206fbf0eb14f3132dd3dc2395b400ff1f251f472d1c131fded8422b40f2e509e7e304b7221d26101a361737ffedd90819d0632843d9380110fa16cde9df0cfae0efd0d02e0001fb365e31fbe5feff', '\x88701306f4b0ebf84f0807bf2893cde3b2f0f89c468da08d04748dcef0cc45273f964a823f03a248bebe17a9ddc1c6f28c6910d57aa247be3344806c63276190101bbfcd999e8ac7d5624a7173f92c5a9535bf0ae00d22c84fdc8768dc412574aae033257234290ece400dbf60bffce3f381b818669dbc98d0e6985a32ac3f436fd71fa3be03b4402abc177fddd6047ab86232867ebda3fe5f08872c1897c5e1129cd89c929cecdedd368c771b8ea14b57373f8aa44358e85e9c17faddb1a573');
INSERT INTO toolcrib.vectors VALUES (6, 16, 4, 'Xenova/all-MiniLM-L6-v2#384', 0, 2866655817, '\x123714dff40132d20ee723f8f4fec8dc2e2cf1ea0c090909d8ebd6f1d3dc071decf04af6260824b6ffe6ee2d03ee160e13320cf822ebdc1a2cdf0df10feb0decf807dbf0dbdc271dedfeeef313c5de30dc2f2d05112a1834fc05e1e5f9eac205dcda5b471d0207dd3105e5082a0612ef2b2ade35eb301da5edf319e8eccd4800d0291fef3ae716e0f0f2d4fc2bfdac07d52b2704f281feecf40df0650c0b29e3330d0feaf91214bc08fdec5ceb12fff148face132118d5b21e0611f13432f5f01be6d3f8f1c8f63426ed13090c3116c6fedbdf38ee26f517011ce7250e19250018170030d3e7f702f50ee5e6f52400e7320a0dfd2117e60bea1a28e6cd3e45130e29fea9042947641325dff7ffef53f83ffad500e501ed6f27f5f1deb0e647f516f12cff4d19d414130a35f7e906e8eafff5120c1dbfd1c41afdfe09fdb5d100e6f22b0510014cbbcab5ecd4c8cf02f42fefc718e6ed4cf5ccc9040513c4181dda0810ffcbfa061dcf16bcee1510e1dda611f6e71632dbed07e4330c301464b6', '\x6a60d503fe33cd34a3692f6dfc0556b30ecce85fb05cc08783ba0dbe5347ef675f46c1925c65f2aa3610c32ba1587ee6e6a08a03befa6baa1131bf803aced66b6a4d621ae6d49cfcddbe97da75ceae46e7ef95a3fca178986a009a2163141a3260306f132692d80f56a93cc92efe0e03ce4d63d6ba34cc5890959a16178474276f678967bcf8c8143a6882137b7e2ca2e6bcc91a3219698846d2fd3730eddc6b71197b1afede9ce8020c95d8f22c7d4f6fc2a7c3bf2770702280d633174e043efeb0c3004ed559ba930961483e1ed5c52a9178de84315c5cc97c3414f047c64a83cbb386b9fc18981f76bb03454d4bbeaa85df0738138da042017f05bcdcde2b72cd131af69e8ddea3a21e7ed9d48d676fdebd42aff5ca28f60883be92440cae4ee8e752b85a698053197f84bc8a7633480d7232be92bcfe01a274eec146a8f767f3cde3ef35b0e0fa01963b624e24ba');
INSERT INTO toolcrib.vectors VALUES (7, 15, 2, 'Xenova/all-MiniLM-L6-v2#384', 0, 2671556112, '\xd73ef704f5fb1820edc52ac80b0ddbed132e16dc2c222e22e9f9e8f323d7df4e25171f1608d6051ac1e6f206f636ee2ffe25b402e9f028101acd1efbee1fc73726fd0141c01919da1d3400c1fdabecd8e71c0f0bf8fa18fa140afae61e0bc00cf01b236a1633291081ecdd190ddcf900bde7c3cf10e519ccf714ecefd0f7340003f502eb10dee3fdc03d061fb129f7274c291af2ed291df5063114f50d1821f30fece2d2d0d015f11c12e93405691ff4530afeeabbfc0a01fffe19f32318362139c420e422d8a3f1551f2412e6fcdbe4a6ce0b3e034e2003173aad0adaecda000ae10c09e9eef951041d00e1f9c402064c10c628e028d40bbf0c640aeffb30a6122bcdfe41ffbb25e339c9fa10cfdffa1ef51b27feb20cf4dfc722f3fa16ffff0bf0f1fdf70c23eae1dadff4f4fe0ef3ecda173112daff0656100106f5060200e6f902dc1fe2ed29dd28fef8bc1c081d2723f4311a2e50c3c81208eb23cffb3708090eedc8fefcee2ec6f22f011716fe06f0f7dffc14ebd006ce1a1a34d0e2c9', '\x43a44bc9732dd6a576e0b79def5a48573015fdedc89e83a3a0f03ed0b388d572d5493229fe0e09f84c11ff49f7d224b87509af03f1154380dec06ae9b71706268975c65e92dee43ea9ac37c7ed739c2ecd489b2680193ac669679667e09f0038');
INSERT INTO toolcrib.vectors VALUES (8, 14, 1, 'Xenova/all-MiniLM-L6-v2#384', 0, 974564393, '\x00cee8ff92eceef0ff3cf11b1acccc08ffe00c3eb4f5f71052bde422c6f007ce177fe8f454d7b2003a02d242b4fdabf32432bb090322f6623c2eeb1e0dea17e21400f4f60be8f3b59537cb0f1cd4fb1987fc96e92be831430316374d13c303de7136e7f910d8d74beccd3ea7eaf6d20e01e2f728d0190ebebd0ddb0a0c072100140e0cee2632e805dcaf49cf17f7e6f22feb7d17b1d3d226dedb1e0b1e1610d0baedbe29b5f9fceed4e4f5ecd226e4565bb5c7e7f41900ff17b745b2a7f50c773aebb89735f814f437d6a64fa8040c45fff5fe07f74bf62d074e1cd352e0f600c1eadb042f06bcfff8f30ceffecf0f290bde14121562174312f1043eb3a23edd0495eeeac533fc481eeee8ddd402feeeca39c12803a63bf336f520102c703100d80bfd4df40b2712653a2417e12dfce60238f8fc0fd60620d42609d2d8bcfe000ef85a1b01bd642a454ff0cd38f011fe37a7b0e7f40824d70e44fbf30921e50457f617150af703c4c60a0a1c13d9bae4f149e20761453d083e3f452159fe14ed', '\x875bb91e48d1fdc748180dfac12b124fb43bb33e54a7832188179dfc0c0217921786c3ce3ff76802f3ed85e5cb794efba3f11391e89057d8ba5b0b74ad21165bc5a8312c50318d37ccd06648b86bed83a333738d9fdcff4c5b889ed2fa10dffb74d81491f8adc59016581b5b8ca516df2c6cf13e1215d8a38992fdcf09fbaff2e5a353a67acdf6e2bbc1866d82184bea387790be1df4c5eb691b0bb8e16d96abbb32373414a68523ca158d7a1dcf3d72258c523f5786896262c99235ab0158fb22f1b380e8d0d7588a530b70ad20145b85a8212c10318ca7ced52668b803a18223f37b8d97dcf74c5bc89cd2fa10dffa804f9236c891cdeee8474512c322d22ffc2ba13e748bc1a188533d660c8b1f520dd67a7f3df6da62eaed43a5d47c6eeeb0d430c049d45ff8a20b5bf0cb2d400dec2ab32e491587218f931dcc14a17f721d818a7e5c7749e2efcb1f24b1793ef682980082fd50f1e2ae474fdcd361522974293d7f4e2115a1a915056a6e43c57695c458bf92325340f2de0224f47e4ee603583186c954b9f0844d4679d3e16439e43eb31edc23d7a70f17356c4a0fc5a215c458b516f6c1f03aca06c5907a5ce6a3f9a590c9b4dddf5c490a7ae920b6d75d2cb102111d86b58eb7bfc87df1369220e452be1df6eb70b3c2a8da9e53defc32982393fdc1a5e2e44f0f9cc1a8d633d515b47d2e2514e1c21517685cc1dd7393ed588da3a05b70f49e1a9aa67effbfb4593d806cd053ca9029dbd8eba73153eea4f40403258ba76b1161e800842e92a7f4e396f4d1fdf832ea8965fd695eee014b723ec9901fcac8185bee83132b5d6436f1a6505daf71ccd37f7a88293e9889973bff526a5a64fbef166dba2c4faa15c9e7bc58d643fe985aabc0eb100279ff20b576b7858327ced544ea90d81fb30cc2d26c52a6896eeacde3c0bf15fefa70f8159bd8adc59016581b7a88a5967f2c6df13e1255d8a38b9aedae49dbbbf2f5a250767acdf4623bc1866da2181ee8');
INSERT INTO toolcrib.vectors VALUES (9, 13, 2, 'Xenova/all-MiniLM-L6-v2#384', 0, 2997524554, '\xf521d9f8c0e49f0d0f1a0a2ffdc8fabfe70eed0ac5f8d5f51ee3fafbe5d4ff07f33eddfa38f4e50d38353b270cf102141a179911f831ed06f6f9031befd212e32c14121d07e6eff8a636bdd91400fdc3d1c0e4f6cdb9e326b9cd5c6738df032d4120180dfdf52429f5e7412cd2dfef03e5d1e406e7fcc4dee4c6e6f917fd4800de0bf9fb0ad32911a90a1b1405e7f8e92d0c2ce709ef271035df06ed27fd5ee0f6dd170cd9e8f9fbee09f217b523d43a01200e35e82d051e0dd80606dccde82ef88134eb23db353012b32113edf8f9da03f53624314efb42fa0a033540ce1e000dca0132581ed5e5edf3d4d9fad5341402bfed00df2d202f191fbd65ebfff7e8d490e305ff690d55091d8cae0afe062bc83be61600ec4c0ef401e307f8f035020c420ef6e30024daf81cdbfa310c2c3c0841113c180cfcde3333d8e622ee1100f1d30a1d030eed4c1b1d249d0cd7fa1948c29f1313351d293efa12fe38cfcffd01191ee81020e7011c15e2021da0c4d414eed2cc135c28e24934542111f3e5e4', '\xd3f2d09f44f99d02e95c203be933112b9733fbaa24f177a1a334ddd8bc02079517c0e30afecf7ece75a985b96fd8c6fbc1574fe3bfba777ae60d2137bb86e0137150c696837554052b0eed5a9e5b1850244a1d42e5bbfaee170bddd8ed808ff245f856c3fdf356c2d07e1139e2f805072a784eae9796cf062bb53db294da978a87536b12627bf85e49619faa2de01ef474f81491f9ebc59016581b339ea196172a6cf19e1255d8830bbabfef095baff2652b57e6eacff6823b4187ed22100fe8f87090bc08f7c76a790b8138f53d94ab9b30333a36a7f523aa318d7a1dc2b5763d8d531b7787f9e256e99cb46b014ef955e82490cdfad4201c52313deb32141b2b5c2b8f38753e873bb2353adc6787910fcf5644c207fece1de197c8ad988efc41f84cd1fff2d3d2d956b139e3b801133a588b22bfb5bf30beb4acb2bcc287950f4b6342627ffcdea5699fa86cd8fee84142d12858d3d63af94e013b8333192b5312a9aaa0c1f7b1a32a7f12bc8327540dc25a5beedf5ac827ed8da9e6d8c4e9a0d020404df75d70b24f50f8ca3c000f486bf38e4b1587b12fb73dcc1c211f521d85ca7a785b5fc2f7c85fa0b1fa2ef4d58641224cdbe372e247413de3615029513924b34c413721ab09577a3c4381d495c45a9b961a52c0a5ff9eece4dacea90718b026c874b9b08147c43ad2f0243bd63ed39ed52377af2b95bc6c6e0f05de15c458b576e2d1d23feb4fc594fa8ef4411a443bd9eb1d0aea4e59afc312291d6276eaa6705dff718e927f5eb80936d89d8f1bfb464f7e6c13af94a97c8c46a8c0b4c0c15ffb8052bd4c0b3bc7f6f10d6746e8ae224175f1bba8f9d8bd43a65115cc7e2bed4de5eabdab1cb875c8e7b1');
INSERT INTO toolcrib.vectors VALUES (10, 12, 1, 'Xenova/all-MiniLM-L6-v2#384', 0, 2745036492, '\xa9f401e1edc4d2f207bb13fd4616fe1bd326120203402519f7f02a09db010442e9ae2820f6d807edfefeeaf881d30ae12bf4f0fff2b1d8f7e813e2d5e33afcffd6f0be0410f49edd4c32d19119f12310cedccf3135ecdc320d2e0adfe9150605d339bcfe36e2281934f0e7f9eed5d5dd01c50f2eee0d0ada0b062a0b2711e600dffb304d0cd4fdd7e5e9db17fffe08e7cff1f5193ee02303effee2d40d25edf00033fe2422dbf224f11c10eff9030543f73229c91f03e7f8304104d5f5230200341b100cb7380a1f20fd33ee15e8db2907d119c9f8134b460f1007db0110c300f6033006eae0e41a41fdeb1317470e56fd05fed3c72a02e1e2dc05daf4efe33bd60feb1c03fedec51119ed0fccc8fd09041fdf2046f5cf0d431bf80ef6e8a9031b10c02c16f10a1d00ea0238ed24ee14f5ee04ced9d4f94aeec030f6240fff00eaf9cce4313217113c24f40ff219cd2cc45536da190adb0b18053214e1ccd9e8cad1e3160d0b0019effef5f10438f4f932ebec27268c1542fd111eaaf62332e7', '\x092f57a7328298440ccb19e54ba0b4fd781a3a4dd94be8e4956927ec219f64015842d8f8db97832ecdd568f11b059bce1bbde7311262a1445cca196446d081ed3a163fadf54befe5d74523a4b0df6689184219e8db55012e0f5d6c701f0e338600af6da7b4c2a0d6488e1d0c41e087657a006f4e59d98dc5f3e90714819794bd58d1a1fdcb9783282edd78f13b4d9ba3603d7d7b3a52c145c0c31ff65b9112bd70001b467b6160d7e7e9abe471b58739bc90d819d76425301ff56fa015be996730ad66218342900518c91965caccb6ad209c5e8ccb6568cc77732304718f408152f17cd9d331a1ae9dd57d300c049b66019f4f3fa090f96d588199e54bc4966d331f73cff97bece9c6b9a75c69dd66295af179c05b08611c03d16c7332a6d32729293f219202904598ca19e74a8cb4fd6a9c5a84cba768ee776b27e478dfc00532d27dd15b79c3ae8fc97df02d149be6');
INSERT INTO toolcrib.vectors VALUES (11, 11, 4, 'Xenova/all-MiniLM-L6-v2#384', 0, 80088573, '\xf2c614df1edff6e926fb2e28210e6239fd0e10eaea4a380e07dcfe4af9edd62106ff2f5725a7edf70dffd4cdb5e3d8f12115dba00cde0f20ecf0e800c5492cebde03dbd936f2e7d10d2dca890cf2eb23d629f932ebb10027091c14cd21150702d54cccf824cb1c201b3802aee3cedfcd1506fa10e171bbfb12153b0aeb2ed300d807fe2c2aaf2e0bd6eee71be6fc29e7c6231a0342cc47dfd9fa44d1440f04041f1a07f311fab62cd14ef8ba1e091c263b1bffd61cfce8f33112e796e4e237fd26201c2bc641ea28cd0f1bb017d2f724eff5e3e6df07414aec30e5d7eee5a40014e7f20d07bc155f4f03fe0f47f80044cd15bdbb002236e0f3fd350ce406112bb6dde82cf8b7d1df292adfdcaff5f50c13cff224f2fcce11504faae4cd14dad3fa09ea0b35defd65fbced820c715022b141ed6e218c8175dfafa35de123b0500d723df1524053035f2fecc48ba3ba3e5ae72289b2003dc3a0f4af703f3b8f9dbdcd8f1ef010c16dcd7d6f1ddd909e138e03930e4e8fc161e07d5d7a928fd7fce', '\x3abf179578c0ca568cc911ec49e2b4a55a027aedc94bc8e2b54a0740a3ff4e2310c098ccd917cb2c5b1468f81b0167ca1bbfe7751061cb144cc85b2446c0856d1a162fad954bcde1d74123a4bbff469918c211ec4b57832e1b546c780e0e310202bfbfa5d1834196488c170c416087657b01666ed9d98dc3f1e90314cbdb84bd18c0a5f5c995c3283e5473d13a0d23ab2af34eb9b860cf066ec1735f5ac15cf513527a2eb546db82e5e35b4813d58ef2318194468f62c96417346d4204076d9a38ffa631d944c207584953e549ccd5e5039cfa2cc56f488675232340b38f40e110f515c47b13d1ee3f156d5026016f0e0bffef1fe8c0e95f498510e753e0947d131f63efad4eede1c4b9a754abd9462c1ae13dc45d00617613956c4332a6710f28fbaf31f840c117b8c1516f4bc5e4f56b8e7a2d816f4286772b53409bdb4a8731c635d47b43cbaeff1c69422c016f9674ff27993b80633e8ccfd9ef49688d11fb007acee84f9cc2ff4bd7e003b003f70080b8c699048964431045daaf21228b180a92317a8087975842cb6d49e4f53d731deaeef966a8abd70207b0f98b4a5d105131cc4b2d8bea71514fd80e00a3ce28f34ef8b9604f1406c1f16b1ec144f503524a2fad47fb82e7695f4813850676318514560de2cb645f54e5d306976d8aa87ff6993880c347480b51ec496095b47a102a69c96fc4ced16983c089a94f35104289c0d9974b0e5b9469c82a29620b28bfd69db2c68bd6084951ec6b60b5677b345a7bd96bacafd0298f40a1f94b27584391c451056b265b1469f00665720e');
INSERT INTO toolcrib.vectors VALUES (12, 10, 1, 'Xenova/all-MiniLM-L6-v2#384', 0, 3138247000, '\xfce4e5fedaed340a3f3713280f1f05f1fcefda02eb0c26d6e236cd07f1d9de07f3d61ee5d914f0e9bee814fce6e4e8bf41fdd013e2180a12db19f7daf122032c0a10de4fee39ec38ab46f1f3120fec030a08012f0a32fbdef7e60dd62e39c9f7211bd34915fb2337f0f910111dea31e1c5e1cedefbf57f2100ebb10af708f800dbe6ec053d18e54103f4f1dbf1e92d05dd3db9cfcc1015082df9fae6d11ae70e0ed8ed43bbfa0020d7000a3a1bf82c06fc1625052021e3e310eaeb28afe748ebdbfc241e12c4b7e9011bd1c121cbe8ce39fbccf8e0ec56e30e1d0d1f24fbcc000ed8cb08d62241ef27200a21f3fe140ffaeefdf11cdbd51009fa031b000c14f9a5e7fbffe339fd19be251342df253ad2f310fabee7ecf32bcf2596d2e30a2717fbeefb0ff00101eece02f62f6dfec9e3fc0bf7ecca30192bdaf6280a1226f400d30f2825e9ee191fecfb2340ddf6182ceae9da320136fb05000df82709e33704f7f820ec2fe1e8f721cc0b15b80f2e38f8f525def1e10218111dfbfe126df206', '\x39f682592462df45dd59be8fc91b03051dcf4785317c6c925148927c94f229111776c34374581414733390737ab743fd1bf692598430f7479f597cbdc91a03050d8e47a6b27f7e92f14ad2ecb69329941776e14f6c1d562c3537147368b2633d83fc1f51263097275d4c3eacdf7a0b950d0342c7913b7c12788886d886f769aa647701479c3c276c53331f5228b7a1e726f84ed0a022966d154f9c2cd30a7b121d4bc485153a6c17b848a3bdc659187e46566d47837bd73422d01cfb882321c4');
INSERT INTO toolcrib.vectors VALUES (13, 8, 1, 'Xenova/all-MiniLM-L6-v2#384', 0, 3138247000, '\xfce4e5fedaed340a3f3713280f1f05f1fcefda02eb0c26d6e236cd07f1d9de07f3d61ee5d914f0e9bee814fce6e4e8bf41fdd013e2180a12db19f7daf122032c0a10de4fee39ec38ab46f1f3120fec030a08012f0a32fbdef7e60dd62e39c9f7211bd34915fb2337f0f910111dea31e1c5e1cedefbf57f2100ebb10af708f800dbe6ec053d18e54103f4f1dbf1e92d05dd3db9cfcc1015082df9fae6d11ae70e0ed8ed43bbfa0020d7000a3a1bf82c06fc1625052021e3e310eaeb28afe748ebdbfc241e12c4b7e9011bd1c121cbe8ce39fbccf8e0ec56e30e1d0d1f24fbcc000ed8cb08d62241ef27200a21f3fe140ffaeefdf11cdbd51009fa031b000c14f9a5e7fbffe339fd19be251342df253ad2f310fabee7ecf32bcf2596d2e30a2717fbeefb0ff00101eece02f62f6dfec9e3fc0bf7ecca30192bdaf6280a1226f400d30f2825e9ee191fecfb2340ddf6182ceae9da320136fb05000df82709e33704f7f820ec2fe1e8f721cc0b15b80f2e38f8f525def1e10218111dfbfe126df206', '\x39f682592462df45dd59be8fc91b03051dcf4785317c6c925148927c94f229111776c34374581414733390737ab743fd1bf692598430f7479f597cbdc91a03050d8e47a6b27f7e92f14ad2ecb69329941776e14f6c1d562c3537147368b2633d83fc1f51263097275d4c3eacdf7a0b950d0342c7913b7c12788886d886f769aa647701479c3c276c53331f5228b7a1e726f84ed0a022966d154f9c2cd30a7b121d4bc485153a6c17b848a3bdc659187e46566d47837bd73422d01cfb882321c4');
INSERT INTO toolcrib.vectors VALUES (14, 7, 2, 'Xenova/all-MiniLM-L6-v2#384', 0, 417649718, '\x1bd3d812ebe1f0ca0407e8353c13ddeae8c322f6b6df0b2736d1151fe8cbde28c42367eed615e42345bbd42d0624c4fb3a4e2ada0a410c5622211c4afa12d820fc36d6f17ca8e92201dfef2501dc4522e7d200e907f62131361014f0fb1c9f07133873fa00ea2728b6c2151dcefddb0f5e000057c71eab021d1b45bef64d1700160301f03ed5e42bed000c0dd8ced5232574dde9fcf0fb021636075c1a0ad0ee0b1824330204c90eff2100fbfc0415fe3105f80ae4efff26dd9cf6ef4cd6fcef110019cb200afedf31cbc0dd4725c1573dfdc71208d2102eb71de7e34a17e30006d3e1e505cefe46da1e2c1803e2ded71ef7c966fd10d2e9e01cfa32edf625c3bd03e7e918f3190ef127a01ed5480f032009fec90fbe1214eb0be9223b04b326f02bfe27d20b1b1db42014ce91f503e4dac7daf20efeec0e1639a8c2be31bb00ee0439152faa39401a000e0c0de9f9dd08edeeeecc1b21c74018227fef2424d23aecd9edf926effb0dfd0604a0e1f00525e5e7d7ff1533003dfa2b240ff1b2ca', '\xc84ab3933195c5f05b92a2e5eb34f5bedd61405cf97cbb2d28cdd95fa2f8bc52cc47825d57470d40e2cd86b4a543aff8863d25b1e19dcddcd9572a25670134e5e9415bdc7d77e53aae8d925a0838940e4b458b7955e42ac47b949692dcb287c894bc61a3279cb3f9c9b1afbceb32f16739b1ca7d59eb920aee1d9b4c613e5a5e73d4a989930709c43f1802fa94b18284989d01386514eff5c9135bcda51595ef51b5c8b97ce02708768d9b68b164905027544bdd730211c47af38276c1b1d7acf816b3a92fa4fd74df83dfc06d19bc6fc973c196708f592a628ded4c997294f41b057c999a5413c62a69a5f68d01caac');
INSERT INTO toolcrib.vectors VALUES (15, 5, 3, 'Xenova/all-MiniLM-L6-v2#384', 0, 914087343, '\xf70a2df2f5e7ca20fb122e08d1d8f933f4f7cddaf032cd04e12499f5f5dcf4fae10c512739dd22faffca0732f4eef8fad513e9cae9290f03f8d716fb00c7d11f0224faf90a9d0129d0c8fb2c732e111238e201ddc4131f32f7f6c3c0312ea9f9dec724242e25ee9787f7b64f03dcf9eeb9f1e726cb0ffdc8f8e314f18fea0a00eae905c072030be3aedfdcf2c9e6d39ff23e010703e7ec1541d30d1e0507e9455aeb19f9c8f2ea350f0fdf432e01fac439e7d237f33526ae1ce522cffb5d09183111f319f72eed10e2ae77e7db112913bb25f7293310e42d2f3edd0cf3e41e00250cd01e30ba15120e1aa74ffc5f2dc34bf3050b1cc2ed3ff32f14dfe4cade40d5fdb425023a3f17e6f7f71196e34717de3be465c110f712e4fdbe1604f006d227e3262fee17ffdfb71103e8c9f7ea32061c24266cce2dc4440aec0dd4eb09000bfcec3b12ff2d4af600f217ea331c1c1af0e9d3adef5c26e2f43ffa1f2f1011d9f335d0eb36ece7f0500b30e3e5abfcfc1311e8ed4f560f02ea011c06c37fe3', '\x20735dcc2b3d6510eb1fa70ccc7715770a02f19bb0dc96bcc722dfe2c99ebbb033377234d4127a92ed97c3be2670277bf96194417a33cd7ca36d034c6e1816b30c00809db15cc6a787b25dfa4346fbe39f42d9567445f2a2b710c32b245d3fe26de3005bb17826aa59bdcdb50c1a5ea16a184ffbe58e1685de2541c878f743794bb17649b8297cf6125e31754cd1c60261818cd23e8047b34b1da5002612b50f2e30d9b5addc1ea5bd777d42da76a94d0643549c9ee77a901bb787367de5ee1a');
INSERT INTO toolcrib.vectors VALUES (16, 4, 2, 'Xenova/all-MiniLM-L6-v2#384', 0, 1285162793, '\x16d4fceb04b8fda5250e2b302b02ff002e0a16f2da01d42c0315e12fd3e3d40edafa4d6718e61af40ff02802e007bed90befd6b1f80c0617242223d8f209ed46c41227c60cd6092310d4180d0c2c1fcb20f3e20bb30732182846e2bbb517bef90e1918ec0dc540def411d308fcefbfe70b01eb40e412ea3441b636fbfa43070041acbe3848dcf0dbe7ebcc11fb230eca1c39d9000faa953b4403d93dec1cdc250cfc2027e7fe0a16f3ecd5fa18d704d86ddc13b63ff8310615d7bbe0ae3bae0c2fc9f01c0245f9142ae023d70233212f2c0c91072207f6e8ee1809ede0f0e100f1350b25fbfc0c020ed1c611bafad9d3280741e3f4eb10f729cbbb48d5064de6e125fb0cc23421c5eca90231f00721e5c31ca24101f7f346b731cd4b6cdf3d1aac220948c81fe70adff7fe9dd1feda3e232881f8decf151122f910fb1de5cf00025801f23819352306f7db29eb4402e929c9f1eff1d5fe340b30f8f4f96a110fb82de1f7270e1bf2e71b4117d1fc04e9d3d222ebbd28221c7bf9261a95e55c06', '\x22ffd5d13a3081ed633e93c4eac155b69896c995b15aab84b7ad9b407194ef9e5613935b550543e84f95834e4f7027e38ab315557ab087f16ab027c4ea1c94a79a0c09d477028914cce7dcfe54d2e01276145d5a1428c138ef9e83f55e3307b308dda3d13aa4cfed65bf97c562889dbc881cc1dd3548aac5970f8d007b826896663f555b7445d3a0cf16b94d4ee637c2');
INSERT INTO toolcrib.vectors VALUES (17, 3, 2, 'Xenova/all-MiniLM-L6-v2#384', 0, 3137346506, '\xc618ccb809e1d2e7d3cc0203f61b3fe42de225dcf55dcad3d5d420fb0e24f001b237be171de2db2d23fdf110fdd1dbeee608c504181e05cdfc2bec1728d7ffeec7fcd0f01881f004e2ec0f4213fdf0dbfacdf356fc0ff8140cf3e7f6d602f732c7d7a61d0721cd13fee7e5340603ea1d100ce830f7081b0906fcf218030f3b00f7f410da2bfd072511ffe21eeaf8ced5e421ec1ce0e90ed51046e520150d3213ebf90ef6ff19f1fefffdc1d121ebd9fa2e05ec1fb71906ce022dc6ed3509f9041a18f6f0263e072c242dd91e1326251c1324f04312f5f0e0030bdd3b21f0b900ebd4e9d4c7d6142eee2b25f7291206e7f70a0c0dd32657edcdee2713e3c611fbd429eafc354f3fd14dddc60ed403fcfeb4d63c1d421bf7662701321518e2c214092edd080b070bebd91af41dc1e6f603e5fbd9fa210b0a1a38ebef45bc0a110016070525d4290edae134e1f4cb1445e307ef1309f1fb23f1ddd52b2400d5000de6dfdd0edfea1fe8f0f3d10f250835062b03f9f428e2fd1bb7b4be3309740f04', '\x4802c5ac48c1485b087014831585dbbfef9f53d72c48f2cf57ca90d4a1ce36595e9139a11e533bd694d47eb1d63ec91e0096a42459810c50593a1d478d9cddff3bd052de6c88975ac9dfd8d8217cb6335e813df94e304eb0c64683b71217cb17002eb4294db2ce78183910410c1913d36fd0128f0c1886d5dfd678d843dd3663fe003db8d057479294560c22515fff176d26bc7d41b89aa80bdcbb950f11834b4994e4ff9feb94cc8df550bc032847bc6f961dbdc70405967776b31916dba11c');
INSERT INTO toolcrib.vectors VALUES (18, 2, 1, 'Xenova/all-MiniLM-L6-v2#384', 0, 447172078, '\xb423d7c0f8bee5b210d1103c0a10520e1febe5cf014ab6c9b205fe12270cdcd3d51d9d052de1d7382417f4d302d3e5efe9fdc9da1b0de1d8d616e81303ed0aedf2d8e4e71e81c60ef1f54025080a16eaf095c65c0217f1103825d7c3d5ff0d2edbf0a61e200edd0926c2af6629f4e8df2e1ac33611f0edf6171bff0e0b21120036f82bda23fd120439f4fe461ce0f8fbe50bd346fdca01d20229d306ed253ef7e51837d60f09ff040ae1a4270aeecbf24b22d701f5291413f528a2e7082c051a0320f8f8033e321b6847c71a18221c0227280459ffee12e2350bc32f1ec7c400eceaede9bdd3195a06532131314ceef1faf83e14ac126e05d4e224eac9ae2712f62ce118363d2ec3fc8ff610c20dfd0c9ae138333233d44b2a08124e35c0bf290210f61c0eecf3c9f62a2b21d0caea07afe7c5d913faf921f2fde526a62c00003311ff18bb001ceadc3ae9ffb71338d8e2140e0604e914da05c14a1acbdafa0efdf1a8eeb6e306eefaf6c613463f59f039fcf4eb68bc1942b2a3ed1afa7428fc', '\x4803c50c48c9485a887414831594dbffef9f52c72c48dacf57ca92d4a1cf36515cb339e91c733bc6d1d46eb0c43ec90e0293c42459e90c40993a1dc7cd9cddf5bbd8585e6f91d71acfdff89861fcb6235e853df96a304c34c64203b70317cb07009ff4294dba445818b510414c9a53f3efd0109f2c188ed5ffde7ad863dc3623de023df8d855079294561c2251dffb17603f8c5a09fa8436297f9bc71a98c039eab9f846eb1ac54d26d4f2d813b837e9df347c9bd0780154f376f8a840ceeb34');
INSERT INTO toolcrib.vectors VALUES (19, 1, 2, 'Xenova/all-MiniLM-L6-v2#384', 0, 4201045375, '\x0324ff2519ec45ef37f74fa62ef50ae31c090513bcee124327ea28f033e4b042f8ec29f336da1d26dfbbeac8150bf843170fe43cdbe727fd2bd8292edcfae00d27dfdaf5f3f0ff0d23d0dc0471dddd1fd7e6130bece01ce422f1172fdf24f90af20ae81e281409f0d6cb02152919ebd1cdd7d4e421c6feec0620e1facbe54700bf25f7bde41cdf25f8ff1f29d412fadf14f82b0afbfc1afaec261a270c1a230e28f5b4f714160d24e1f7e602e13d25f0d2b8be00a753079df9e7f5c60f332a0bb900fb1e15ff07243704f9dc0f13302e14f629f516f824f30704b52528f1f300f842d81fd9edf3f51206810be51de52f3a2ddae29b08c65ed63812f8e7fdbcc5e42be7fef2e9f05ee7dedc1a27aa0cca1df12ef7fff6b63b013cecdc2f1e11320f211af62adc292e0cee943912063d0b08e81e03c6b11724f515d624f4fe0400fabc044701e017011c3af912a729e01e0a1f0222223611d2f10f0752dff8f4cccc0b2212e811f1f6c391c9eff7e8d032e8fbff2322ef12f8ef1ecc17fae0f2d0', '\x1fea47bce90dd3b094993ab7e9180a3204d2f37edc9f14271fbff933d5d5e578df689c4fe897534ab3c56f74e40930185af507a80207ff9c1d1b22b96e3d7c771795ec56eff5100f408498dc449d8100071ba149f6d32952e7f1bfb6a71d0ec1d3efbba98f01f2f0872f2b934a0f0a8367b8d66fbf36142e37ae28bd7193476a030bfd62db9ad3385e41dc783e01b712deaaa5b1ab2fd3b9989d74d436bc0b4759fc9a9ec97704ffba87a659801dc7607318a1cdfbdd2ad612d6963265014af4ba2787a9a908c3f04ac948a70e2c99cb55b47eff9b9f074a474bb2925302c4dc711abddf331bbd4414d7dc347f295a123aebf3493b6d57974d197434cf2e14cac53433740584968ab9ab2f84cb85d17841b829ef6b57a33220b5eed2581b3ffc');
INSERT INTO toolcrib.versions VALUES (1, 1, 1, 'active', '22994c877566b26f2e1c6163040e5402', '{"source":"manual","metadata":{"ticket":7},"tags":["money"],"importance":7}', 'Prices are kept in dollars');
INSERT INTO toolcrib.versions VALUES (1, 2, 2, 'active', '86117ec669c4e7fd77ceba0508e4d5c4', '{"source":"manual","metadata":{"ticket":7},"tags":["money"],"importance":8}', 'Prices are kept in cents, café naïve 価格');
INSERT INTO toolcrib.versions VALUES (2, 1, 3, 'active', '64c829ab90e98c24f94987d006e88703', '{"source":"README","metadata":{},"tags":[],"importance":7}', 'The API listens on port 8080');
INSERT INTO toolcrib.versions VALUES (3, 1, 4, 'active', '7971f048862292b7c7de3fa4de08b2a1', '{"source":"manual","metadata":{},"tags":[],"importance":7,"contradicts":["763e3f8d-39de-4367-ac0e-fef91fc01ea6"]}', 'The API listens on port 9090');
INSERT INTO toolcrib.versions VALUES (4, 1, 5, 'active', '1aeb39e3687e6c225f4047bc46b0b57b', '{"source":"manual","metadata":{},"tags":[],"importance":7}', 'Deploys go through Jenkins');
INSERT INTO toolcrib.versions VALUES (5, 1, 6, 'active', '93cd1014b60afc92266fa26f78be7fe0', '{"source":"manual","metadata":{},"tags":[],"importance":7}', 'Releases ship from the green pipeline');
INSERT INTO toolcrib.versions VALUES (4, 2, 7, 'superseded', '1aeb39e3687e6c225f4047bc46b0b57b', '{"source":"manual","metadata":{},"tags":[],"importance":7,"superseded_by":"f3359ce9-4e3b-42f7-b2df-cd964ff99df0"}', 'Deploys go through Jenkins');
INSERT INTO toolcrib.versions VALUES (6, 1, 8, 'active', '70b695185a009b7921097b7af1af3b78', '{"source":"manual","metadata":{},"tags":["staging"],"importance":7}', 'The staging database is reset every night');
INSERT INTO toolcrib.versions VALUES (7, 1, 9, 'active', '1501bc2e2b29e7b8697db6f101dffd69', '{"source":"manual","metadata":{},"tags":[],"importance":7}', 'The staging database is reset every night.');
INSERT INTO toolcrib.versions VALUES (8, 1, 10, 'active', 'c9fb1635ca7c010c9e12f7d77ec8acbf', '{"source":"manual","metadata":{},"tags":["profile"],"importance":7}', 'I always prefer tabs to spaces');
INSERT INTO toolcrib.versions VALUES (9, 1, 11, 'active', '342f422d1c71ab3ae94c3ba272bc45ee', '{"source":"manual","metadata":{},"tags":[],"importance":7}', 'The office parrot is called Quibble');
INSERT INTO toolcrib.versions VALUES (3, 2, 12, 'active', '7971f048862292b7c7de3fa4de08b2a1', '{"source":"manual","metadata":{},"tags":["api"],"importance":7,"contradicts":["763e3f8d-39de-4367-ac0e-fef91fc01ea6"]}', 'The API listens on port 9090');
INSERT INTO toolcrib.versions VALUES (10, 1, 13, 'active', 'ada', '{"statements":[{"text":"I always prefer tabs to spaces","sources":["daba8e9b-0494-4f43-83fb-a30af0ddf5b9"],"quotes":["I always prefer tabs to spaces"]}]}', 'I always prefer tabs to spaces');
INSERT INTO toolcrib.versions VALUES (6, 2, 14, 'forgotten', '70b695185a009b7921097b7af1af3b78', '{"source":"manual","metadata":{},"tags":["staging"],"importance":7,"merged_into":"5445ac28-2e5d-4713-a4d7-927dca47e832"}', 'The staging database is reset every night');
INSERT INTO toolcrib.versions VALUES (7, 2, 14, 'active', '1501bc2e2b29e7b8697db6f101dffd69', '{"source":"manual","metadata":{},"tags":["staging"],"importance":7,"merged":1}', 'The staging database is reset every night.');
INSERT INTO toolcrib.versions VALUES (11, 1, 15, 'unresolved', 'r2:995be152970961b3bc398751', '{"command":"python app.py","exit_code":1,"signature":"ModuleNotFoundError: No module named ''yamlx''","lines":["ModuleNotFoundError: No module named ''yamlx''"],"sample":"Traceback (most recent call last):\n  File \"app.py\", line 3, in <module>\n    import yamlx\nModuleNotFoundError: No module named ''yamlx''","is_whole":true,"tails":[],"root_cause":null,"resolution":null,"resolved_at":null,"attempts":[],"occurrence_count":1,"first_seen":"2026-12-26T11:21:01.710+00:00","last_seen":"2026-12-26T11:21:01.710+00:00","recent_occurrences":[{"at":"2026-12-26T11:21:01.710+00:00","command":"python app.py","exit_code":1,"session":"0b0b79a3-5cfc-4d38-9a8a-8e387f7b79d3"}]}', 'ModuleNotFoundError: No module named ''yamlx''
python app.py');
INSERT INTO toolcrib.versions VALUES (11, 2, 16, 'unresolved', 'r2:995be152970961b3bc398751', '{"command":"python app.py","exit_code":1,"signature":"ModuleNotFoundError: No module named ''yamlx''","lines":["ModuleNotFoundError: No module named ''yamlx''"],"sample":"Traceback (most recent call last):\n  File \"app.py\", line 3, in <module>\n    import yamlx\nModuleNotFoundError: No module named ''yamlx''","is_whole":true,"tails":[],"root_cause":null,"resolution":null,"resolved_at":null,"attempts":[{"fix":"Reinstalled","result":"no change","at":"2026-12-26T11:21:01.734+00:00"}],"occurrence_count":1,"first_seen":"2026-12-26T11:21:01.710+00:00","last_seen":"2026-12-26T11:21:01.710+00:00","recent_occurrences":[{"at":"2026-12-26T11:21:01.710+00:00","command":"python app.py","exit_code":1,"session":"0b0b79a3-5cfc-4d38-9a8a-8e387f7b79d3"}]}', 'ModuleNotFoundError: No module named ''yamlx''
python app.py
Reinstalled');
INSERT INTO toolcrib.versions VALUES (11, 3, 17, 'resolved', 'r2:995be152970961b3bc398751', '{"command":"python app.py","exit_code":1,"signature":"ModuleNotFoundError: No module named ''yamlx''","lines":["ModuleNotFoundError: No module named ''yamlx''"],"sample":"Traceback (most recent call last):\n  File \"app.py\", line 3, in <module>\n    import yamlx\nModuleNotFoundError: No module named ''yamlx''","is_whole":true,"tails":[],"root_cause":"A typo","resolution":"Import yaml instead","resolved_at":"2026-12-26T11:21:01.767+00:00","attempts":[{"fix":"Reinstalled","result":"no change","at":"2026-12-26T11:21:01.734+00:00"}],"occurrence_count":1,"first_seen":"2026-12-26T11:21:01.710+00:00","last_seen":"2026-12-26T11:21:01.710+00:00","recent_occurrences":[{"at":"2026-12-26T11:21:01.710+00:00","command":"python app.py","exit_code":1,"session":"0b0b79a3-5cfc-4d38-9a8a-8e387f7b79d3"}]}', 'ModuleNotFoundError: No module named ''yamlx''
python app.py
A typo
Import yaml instead
Reinstalled');
INSERT INTO toolcrib.versions VALUES (11, 4, 18, 'recurring', 'r2:995be152970961b3bc398751', '{"command":"python app.py","exit_code":1,"signature":"ModuleNotFoundError: No module named ''yamlx''","lines":["ModuleNotFoundError: No module named ''yamlx''"],"sample":"Traceback (most recent call last):\n  File \"app.py\", line 3, in <module>\n    import yamlx\nModuleNotFoundError: No module named ''yamlx''","is_whole":true,"tails":[],"root_cause":"A typo","resolution":"Import yaml instead","resolved_at":"2026-12-26T11:21:01.767+00:00","attempts":[{"fix":"Reinstalled","result":"no change","at":"2026-12-26T11:21:01.734+00:00"}],"occurrence_count":2,"first_seen":"2026-12-26T11:21:01.710+00:00","last_seen":"2026-12-26T11:21:01.793+00:00","recent_occurrences":[{"at":"2026-12-26T11:21:01.710+00:00","command":"python app.py","exit_code":1,"session":"0b0b79a3-5cfc-4d38-9a8a-8e387f7b79d3"},{"at":"2026-12-26T11:21:01.793+00:00","command":"python app.py","exit_code":1,"session":"0b0b79a3-5cfc-4d38-9a8a-8e387f7b79d3"}]}', 'ModuleNotFoundError: No module named ''yamlx''
python app.py
A typo
Import yaml instead
Reinstalled');
INSERT INTO toolcrib.versions VALUES (12, 1, 19, 'unresolved', 'r2:5f802120090e0b08be492cfe', '{"command":"python app.py","exit_code":null,"signature":"ModuleNotFoundError: No module named ''tomlx''","lines":["ModuleNotFoundError: No module named ''tomlx''"],"sample":"Traceback (most recent call last):\n  File \"app.py\", line 3, in <module>\n    import tomlx\nModuleNotFoundError: No module named ''tomlx''","is_whole":true,"tails":[],"root_cause":null,"resolution":null,"resolved_at":null,"attempts":[],"occurrence_count":1,"first_seen":"2026-12-26T11:21:01.823+00:00","last_seen":"2026-12-26T11:21:01.823+00:00","recent_occurrences":[{"at":"2026-12-26T11:21:01.823+00:00","command":"python app.py","exit_code":null,"session":"0b0b79a3-5cfc-4d38-9a8a-8e387f7b79d3"}]}', 'ModuleNotFoundError: No module named ''tomlx''
python app.py');
INSERT INTO toolcrib.versions VALUES (13, 1, 20, 'active', '', '{"title":"Use flat files","decision":"Orders live in CSV files","rationale":"It needs no server","context":"One user","alternatives":[],"consequences":[],"category":"architecture","files":[],"notes":"","superseded_by":null}', 'Use flat files
Orders live in CSV files
It needs no server
One user
architecture');
INSERT INTO toolcrib.versions VALUES (14, 1, 21, 'active', '', '{"title":"Use SQLite","decision":"Orders live in SQLite","rationale":"It needs no server","context":"One user","alternatives":["MySQL"],"consequences":["One writer"],"category":"architecture","files":["src/orders"],"notes":"","superseded_by":null}', 'Use SQLite
Orders live in SQLite
It needs no server
One user
MySQL
One writer
architecture
src/orders');
INSERT INTO toolcrib.versions VALUES (13, 2, 22, 'superseded', '', '{"title":"Use flat files","decision":"Orders live in CSV files","rationale":"It needs no server","context":"One user","alternatives":[],"consequences":[],"category":"architecture","files":[],"notes":"Too slow","superseded_by":"fde38b69-4d10-42f9-9e0a-46cefcc1ddbc"}', 'Use flat files
Orders live in CSV files
It needs no server
One user
architecture
Too slow');
INSERT INTO toolcrib.versions VALUES (15, 1, 23, 'active', 'ada
@PROJECT@', '{"goal":"Translate the catalogue","subgoals":[]}', 'Translate the catalogue');
INSERT INTO toolcrib.versions VALUES (15, 2, 24, 'abandoned', 'ada
@PROJECT@', '{"goal":"Translate the catalogue","subgoals":[],"closed_at":"2026-12-26T11:21:01.960+00:00"}', 'Translate the catalogue');
INSERT INTO toolcrib.versions VALUES (16, 1, 25, 'active', 'ada
@PROJECT@', '{"goal":"Ship the checkout page","subgoals":[]}', 'Ship the checkout page');
INSERT INTO toolcrib.versions VALUES (16, 2, 26, 'active', 'ada
@PROJECT@', '{"goal":"Ship the checkout page","subgoals":[{"id":1,"description":"Validate the basket","status":"pending","completed_at":null}]}', 'Ship the checkout page
Validate the basket');
INSERT INTO toolcrib.versions VALUES (16, 3, 27, 'active', 'ada
@PROJECT@', '{"goal":"Ship the checkout page","subgoals":[{"id":1,"description":"Validate the basket","status":"pending","completed_at":null},{"id":2,"description":"Send the receipt","status":"pending","completed_at":null}]}', 'Ship the checkout page
Validate the basket
Send the receipt');
INSERT INTO toolcrib.versions VALUES (16, 4, 28, 'active', 'ada
@PROJECT@', '{"goal":"Ship the checkout page","subgoals":[{"id":1,"description":"Validate the basket","status":"completed","completed_at":"2026-12-26T11:21:02.044+00:00"},{"id":2,"description":"Send the receipt","status":"pending","completed_at":null}]}', 'Ship the checkout page
Validate the basket
Send the receipt');
INSERT INTO toolcrib.versions VALUES (17, 1, 29, 'active', '', '{"every_days":7,"verified_sessions":[],"last_verified":null,"next_verify":"2026-12-26T11:21:02.067+00:00"}', 'Run the migration check before each push');
INSERT INTO toolcrib.versions VALUES (18, 1, 30, 'active', '', '{"every_days":null,"verified_sessions":[],"last_verified":null,"next_verify":"2026-12-26T11:21:02.082+00:00"}', 'Water the build server');
INSERT INTO toolcrib.versions VALUES (17, 2, 31, 'active', '', '{"every_days":7,"verified_sessions":["0b0b79a3-5cfc-4d38-9a8a-8e387f7b79d3"],"last_verified":"2026-12-26T11:21:02.100+00:00","next_verify":"2027-01-02T11:21:02.102+00:00"}', 'Run the migration check before each push');
INSERT INTO toolcrib.versions VALUES (18, 2, 32, 'retired', '', '{"every_days":null,"verified_sessions":[],"last_verified":null,"next_verify":"2026-12-26T11:21:02.082+00:00"}', 'Water the build server');
INSERT INTO toolcrib.versions VALUES (19, 1, 33, 'unresolved', 'r2:701bc920d87e4757b0c8d03b', '{"command":"make","exit_code":2,"signature":"make: *** No targets. Stop.","lines":["make: *** No targets.  Stop."],"sample":"make: *** No targets.  Stop.","is_whole":true,"tails":[],"root_cause":null,"resolution":null,"resolved_at":null,"attempts":[],"occurrence_count":1,"first_seen":"2026-12-26T11:21:02.225+00:00","last_seen":"2026-12-26T11:21:02.225+00:00","recent_occurrences":[{"at":"2026-12-26T11:21:02.225+00:00","command":"make","exit_code":2,"session":"s1"}]}', 'make: *** No targets.  Stop.
make');
INSERT INTO toolcrib.versions VALUES (20, 1, 34, 'active', '19eb8e62019405f44f6770177365ef74', '{"source":"notes.md","metadata":{"section":"Notes"},"tags":["Notes"],"importance":7}', 'Refunds take five working days');
INSERT INTO toolcrib.versions VALUES (21, 1, 35, 'active', 'a4c3f801a9b78ed24255b6dd951f4a46', '{"source":"manual","metadata":{},"tags":[],"importance":7}', 'Invoices are numbered by year');
INSERT INTO toolcrib.versions VALUES (5, 2, 36, 'forgotten', '93cd1014b60afc92266fa26f78be7fe0', '{"source":"manual","metadata":{},"tags":[],"importance":7}', 'Releases ship from the green pipeline');
INSERT INTO toolcrib.versions VALUES (5, 3, 37, 'active', '93cd1014b60afc92266fa26f78be7fe0', '{"source":"manual","metadata":{},"tags":[],"importance":7}', 'Releases ship from the green pipeline');
INSERT INTO toolcrib.versions VALUES (9, 2, 38, 'forgotten', '342f422d1c71ab3ae94c3ba272bc45ee', '{"source":"manual","metadata":{},"tags":[],"importance":7}', 'The office parrot is called Quibble');
SELECT pg_catalog.setval('toolcrib.audit_number_seq', 45, true);
SELECT pg_catalog.setval('toolcrib.records_seq_seq', 21, true);
SELECT pg_catalog.setval('toolcrib.vectors_number_seq', 19, true);
ALTER TABLE ONLY toolcrib.aliases
    ADD CONSTRAINT aliases_pkey PRIMARY KEY (alias);
ALTER TABLE ONLY toolcrib.audit
    ADD CONSTRAINT audit_pkey PRIMARY KEY (number);
ALTER TABLE ONLY toolcrib.changes
    ADD CONSTRAINT changes_pkey PRIMARY KEY (number);
ALTER TABLE ONLY toolcrib.changes
    ADD CONSTRAINT changes_uuid_key UNIQUE (uuid);
ALTER TABLE ONLY toolcrib.checkouts
    ADD CONSTRAINT checkouts_pkey PRIMARY KEY (machine, path);
ALTER TABLE ONLY toolcrib.command_times
    ADD CONSTRAINT command_times_pkey PRIMARY KEY (project, command);
ALTER TABLE ONLY toolcrib.counters
    ADD CONSTRAINT counters_pkey PRIMARY KEY (name);
ALTER TABLE ONLY toolcrib.migrations
    ADD CONSTRAINT migrations_pkey PRIMARY KEY (name);
ALTER TABLE ONLY toolcrib.postgres_migrations
    ADD CONSTRAINT postgres_migrations_pkey PRIMARY KEY (name);
ALTER TABLE ONLY toolcrib.proposals
    ADD CONSTRAINT proposals_digest_key UNIQUE (digest);
ALTER TABLE ONLY toolcrib.proposals
    ADD CONSTRAINT proposals_pkey PRIMARY KEY (number);
ALTER TABLE ONLY toolcrib.recall_entries
    ADD CONSTRAINT recall_entries_pkey PRIMARY KEY (record);
ALTER TABLE ONLY toolcrib.recall_pending
    ADD CONSTRAINT recall_pending_pkey PRIMARY KEY (owner, record, revision);
ALTER TABLE ONLY toolcrib.recall_postings
    ADD CONSTRAINT recall_postings_pkey PRIMARY KEY (shelf, term, impact, record) INCLUDE (posting, length);
ALTER TABLE ONLY toolcrib.recall_shelves
    ADD CONSTRAINT recall_shelves_pkey PRIMARY KEY (shelf);
ALTER TABLE ONLY toolcrib.recall_signs
    ADD CONSTRAINT recall_signs_pkey PRIMARY KEY (number);
ALTER TABLE ONLY toolcrib.recall_words
    ADD CONSTRAINT recall_words_pkey PRIMARY KEY (shelf, spelled, word);
ALTER TABLE ONLY toolcrib.records
    ADD CONSTRAINT records_id_key UNIQUE (id);
ALTER TABLE ONLY toolcrib.records
    ADD CONSTRAINT records_pkey PRIMARY KEY (seq);
ALTER TABLE ONLY toolcrib.records
    ADD CONSTRAINT records_uuid_key UNIQUE (uuid);
ALTER TABLE ONLY toolcrib.session_state
    ADD CONSTRAINT session_state_pkey PRIMARY KEY (session, project, name);
ALTER TABLE ONLY toolcrib.signals
    ADD CONSTRAINT signals_pkey PRIMARY KEY (number);
ALTER TABLE ONLY toolcrib.signals
    ADD CONSTRAINT signals_session_target_key UNIQUE (session, target);
ALTER TABLE ONLY toolcrib.tokens
    ADD CONSTRAINT tokens_digest_key UNIQUE (digest);
ALTER TABLE ONLY toolcrib.tokens
    ADD CONSTRAINT tokens_pkey PRIMARY KEY (number);
ALTER TABLE ONLY toolcrib.uses
    ADD CONSTRAINT uses_pkey PRIMARY KEY (record);
ALTER TABLE ONLY toolcrib.vectors
    ADD CONSTRAINT vectors_pkey PRIMARY KEY (number);
ALTER TABLE ONLY toolcrib.versions
    ADD CONSTRAINT versions_pkey PRIMARY KEY (record, version);
CREATE INDEX audit_by_time ON toolcrib.audit USING btree (at, project);
CREATE INDEX changes_by_session ON toolcrib.changes USING btree (session);
CREATE INDEX changes_by_time ON toolcrib.changes USING btree (project, at);
CREATE INDEX recall_entries_by_age ON toolcrib.recall_entries USING btree (shelf, created_at);
CREATE INDEX recall_entries_by_place ON toolcrib.recall_entries USING btree (place);
CREATE INDEX recall_signs_by_space ON toolcrib.recall_signs USING btree (space);
CREATE INDEX records_by_key ON toolcrib.records USING btree (key, kind);
CREATE INDEX records_by_kind ON toolcrib.records USING btree (kind, seq, project, author, status);
CREATE INDEX records_by_project ON toolcrib.records USING btree (project, kind, seq) INCLUDE (author, status);
CREATE INDEX records_by_revision ON toolcrib.records USING btree (revision);
CREATE INDEX records_listed ON toolcrib.records USING btree (project, kind, status, updated_at, seq, author) WHERE (version > 0);
CREATE INDEX session_state_by_age ON toolcrib.session_state USING btree (updated_at);
CREATE UNIQUE INDEX vectors_by_record ON toolcrib.vectors USING btree (record, model, passage, version);
CREATE INDEX versions_by_change ON toolcrib.versions USING btree (change);
CREATE TRIGGER recall_erase AFTER DELETE ON toolcrib.records REFERENCING OLD TABLE AS changed FOR EACH STATEMENT EXECUTE FUNCTION toolcrib.recall_erase();
CREATE TRIGGER recall_post AFTER INSERT ON toolcrib.recall_entries REFERENCING NEW TABLE AS changed FOR EACH STATEMENT EXECUTE FUNCTION toolcrib.recall_post();
CREATE TRIGGER recall_queue_new AFTER INSERT ON toolcrib.records REFERENCING NEW TABLE AS changed FOR EACH STATEMENT EXECUTE FUNCTION toolcrib.recall_queue_new();
CREATE TRIGGER recall_queue_revised AFTER UPDATE ON toolcrib.records FOR EACH ROW EXECUTE FUNCTION toolcrib.recall_queue_revised();
CREATE TRIGGER recall_sign AFTER INSERT ON toolcrib.vectors FOR EACH ROW EXECUTE FUNCTION toolcrib.recall_sign();
CREATE TRIGGER recall_unpost AFTER DELETE ON toolcrib.recall_entries REFERENCING OLD TABLE AS changed FOR EACH STATEMENT EXECUTE FUNCTION toolcrib.recall_unpost();
ALTER TABLE ONLY toolcrib.recall_signs
    ADD CONSTRAINT recall_signs_number_fkey FOREIGN KEY (number) REFERENCES toolcrib.vectors(number) ON DELETE CASCADE;
ALTER TABLE ONLY toolcrib.uses
    ADD CONSTRAINT uses_record_fkey FOREIGN KEY (record) REFERENCES toolcrib.records(seq) ON DELETE CASCADE;
ALTER TABLE ONLY toolcrib.vectors
    ADD CONSTRAINT vectors_record_fkey FOREIGN KEY (record) REFERENCES toolcrib.records(seq) ON DELETE CASCADE;
ALTER TABLE ONLY toolcrib.versions
    ADD CONSTRAINT versions_change_fkey FOREIGN KEY (change) REFERENCES toolcrib.changes(number);
ALTER TABLE ONLY toolcrib.versions
    ADD CONSTRAINT versions_record_fkey FOREIGN KEY (record) REFERENCES toolcrib.records(seq) ON DELETE CASCADE;
