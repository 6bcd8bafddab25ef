"""Reads and extends the Unreleased section of the project's CHANGELOG.md."""
