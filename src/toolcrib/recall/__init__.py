"""Search over the store's records, of whatever kind. docs/recall.md explains how its parts fit together."""
