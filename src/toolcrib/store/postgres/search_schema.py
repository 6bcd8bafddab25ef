"""The tables in which a PostgreSQL store finds candidates for a search. All of it is derived from other tables.

A *partition* is the live records of one kind in one project, or among one author's global ones. A *vector space* is a
partition's vectors from one model. Both are named by a hash, and 0 is the partition of the forgotten.

Triggers queue every written record in `recall_pending`. Terms are made in Python, so recall/index/postgres/ turns
the queue into `recall_entries`. Triggers keep the rest in step with those, which is why a purge leaves nothing.

Some stored names differ from the code's: `shelf` is a partition, `place` a position, `traits` the text features
followed by the fingerprint, and `holders` a document frequency.
"""

import hashlib

from toolcrib.store.postgres.locks import ENTRIES_LOCK


def hashed(*names: str) -> int:
    """What `recall_hash` gives for these names on separate lines."""
    spelled = "\n".join(names).replace("\0", "␀").encode("utf-8", "replace")
    return int.from_bytes(hashlib.sha256(spelled).digest()[:8], signed=True)


def owner(project: str, author: str) -> int:
    return hashed(project, "" if project else author)


def partition(project: str, author: str, kind: str) -> int:
    return owner(project, author) ^ hashed(kind)


def vector_space(partition: int, model: str) -> int:
    return partition ^ hashed(model)


def sign_bits(dimensions: int) -> int:
    """How many bits `recall_signs_of` gives."""
    return -(-dimensions // 8) * 8


def _trigger(name: str, when: str, body: str) -> tuple[str, str]:
    return (
        f"CREATE FUNCTION {name}() RETURNS trigger LANGUAGE plpgsql SET search_path FROM CURRENT "
        f"AS $$ BEGIN {body}; RETURN NULL; END $$",
        f"CREATE TRIGGER {name} {when} EXECUTE FUNCTION {name}()",
    )


def _counted(sign: str) -> str:
    """Adds the entries in `changed` to the counts, or takes them off."""
    return f"""
        INSERT INTO recall_shelves SELECT shelf, {sign}COUNT(*), {sign}SUM(length) FROM changed GROUP BY 1
        ON CONFLICT (shelf) DO UPDATE
        SET records = recall_shelves.records + excluded.records, length = recall_shelves.length + excluded.length;
        INSERT INTO recall_words SELECT shelf, spelled, word, {sign}COUNT(*) FROM (
            SELECT shelf, false AS spelled, jsonb_object_keys(postings) AS word FROM changed
            UNION ALL SELECT shelf, true, unnest(spellings) FROM changed) words GROUP BY 1, 2, 3
        ON CONFLICT (shelf, spelled, word) DO UPDATE SET holders = recall_words.holders + excluded.holders"""


_POSTINGS = (
    "SELECT shelf, key AS term, recall_impact(value::int, length) AS impact, record, value::int AS posting, length "
    "FROM changed, jsonb_each(postings)"
)
_WORDY_COLUMNS = {
    "records": ("text", "fields"),
    "versions": ("text", "fields", "key"),
    "vectors": ("vector", "words"),
    "session_state": ("value",),
    "command_times": ("command",),
    "recall_entries": ("tags", "postings", "spellings"),
    "recall_postings": ("term",),
    "recall_words": ("word",),
}

# Named steps, only ever appended, like those in migrations.py.
STEPS: dict[str, tuple[str, ...]] = {
    "0001_catalogue": (
        "CREATE INDEX records_by_project ON records (project, kind, seq) INCLUDE (author, status)",
        "CREATE TABLE recall_format (number INTEGER NOT NULL)",
        "INSERT INTO recall_format VALUES (0)",
        """CREATE TABLE recall_pending (
            owner BIGINT, record BIGINT, revision BIGINT, PRIMARY KEY (owner, record, revision))""",
        """CREATE TABLE recall_entries (
            record BIGINT PRIMARY KEY, shelf BIGINT NOT NULL, place BIGINT NOT NULL, created_at TEXT NOT NULL,
            digest BIGINT NOT NULL, length INTEGER NOT NULL, traits BYTEA NOT NULL, tags TEXT[] NOT NULL,
            postings JSONB NOT NULL, spellings TEXT[] NOT NULL)""",
        "CREATE INDEX recall_entries_by_place ON recall_entries (place)",
        "CREATE INDEX recall_entries_by_age ON recall_entries (shelf, created_at)",
        "CREATE TABLE recall_shelves (shelf BIGINT PRIMARY KEY, records BIGINT NOT NULL, length BIGINT NOT NULL)",
        """CREATE TABLE recall_words (
            shelf BIGINT, spelled BOOLEAN, word TEXT, holders BIGINT NOT NULL, PRIMARY KEY (shelf, spelled, word))
            WITH (fillfactor = 80)""",
        """CREATE TABLE recall_postings (
            shelf BIGINT, record BIGINT, impact INTEGER, posting INTEGER NOT NULL, length INTEGER NOT NULL, term TEXT,
            PRIMARY KEY (shelf, term, impact, record) INCLUDE (posting, length))
            WITH (autovacuum_vacuum_insert_scale_factor = 0.02)""",
        """CREATE TABLE recall_signs (
            number BIGINT PRIMARY KEY REFERENCES vectors (number) ON DELETE CASCADE, record BIGINT NOT NULL,
            space BIGINT NOT NULL, signs BIT VARYING NOT NULL)""",
        "CREATE INDEX recall_signs_by_space ON recall_signs (space)",
        # The planner's statistics quote sample values, and would go on quoting a purged one.
        *(
            f"ALTER TABLE {table} ALTER {column} SET STATISTICS 0"
            for table, columns in _WORDY_COLUMNS.items()
            for column in columns
        ),
        """CREATE FUNCTION recall_hash(name text) RETURNS bigint LANGUAGE sql STABLE
            RETURN ('x' || encode(substr(sha256(convert_to(name, 'UTF8')), 1, 8), 'hex'))::bit(64)::bigint""",
        """CREATE FUNCTION recall_owner(project text, author text) RETURNS bigint LANGUAGE sql STABLE
            RETURN recall_hash(project || chr(10) || CASE project WHEN '' THEN author ELSE '' END)""",
        """CREATE FUNCTION recall_shelf(project text, author text, kind text, status text) RETURNS bigint
            LANGUAGE sql STABLE
            RETURN CASE status WHEN 'forgotten' THEN 0 ELSE recall_owner(project, author) # recall_hash(kind) END""",
        # Orders a term's postings, so that a very common term can be cut short: flags first, then density.
        """CREATE FUNCTION recall_impact(posting integer, length integer) RETURNS integer LANGUAGE sql IMMUTABLE
            RETURN 100 * (posting & 3) + 2500 * (posting >> 2) / (10 * (posting >> 2) + 4 + length / 3)""",
        # A bit for each positive byte. Folding the vector's eighths onto each other is far quicker than a loop over
        # its bytes. It reorders the bits, which no distance notices as long as the query's are reordered alike.
        """CREATE FUNCTION recall_signs_of(vector bytea) RETURNS varbit LANGUAGE plpgsql IMMUTABLE AS $$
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
            END $$""",
        *_trigger(
            "recall_queue_new",
            "AFTER INSERT ON records REFERENCING NEW TABLE AS changed FOR EACH STATEMENT",
            "INSERT INTO recall_pending SELECT recall_owner(project, author), seq, revision FROM changed",
        ),
        *_trigger(
            "recall_queue_revised",
            "AFTER UPDATE ON records FOR EACH ROW",
            """INSERT INTO recall_pending
            VALUES (recall_owner(old.project, old.author), new.seq, new.revision),
                (recall_owner(new.project, new.author), new.seq, new.revision) ON CONFLICT DO NOTHING;
            UPDATE recall_signs s
            SET space = recall_shelf(new.project, new.author, new.kind, new.status) # recall_hash(v.model)
            FROM vectors v WHERE v.record = new.seq AND s.number = v.number
            AND s.space != recall_shelf(new.project, new.author, new.kind, new.status) # recall_hash(v.model)""",
        ),
        *_trigger(
            "recall_erase",
            "AFTER DELETE ON records REFERENCING OLD TABLE AS changed FOR EACH STATEMENT",
            f"""PERFORM pg_advisory_xact_lock({ENTRIES_LOCK});
            DELETE FROM recall_entries WHERE record = ANY (ARRAY(SELECT seq FROM changed))""",
        ),
        *_trigger(
            "recall_post",
            "AFTER INSERT ON recall_entries REFERENCING NEW TABLE AS changed FOR EACH STATEMENT",
            f"""INSERT INTO recall_postings (shelf, term, impact, record, posting, length) {_POSTINGS};
            {_counted("+")}""",
        ),
        *_trigger(
            "recall_unpost",
            "AFTER DELETE ON recall_entries REFERENCING OLD TABLE AS changed FOR EACH STATEMENT",
            f"""DELETE FROM recall_postings WHERE ctid = ANY (ARRAY(
                SELECT (SELECT ctid FROM recall_postings p WHERE (p.shelf, p.term, p.impact, p.record)
                    = (gone.shelf, gone.term, gone.impact, gone.record)) FROM ({_POSTINGS}) gone));
            {_counted("-")};
            DELETE FROM recall_words WHERE ctid = ANY (ARRAY(
                SELECT (SELECT ctid FROM recall_words w WHERE holders = 0
                    AND (w.shelf, w.spelled, w.word) = (gone.shelf, gone.spelled, gone.word))
                FROM (SELECT shelf, false AS spelled, jsonb_object_keys(postings) AS word FROM changed
                    UNION SELECT shelf, true, unnest(spellings) FROM changed) gone))""",
        ),
        # FOR SHARE waits for a write that is moving the record to another partition.
        *_trigger(
            "recall_sign",
            "AFTER INSERT ON vectors FOR EACH ROW",
            """INSERT INTO recall_signs
            SELECT new.number, seq, recall_shelf(project, author, kind, status) # recall_hash(new.model),
                recall_signs_of(new.vector) FROM records WHERE seq = new.record FOR SHARE OF records""",
        ),
    ),
    # All projects' forgotten records are in partition 0, so they would wait for each other to count it.
    "forgotten_uncounted": (
        "DELETE FROM recall_shelves WHERE shelf = 0",
        *_trigger("recall_skip_forgotten", "BEFORE INSERT ON recall_shelves FOR EACH ROW WHEN (new.shelf = 0)", "NULL"),
    ),
    # An older release that is still running would store entries in its own format, which this one can't read.
    "entries_of_one_format": _trigger(
        "recall_refuse_older",
        "BEFORE INSERT ON recall_entries FOR EACH STATEMENT",
        """IF COALESCE(NULLIF(current_setting('toolcrib.terms_format', true), '')::int, 0)
            < (SELECT number FROM recall_format)
        THEN RAISE 'a newer toolcrib has upgraded it, so upgrade and restart this one'; END IF""",
    ),
}
