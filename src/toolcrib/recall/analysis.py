"""What ranking needs to know of a text, whatever the query."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from toolcrib.recall.literals import held_literals
from toolcrib.recall.passages import sections
from toolcrib.recall.words import terms

TERMS_FORMAT = 4  # raise it when terms, features or fingerprints change, and every stored index is made again

# A posting is a term's count in one record, shifted left, with these two flags.
IN_HEADING = 1
IN_LABEL = 2
COUNT_SHIFT = 2
_LARGEST_COUNT = 2**14 - 1

_HEADING_CHARS = 200
_SAMPLED_CHARS = 600
_LABEL = re.compile(r"[\W_]{0,4}((?:[\w.()/-]+ ){0,2}[\w.()/-]+)[*\]]{0,2}:\s")
_SENTENCE = re.compile(r"[^.!?。？\n]+[.!?。？]*")
_CODE_WITH_QUESTION_MARK = re.compile(r"`[^`\n]*`|\?(?=[.:=])|(?<=\s)\?\?|\$\?")
_NAME = re.compile(r"(?<=[a-z] )[\"A-Z]\w")
_TIME = re.compile(
    r"\b(?:yesterday|today|tonight|tomorrow|ago|recently|since|daily|nightly|weekly|monthly"
    r"|(?:last|next|this|past|every) (?:night|week|weekend|month|quarter|year|summer|winter|spring|fall|autumn)"
    r"|(?:mon|tues|wednes|thurs|fri|satur|sun)days?|days|weeks|months|years|(?:19|20)\d\d|\d\d?:\d\d|\d\d? ?[ap]m"
    r"|january|february|march|april|june|july|august|september|october|november|december)\b"
)


class TextFeatures(NamedTuple):
    length: float  # in terms
    question: float  # the share of it that asks
    names: float  # how many names and quotations it holds
    dated: float  # 1 when it mentions a time
    headed: float  # 1 when a heading line leads it
    label_terms: float  # how many terms stand before its opening colon, as in "deploys: never on Fridays"
    sections: float = 1


class AnalysedText(NamedTuple):
    postings: dict[str, int]
    text_features: TextFeatures


def analyse(text: str, tags: Sequence[str] = ()) -> AnalysedText:
    """A record's terms and features. Its tags count as words.

    One of several sections is given the best that any of them could score, so that its length doesn't bury it.
    """
    if len(own := sections(text)) == 1:
        return _analyse(text, tags)
    analysed = [analyse_section(section, tuple(tags)) for section in own]
    postings: dict[str, int] = {}
    for each in analysed:
        postings |= {term: posting for term, posting in each.postings.items() if posting > postings.get(term, 0)}
    length = sum(each.text_features.length for each in analysed) // len(own)
    return AnalysedText(postings, analysed[0].text_features._replace(length=length, sections=len(own)))


@lru_cache(maxsize=2000)
def analyse_section(section: str, tags: tuple[str, ...]) -> AnalysedText:
    """Cached, because a growing record is indexed again and again, and every search for it reads its sections."""
    return _analyse(section, tags)


def _analyse(text: str, tags: Sequence[str]) -> AnalysedText:
    found = terms(text) + [term for tag in tags for term in terms(tag)]
    postings = {term: min(count, _LARGEST_COUNT) << COUNT_SHIFT for term, count in Counter(found).items()}
    postings |= dict.fromkeys(held_literals(" ".join([text, *tags])), 1 << COUNT_SHIFT)
    opening = text.lstrip()[:_SAMPLED_CHARS]
    label = _LABEL.match(opening[:60])
    label_terms = postings.keys() & terms(label[1]) if label else set()
    heading_terms = postings.keys() & terms(heading(opening))
    for flag, flagged in ((IN_LABEL, label_terms), (IN_HEADING, heading_terms)):
        for term in flagged:
            postings[term] |= flag
    text_features = TextFeatures(
        length=len(found),
        question=_asking_share(opening),
        names=len(_NAME.findall(opening)),
        dated=bool(_TIME.search(opening.lower())),
        headed=bool(heading_terms),
        label_terms=len(label_terms),
    )
    return AnalysedText(postings, text_features)


def heading(text: str) -> str:
    """The first line of a text that has more, if it is short enough to be a title."""
    first, _, rest = text.strip().partition("\n")
    return first if rest and len(first) <= _HEADING_CHARS else ""


def _asking_share(text: str) -> float:
    if "?" not in text and "？" not in text:
        return 0.0
    prose = _CODE_WITH_QUESTION_MARK.sub("x", text)
    return sum(len(sentence) for sentence in _SENTENCE.findall(prose) if sentence[-1] in "?？") / len(prose)
