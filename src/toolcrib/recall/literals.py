"""Terms for what word splitting loses: operators such as `?.`, and acronyms such as IT that spell a stop word."""

import re

from toolcrib.recall.words import STOP_WORDS

_MARK = "`"  # leads a literal among the terms, since no word holds it
_SYMBOL = r"[!#$%&*+\-./:<=>?@\\^|~]"
_STANDING_ALONE = re.compile(rf"(?<![^\s`'\"(])({_SYMBOL}{{1,4}}(?![^\s`'\"),;])|\[\]|\{{\}})")
_ANYWHERE = re.compile(rf"{_SYMBOL}{{2,}}")
_CAPITALS = re.compile(r"\b[A-Z]{2,}(?: [A-Z]+)*\b")
_LONGEST = 4
_ACRONYMS = frozenset(("IT", "US", "WHO", "AM", "AS", "CAN"))
_SENTENCE_ENDS = ".:?!"
_PROSE = frozenset((*_SENTENCE_ENDS, "-", "--", "/", "&", "*", "#", ">", "|", "---"))


def held_literals(text: str) -> set[str]:
    """Those that a stored text is found by. An operator counts inside code too, as in `user?.name`."""
    return _marked(_STANDING_ALONE.findall(text) + _ANYWHERE.findall(text)) | _acronyms(text)


def asked_literals(query: str) -> set[str]:
    """Those that a query is about. An operator must stand alone, and a lone stop word is taken for an acronym."""
    operators = [found for found in _STANDING_ALONE.findall(query) if found not in _PROSE or found == query.strip()]
    return _marked(operators) | _acronyms(query.upper() if query.strip().isalpha() else query)


def _marked(operators: list[str]) -> set[str]:
    # The last sign may be the sentence's own, as in "Prefer ??."
    trimmed = [found[:-1] for found in operators if len(found) > 2 and found[-1] in _SENTENCE_ENDS]
    return {_MARK + found for found in (*operators, *trimmed) if len(found) <= _LONGEST}


def _acronyms(text: str) -> set[str]:
    runs = ([word for word in run.split() if word.lower() in STOP_WORDS] for run in _CAPITALS.findall(text))
    return {_MARK + run[0] for run in runs if len(run) == 1}  # more in a row are shouting


def is_literal(term: str) -> bool:
    return term.startswith(_MARK)


def is_emphasis(term: str) -> bool:
    """Whether it is more likely a stressed word, such as ONLY or NOT, than an acronym."""
    return is_literal(term) and term[1:].isalpha() and term[1:] not in _ACRONYMS
