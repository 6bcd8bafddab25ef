"""The store's format: named steps, only ever appended, each applied once."""

from collections.abc import Mapping

from toolcrib.core.errors import ToolError
from toolcrib.store import commands, links
from toolcrib.store.clock import now
from toolcrib.store.database import Connection, Reader

MIGRATIONS_TABLE = "CREATE TABLE IF NOT EXISTS migrations (name TEXT PRIMARY KEY, applied_at TEXT NOT NULL)"
# {serial} and {bytes} stand for the back end's own column types.
MIGRATIONS: dict[str, tuple[str, ...]] = {
    "0001_records": (
        "CREATE TABLE counters (name TEXT PRIMARY KEY, value BIGINT NOT NULL)",
        """CREATE TABLE changes (
            number BIGINT PRIMARY KEY, uuid TEXT NOT NULL UNIQUE, tool TEXT NOT NULL, project TEXT NOT NULL,
            author TEXT NOT NULL, session TEXT NOT NULL, at TEXT NOT NULL, undone_by BIGINT)""",
        "CREATE INDEX changes_by_session ON changes (session)",
        """CREATE TABLE records (
            seq {serial}, uuid TEXT NOT NULL UNIQUE, id TEXT NOT NULL UNIQUE, kind TEXT NOT NULL,
            project TEXT NOT NULL, author TEXT NOT NULL, session TEXT NOT NULL, status TEXT NOT NULL,
            key TEXT NOT NULL, version INTEGER NOT NULL, revision BIGINT NOT NULL,
            created_at TEXT NOT NULL, updated_at TEXT NOT NULL, fields TEXT NOT NULL, text TEXT NOT NULL)""",
        "CREATE INDEX records_by_key ON records (key, kind)",
        "CREATE INDEX records_by_kind ON records (kind, seq, project, author, status)",
        "CREATE INDEX records_by_revision ON records (revision)",
        """CREATE TABLE versions (
            record BIGINT NOT NULL REFERENCES records (seq) ON DELETE CASCADE, version INTEGER NOT NULL,
            change BIGINT NOT NULL REFERENCES changes (number), status TEXT NOT NULL, key TEXT NOT NULL,
            fields TEXT NOT NULL, text TEXT NOT NULL, PRIMARY KEY (record, version))""",
        "CREATE INDEX versions_by_change ON versions (change)",
        "CREATE TABLE aliases (alias TEXT PRIMARY KEY, project TEXT NOT NULL)",
        """CREATE TABLE checkouts (
            machine TEXT NOT NULL, path TEXT NOT NULL, stamp TEXT NOT NULL, project TEXT NOT NULL,
            PRIMARY KEY (machine, path))""",
    ),
    "0002_oversight": (
        """CREATE TABLE audit (
            number {serial}, at TEXT NOT NULL, tool TEXT NOT NULL, verdict TEXT NOT NULL, error TEXT,
            duration_ms DOUBLE PRECISION NOT NULL, arguments_hash TEXT NOT NULL, violations INTEGER NOT NULL,
            change_id TEXT, mode TEXT NOT NULL, via TEXT NOT NULL, project TEXT NOT NULL, author TEXT NOT NULL,
            session TEXT NOT NULL)""",
        """CREATE TABLE proposals (
            number BIGINT PRIMARY KEY, digest TEXT NOT NULL UNIQUE, status TEXT NOT NULL, tool TEXT NOT NULL,
            arguments TEXT NOT NULL, reason TEXT NOT NULL, project TEXT NOT NULL, author TEXT NOT NULL,
            session TEXT NOT NULL, worktree TEXT NOT NULL, created_at TEXT NOT NULL)""",
        """CREATE TABLE signals (
            number BIGINT PRIMARY KEY, target TEXT NOT NULL, strategy TEXT NOT NULL, correction TEXT NOT NULL,
            session TEXT NOT NULL, author TEXT NOT NULL, created_at TEXT NOT NULL, UNIQUE (session, target))""",
        """CREATE TABLE session_state (
            session TEXT NOT NULL, project TEXT NOT NULL, name TEXT NOT NULL, value TEXT NOT NULL,
            updated_at TEXT NOT NULL, PRIMARY KEY (session, project, name))""",
        "CREATE INDEX session_state_by_age ON session_state (updated_at)",
        """CREATE TABLE command_times (
            project TEXT NOT NULL, command TEXT NOT NULL, runs INTEGER NOT NULL, total_ms DOUBLE PRECISION NOT NULL,
            last_at TEXT NOT NULL, PRIMARY KEY (project, command))""",
    ),
    "0003_recall": (
        """CREATE TABLE vectors (
            number {serial}, record BIGINT NOT NULL REFERENCES records (seq) ON DELETE CASCADE,
            version INTEGER NOT NULL, model TEXT NOT NULL, passage INTEGER NOT NULL, digest BIGINT NOT NULL,
            vector {bytes} NOT NULL, words {bytes} NOT NULL)""",
        "CREATE UNIQUE INDEX vectors_by_record ON vectors (record, model, passage, version)",
        """CREATE TABLE uses (
            record BIGINT PRIMARY KEY REFERENCES records (seq) ON DELETE CASCADE, times BIGINT NOT NULL,
            last_used TEXT NOT NULL)""",
    ),
    "0004_tokens": (
        """CREATE TABLE tokens (
            number BIGINT PRIMARY KEY, digest TEXT NOT NULL UNIQUE, name TEXT NOT NULL, projects TEXT NOT NULL,
            mode TEXT NOT NULL, calls_per_minute INTEGER NOT NULL, created_at TEXT NOT NULL, revoked_at TEXT)""",
    ),
    "0005_dashboard": (
        # The condition always holds. Only a query that repeats it can use the index, so the planner is never
        # drawn to it for those that walk a kind in the order of creation.
        "CREATE INDEX records_listed ON records (project, kind, status, updated_at, seq, author) WHERE version > 0",
        "CREATE INDEX changes_by_time ON changes (project, at)",
        "CREATE INDEX audit_by_time ON audit (at, project)",
    ),
    "0006_links": (
        """CREATE TABLE links (
            record BIGINT NOT NULL REFERENCES records (seq) ON DELETE CASCADE, relation TEXT NOT NULL,
            target TEXT NOT NULL, PRIMARY KEY (record, relation, target))""",
        "CREATE INDEX links_by_target ON links (relation, target, record)",
    ),
    "0007_marks": (
        """CREATE TABLE marks (
            project TEXT NOT NULL, author TEXT NOT NULL, name TEXT NOT NULL, value TEXT NOT NULL,
            PRIMARY KEY (project, author, name))""",
    ),
    "0008_passage_digests": ("ALTER TABLE vectors ADD COLUMN passage_digest BIGINT NOT NULL DEFAULT 0",),
    "0009_approvals": (
        "ALTER TABLE proposals ADD COLUMN basis TEXT NOT NULL DEFAULT ''",
        "ALTER TABLE proposals ADD COLUMN needs TEXT NOT NULL DEFAULT ''",
        "ALTER TABLE proposals ADD COLUMN attempts INTEGER NOT NULL DEFAULT 0",
        "ALTER TABLE proposals ADD COLUMN change BIGINT",
        "CREATE INDEX proposals_by_change ON proposals (change)",
        "ALTER TABLE audit ADD COLUMN proposal_id TEXT",
        "ALTER TABLE audit ADD COLUMN decided_by TEXT",
    ),
    "0010_showings": (
        """CREATE TABLE showings (
            number {serial}, project TEXT NOT NULL, author TEXT NOT NULL, at TEXT NOT NULL, session_id TEXT NOT NULL,
            subagent TEXT NOT NULL, occasion TEXT NOT NULL, chars INTEGER NOT NULL, compactions INTEGER NOT NULL,
            reasons TEXT NOT NULL, excerpts TEXT NOT NULL)""",
        "CREATE INDEX showings_by_session ON showings (project, author, session_id, number)",
        "CREATE INDEX showings_by_age ON showings (at)",
    ),
    "0011_command_labels": (),
    "0012_identities": (
        "ALTER TABLE checkouts ADD COLUMN origin TEXT NOT NULL DEFAULT ''",
        "ALTER TABLE checkouts ADD COLUMN first_commit TEXT NOT NULL DEFAULT ''",
        """CREATE TABLE former_checkouts (
            machine TEXT NOT NULL, path TEXT NOT NULL, stamp TEXT NOT NULL, origin TEXT NOT NULL,
            first_commit TEXT NOT NULL, project TEXT NOT NULL, PRIMARY KEY (machine, path, project))""",
        """CREATE TABLE people (
            login TEXT NOT NULL, sign TEXT NOT NULL, author TEXT NOT NULL, PRIMARY KEY (login, sign))""",
    ),
    "0013_jobs": (
        """CREATE TABLE jobs (
            id BIGINT PRIMARY KEY, project TEXT NOT NULL, change BIGINT NOT NULL, tool TEXT NOT NULL,
            revision BIGINT NOT NULL, steps INTEGER NOT NULL)""",
        """CREATE TABLE job_writes (
            record BIGINT NOT NULL, job BIGINT NOT NULL, version INTEGER NOT NULL, earlier_version INTEGER NOT NULL,
            earlier_at TEXT NOT NULL, PRIMARY KEY (record, job))""",
    ),
}
# What a step does after its statements, where SQL can't say it.
_REWRITES = {"0011_command_labels": commands.drop_arguments}


def pending_migrations(
    reader: Reader, label: str, steps: Mapping[str, object] = MIGRATIONS, table: str = "migrations"
) -> list[str]:
    """The steps that an existing store lacks. One from a newer release is refused."""
    applied = {name for (name,) in reader.rows(f"SELECT name FROM {table}")}
    if unknown := sorted(applied - steps.keys()):
        raise ToolError(
            "unsupported",
            f"The store {label} was written by a newer toolcrib (format step '{unknown[-1]}'). "
            "Upgrade toolcrib; the store is untouched.",
        )
    return [name for name in steps if name not in applied]


def migrate(connection: Connection, label: str, column_types: Mapping[str, str]) -> None:
    connection.run(MIGRATIONS_TABLE)
    for name in pending_migrations(connection, label):
        for statement in MIGRATIONS[name]:
            connection.run(statement.format_map(column_types))
        if rewrite := _REWRITES.get(name):
            rewrite(connection)
        connection.run("INSERT INTO migrations (name, applied_at) VALUES (?, ?)", (name, now()))
    links.fill(connection)
