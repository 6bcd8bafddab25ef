"""Errors, limits, the caller, settings, tool declarations, the inventory and the gate. Imports no other package."""
