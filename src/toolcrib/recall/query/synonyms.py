"""Other ways to say a term: the shipped list, and the user's own in the home."""

import json
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path

from toolcrib.core.shipped import load_data
from toolcrib.recall.query import Notice
from toolcrib.recall.words import terms

Phrase = tuple[str, ...]
# By a phrase's first term: the phrase, and the phrases that may stand for it.
Table = Mapping[str, Sequence[tuple[Phrase, Sequence[Phrase]]]]

FILE = "synonyms.json"
_SHAPE = '{"synonyms": {"voucher": ["coupon", "gift card"]}}'


class OwnSynonyms:
    def __init__(self, home: Path) -> None:
        self._path = home / FILE
        self._read: tuple[object, Table, str] = None, {}, ""

    def table(self, notice: Notice) -> Table:
        """As the file is now."""
        try:
            found = self._path.stat()
        except OSError:
            return {}
        if (state := (found.st_mtime_ns, found.st_size, found.st_ino)) != self._read[0]:
            try:
                self._read = state, _table(json.loads(self._path.read_bytes())), ""
            except (OSError, ValueError, RecursionError) as problem:
                self._read = state, {}, f"{self._path} was ignored: {problem}. It should be JSON like {_SHAPE}."
        _, table, complaint = self._read
        if complaint:
            notice(complaint)
        return table


@cache
def shipped_table() -> Table:
    return _table(load_data(FILE))


def _table(document: object) -> Table:
    """A word and its synonyms all stand for each other."""
    groups = document.get("synonyms") if isinstance(document, dict) else None
    if not isinstance(groups, dict):
        raise ValueError('it has no "synonyms" object')
    table = defaultdict(list)
    for word, others in groups.items():
        others = [others] if isinstance(others, str) else others
        if not isinstance(others, list) or not all(isinstance(other, str) for other in others):
            raise ValueError(f"the synonyms of '{word[:60]}' are not a list of strings")
        phrases = list(dict.fromkeys(phrase for each in (word, *others) if (phrase := tuple(terms(each)))))
        for phrase in phrases:
            table[phrase[0]].append((phrase, phrases))
    return dict(table)
