"""The advisory locks by which a store's writers keep out of each other's way.

A transaction takes them in this order, so that none can deadlock:

    a durable write   `WRITE_LOCK` shared, its project, then its author if it writes a global record
    indexing          `ENTRIES_LOCK` shared, then one owner

A write that deletes records, as a purge or a rollback does, then takes `ENTRIES_LOCK` exclusively through a trigger.
Whoever holds `WRITE_LOCK` exclusively needs no project's or author's lock. An older release takes both locks
exclusively, and so stays safe.
"""

_PREFIX = 0x63726962  # "crib"

WRITE_LOCK = _PREFIX << 16 | 1
ENTRIES_LOCK = _PREFIX << 16 | 2
GRAPH_LOCK = _PREFIX << 16 | 3

# The first of a lock's two keys. The second is a hash of a name.
PROJECT, AUTHOR, OWNER = _PREFIX, _PREFIX + 1, _PREFIX + 2
JOB = 0x6A6F6273  # held between transactions, and never waited for

# An open write shows that its revision will be above N by sharing the lock `_OPEN_WRITES + N`, which blocks nobody.
# Unlike a row, others see a lock before the commit, and it goes with a process that is killed.
_OPEN_WRITES = 0x6372 << 48
_REVISION = "COALESCE((SELECT value FROM counters WHERE name = 'revision'), 0)"
ANNOUNCE_WRITE = f"pg_advisory_xact_lock_shared({_OPEN_WRITES} + {_REVISION})"
# The counter is read as of the statement's start, before the locks. So a write that it counts is listed or over.
SETTLED_REVISION = (
    f"LEAST({_REVISION}, (SELECT MIN((classid::bigint << 32 | objid::bigint) - {_OPEN_WRITES}) FROM pg_locks "
    f"WHERE locktype = 'advisory' AND objsubid = 1 AND classid::bigint >> 16 = {_OPEN_WRITES >> 48} "
    "AND database = (SELECT oid FROM pg_database WHERE datname = current_database())))"
)
