"""How many records each stage of a search takes up."""

from typing import NamedTuple


class Breadth(NamedTuple):
    candidates: int  # by keywords, and as many again by vector
    compared: int  # with the query, word by word


USUAL, WIDE = Breadth(50, 50), Breadth(100, 150)
LARGE_PROJECT = 25_000  # among so many records, chance resemblances push answers out of the usual breadth


def breadth_for(records: int) -> Breadth:
    return WIDE if records >= LARGE_PROJECT else USUAL
