"""The index of a SQLite store, which each process holds in memory."""
