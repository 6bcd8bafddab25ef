"""Reads a failed command's output, and keeps the registry of failures. Cheap to import: hooks use it."""
