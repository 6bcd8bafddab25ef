"""Finds the candidates for a search. Each back end has its own index, and both follow protocol.py."""
