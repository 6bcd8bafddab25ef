"""Chooses among what a search finds: the hits of the days that were asked for, and those worth showing unasked."""
