"""The kinds of record."""
