"""The terms that a text is about: runs of content words that it uses as nouns."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import pairwise

from toolcrib.modules.lit.document import Document
from toolcrib.modules.lit.words import WORD, is_verb, may_be_verb, plain, singular, word_list

Key = tuple[str, ...]
_LONGEST_TERM = 4


@dataclass(frozen=True)
class Mention:
    key: Key
    start: int
    end: int


@dataclass
class Term:
    key: Key
    spellings: Counter[str] = field(default_factory=Counter)
    sentences: list[int] = field(default_factory=list)
    weight: float = 0.0

    @property
    def name(self) -> str:
        """The commonest spelling, without its first capital if the text ever writes it so."""
        commonest = self.spellings.most_common(1)[0][0]
        lowered = commonest[0].lower() + commonest[1:]
        return lowered if lowered in self.spellings else commonest


def key_of(phrase: str) -> Key:
    return tuple(singular(plain(word)) for word in WORD.findall(phrase))


def _end_of(word: re.Match[str]) -> int:
    """Where a word ends, less its possessive ending."""
    return word.end() - 2 * word[0].endswith(("'s", "’s"))


@lru_cache(maxsize=50_000)
def _is_content(word: str) -> bool:
    if word in word_list("function") or word in word_list("adjectives") or is_verb(word):
        return False
    is_adverb = word.endswith("ly") and not word.endswith(("ply", "mily", "bly", "poly", "maly", "fly", "taly"))
    return 1 < len(word) <= 40 and word[0].isalpha() and not is_adverb


def _acts_as_verb(word: str, before: str, after: str, in_run: bool) -> bool:
    if before in word_list("determiners") or after in word_list("auxiliaries"):
        return False
    if word.endswith("ed") and not word.endswith("eed") and len(word) > 4:
        return in_run or before not in word_list("prepositions")
    if after in ("a", "an", "the", "its", "their", "them", "it", "his", "her", "your"):
        return before not in word_list("prepositions") or word.endswith("ing")
    if before in ("i", "you", "we", "they", "he", "she", "it", "can", "may", "must", "will", "not", "should"):
        return True
    if not may_be_verb(word) or after == "of":
        return False
    if in_run:
        return bool(after) and word.endswith("s") != (singular(before) != before)
    return before not in word_list("prepositions") and (bool(before) or not _is_content(after) or word.endswith("ing"))


def noun_runs(text: str) -> Iterator[tuple[Mention, bool]]:
    """Each run of content words, and whether its neighbours show that it is a noun phrase."""
    found = [word for word in WORD.finditer(text) if text[word.start() - 1 : word.start()] != "/"]
    if not found:
        return
    words = [plain(word[0]) for word in found]
    joined = [text[a.end() : b.start()] == " " for a, b in pairwise(found)]
    befores = ["", *(word if touch else "" for word, touch in zip(words, joined, strict=False))]
    afters = [*(word if touch else "" for word, touch in zip(words[1:], joined, strict=True)), ""]
    first = None
    for index in range(len(words) + 1):
        inside = index < len(words) and _is_content(words[index])
        if inside and not (index and found[index][0].istitle()):
            in_run = first is not None and bool(befores[index])
            inside = not _acts_as_verb(words[index], befores[index], afters[index], in_run)
        # A possessive ends its run: "Newton's" and "law" are separate terms.
        broken = inside and (not befores[index] or found[index - 1][0].endswith(("'s", "’s")))
        if first is not None and (not inside or broken):
            if index - first <= _LONGEST_TERM:
                before, after = befores[first], afters[index - 1]
                is_noun = (
                    before in word_list("determiners")
                    or before in word_list("prepositions")
                    or after in word_list("auxiliaries")
                    or after in ("of", "that", "which")
                    or any(is_verb(word) or may_be_verb(word) for word in (before, after))
                    or singular(words[index - 1]) != words[index - 1]
                    or (first > 0 and found[first][0][0].isupper())
                )
                end = _end_of(found[index - 1])
                yield Mention(tuple(map(singular, words[first:index])), found[first].start(), end), is_noun
            first = None
        if inside and first is None:
            first = index


def find_terms(document: Document, defined: dict[Key, float]) -> list[Term]:
    """Terms by weight: their uses, raised for phrases, subjects, headings and bold type, and by `defined`."""
    nouns = {key for key in defined if len(key) <= _LONGEST_TERM + 2}
    runs: Counter[Key] = Counter()
    subjects: set[Key] = set()
    for sentence in document.sentences:
        for mention, is_noun in noun_runs(sentence.text):
            runs[mention.key] += 1
            if is_noun and not (len(mention.key) == 1 and mention.key[0] in word_list("vague")):
                nouns.add(mention.key)
                if mention.start <= len("The "):
                    subjects.add(mention.key)
    marked = {key_of(phrase) for phrase in (*document.emphasised, *(h.title for h in document.headings))}
    nouns |= marked & runs.keys()
    # A phrase met once is usually a chance pairing, and would hide a recurring term inside it.
    nouns -= {
        key
        for key in nouns - marked - defined.keys()
        if len(key) > 1
        and runs[key] == 1
        and key not in subjects
        and any(runs[part] > 1 for part in (key[1:], key[:-1]))
    }
    nouns -= {(word, *key) for key in defined for word in ("name", "term", "word")} - defined.keys()  # "the word rent"
    terms: dict[Key, Term] = {}
    finder = Finder(nouns)
    for index, sentence in enumerate(document.sentences):
        for mention in finder.mentions(sentence.text):
            term = terms.setdefault(mention.key, Term(mention.key))
            term.spellings[sentence.text[mention.start : mention.end]] += 1
            if term.sentences[-1:] != [index]:
                term.sentences.append(index)
    for key, term in terms.items():
        uses = runs[key] + (len(term.sentences) - runs[key]) / 4
        term.weight = math.log2(1 + uses) * (1.3 if len(key) > 1 and uses > 1 else 1)
        term.weight += defined.get(key, 0) + 0.7 * (key in marked) + 0.7 * (key in subjects)
    return sorted(terms.values(), key=lambda term: -term.weight)


class Finder:
    """Finds known terms in a sentence, the longest first."""

    def __init__(self, keys: set[Key]) -> None:
        self._keys = keys
        self._lengths: defaultdict[str, set[int]] = defaultdict(set)
        for key in filter(None, keys):
            self._lengths[key[0]].add(len(key))

    def mentions(self, text: str) -> Iterator[Mention]:
        found = list(WORD.finditer(text))
        words = tuple(singular(plain(word[0])) for word in found)
        free_from = 0
        for index, word in enumerate(words):
            if index < free_from or word not in self._lengths:
                continue
            for length in sorted(self._lengths[word], reverse=True):
                key = words[index : index + length]
                if len(key) == length and key in self._keys:
                    start, end = found[index].start(), _end_of(found[index + length - 1])
                    if text.count(" ", start, end) == length - 1 and not {*",;:()"} & {*text[start:end]}:
                        free_from = index + length
                        yield Mention(key, start, end)
                        break
