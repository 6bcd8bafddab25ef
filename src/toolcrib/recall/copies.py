"""Recognises near-copies: texts that share most of their wording, whatever numbers they hold.

A *crowd* is more near-copies of one text than a reader would want to see. A few are left alone, since two notes that
differ in one detail are often a change or a disagreement.
"""

import re
from itertools import pairwise
from zlib import crc32

import numpy as np

from toolcrib.recall.arrays import Array
from toolcrib.recall.words import words

FINGERPRINT_WORDS = 4  # of 64 bits
FINGERPRINT_BYTES = 8 * FINGERPRINT_WORDS
LEAST_CROWD = 4

_SAMPLED_PAIRS = 48  # few enough that two unrelated texts share few bits
_LEAST_OVERLAP = 0.6  # Dice's coefficient
# Not `\w`, which in a script without spaces would take in the whole sentence around a number.
_WITH_DIGIT = re.compile(r"(?<![a-z_])[a-z_]*+\d[a-z_\d]*")


def fingerprint(text: str) -> bytes:
    """A bit for each pair of adjacent words. Of a long text, those with the least hashes stand for all (MinHash)."""
    found = " ".join(words(_WITH_DIGIT.sub("0", text.lower()))).encode().split()
    hashes, bits = set(map(crc32, map(b" ".join, pairwise([b"", *found, b""])))), 0
    for hashed in sorted(hashes)[:_SAMPLED_PAIRS]:
        bits |= 1 << hashed % (8 * FINGERPRINT_BYTES)
    return (bits if found else 0).to_bytes(FINGERPRINT_BYTES)


def as_rows(fingerprints: bytes) -> Array:
    return np.frombuffer(fingerprints, np.uint64).reshape(-1, FINGERPRINT_WORDS)


def are_near(these: Array, those: Array) -> Array:
    """For each of these fingerprints (rows) and each of those, whether their texts are near-copies."""
    shared = np.zeros((len(these), len(those)), np.uint8)
    for word in range(FINGERPRINT_WORDS):
        shared += np.bitwise_count(these[:, word, None] & np.ascontiguousarray(those[:, word]))
    near: Array = shared >= _needed(these)[:, None] + _needed(those)
    return near


def in_crowds(fingerprints: Array) -> Array:
    """A mask of those that have enough near-copies among the others to make a crowd."""
    mask: Array = are_near(fingerprints, fingerprints).sum(axis=1) >= LEAST_CROWD
    return mask


def originals(fingerprints: Array, most: int) -> Array:
    """Groups them, each with the first that it is a near-copy of. Gives its position, or -1 past `most` groups."""
    by_word, needed = np.ascontiguousarray(fingerprints.T), _needed(fingerprints)
    found, left = np.full(len(fingerprints), -1), np.arange(len(fingerprints))
    for _ in range(most):
        if not len(left):
            break
        found[left] = left[0]  # those that turn out to differ are given another later
        shared = np.add.reduce(np.bitwise_count(by_word[:, 1:] & by_word[:, :1]), dtype=np.uint8)
        others = (shared < needed[1:] + needed[0]).nonzero()[0] + 1
        left, by_word, needed = left.take(others), by_word.take(others, axis=1), needed.take(others)
    found[left] = -1
    return found


def _needed(fingerprints: Array) -> Array:
    """Each one's half of the bits that a pair must share. A text without words is near none."""
    sizes: Array = np.bitwise_count(fingerprints) @ np.full(FINGERPRINT_WORDS, _LEAST_OVERLAP / 2, np.float32)
    return np.maximum(sizes, 0.1)
