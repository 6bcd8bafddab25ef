"""Puts candidates in order. It is the same whichever index found them."""
