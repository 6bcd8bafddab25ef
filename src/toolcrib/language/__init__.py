"""Reads plain English by rule: what a text claims, whether two disagree, and what rules and files it names."""
