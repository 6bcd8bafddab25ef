"""Gives freed memory back to the system."""

import ctypes
import sys


def trim() -> None:
    """glibc keeps what loading a model or embedding a long text needed, which is some 40 MB."""
    if sys.platform == "linux" and (malloc_trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        malloc_trim(0)
