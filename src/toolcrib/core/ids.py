"""Random identifiers. Importing `uuid` for them would add a fiftieth to every start."""

import os


def new_uuid() -> str:
    """A version 4 UUID."""
    digits = os.urandom(16).hex()
    variant = "89ab"[int(digits[16], 16) % 4]
    return f"{digits[:8]}-{digits[8:12]}-4{digits[13:16]}-{variant}{digits[17:20]}-{digits[20:]}"
