"""Distinct sentences from folders of transcripts, documentation and Python source, to bury a collection in."""

import json
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

_SHORTEST, _LONGEST = 40, 200  # characters; short ones are quick to embed
_MOST_PER_FILE = 400
_DOCSTRING = re.compile(r'"""(.+?)"""', re.DOTALL)
_BLOCK_END = re.compile(r"\n\s*\n|\n\s*(?:[-*#]+|\d+\.) ")
_SENTENCE_END = re.compile(r"(?<=[.!?]) (?=[A-Z])")
_PLAIN_WORD = re.compile(r"[A-Za-z][a-z']*[,.:;!?]?")


def sentences(folders: Sequence[Path], count: int) -> list[str]:
    """The first so many, in the order of the folders, of their files' names and of the text."""
    found: dict[str, str] = {}
    for path in (path for folder in folders for path in sorted(folder.rglob("*.*")) if path.is_file()):
        full = min(len(found) + _MOST_PER_FILE, count)
        for sentence in (sentence for text in _texts(path) for sentence in _prose(text)):
            found.setdefault(" ".join(re.findall(r"\w+", sentence.lower())), sentence)
            if len(found) == full:
                break
        if len(found) == count:
            return list(found.values())
    raise SystemExit(f"These folders hold only {len(found):,} distinct sentences, and {count:,} are needed.")


def _texts(path: Path) -> list[str]:
    if path.suffix not in (".jsonl", ".py", ".md", ".rst", ".pod"):
        return []
    text = path.read_text(encoding="utf-8", errors="replace")
    if path.suffix == ".jsonl":
        return [json.loads(quoted) for quoted in re.findall(r'"(?:text|thinking)": ?("(?:[^"\\\n]|\\.)*")', text)]
    return _DOCSTRING.findall(text) if path.suffix == ".py" else [text]


def _prose(text: str) -> Iterator[str]:
    for block in _BLOCK_END.split(text):
        for sentence in _SENTENCE_END.split(" ".join(block.split())):
            if _SHORTEST <= len(sentence) <= _LONGEST and sentence.isprintable():
                words = sentence.split()
                if sum(bool(_PLAIN_WORD.fullmatch(word)) for word in words) >= 0.75 * len(words):
                    yield sentence
