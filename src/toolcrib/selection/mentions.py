"""Finds the words by which a question names past days, such as "yesterday". `store.clock` says which days they are."""

import re
from typing import NamedTuple

from toolcrib.store.clock import local_date, parse_period

_LONGEST_CHARS = 600  # a longer text is pasted, and its "yesterday" is somebody else's
_COUNTS = {"a": 1, "an": 1, "one": 1, "two": 2, "three": 3, "four": 4, "five": 5, "six": 6, "seven": 7, "ten": 10}
_ROUGH_COUNTS = {"couple": 2, "few": 3}
_UNIT_DAYS = {"day": 1, "week": 7, "month": 30}
_COUNT = rf"(?:\d{{1,3}}|(?:a )?(?:few|couple(?: of)?)|{'|'.join(_COUNTS)})"
_UNIT = "(?:hour|day|week|month)"
_WEEKDAY = "(?:mon|tues|wednes|thurs|fri|satur|sun)day"
_MENTION = re.compile(
    r"(?<![\w`\"./-])(?:(?P<lead>since|before|until|till|every|next) |(?:on|from|in|over|during) )?(?:"
    rf"(?P<recent>(?:the (?:last|past)|past|last(?= {_COUNT} )) (?:{_COUNT} )?{_UNIT}s?)"
    rf"|(?P<ago>{_COUNT} {_UNIT}s? ago)"
    rf"|(?P<past>(?:the )?day before yesterday|yesterday|last (?:night|week|month|{_WEEKDAY}))"
    rf"|(?P<either>(?:earlier )?today|this (?:morning|afternoon|week|month)|{_WEEKDAY})"
    r")(?:['’]s)?(?![\w`(/=-]|\.\w| of\b)",
    re.IGNORECASE,
)
# "Deploy on Friday" and "can we ship today?" look ahead.
_PAST_TENSE = re.compile(
    r"\b(?:did|was|were|had|happened|earlier|done|so far|(?:have|has) (?:we|i|you|been)"
    r"|(?:we|i|you|what) \w{2,}[^e\W]ed)\b",
    re.IGNORECASE,
)
_SAME_DAYS = {
    "last night": "yesterday",
    "day before yesterday": "2 days ago",
    "earlier today": "today",
    "this morning": "today",
    "this afternoon": "today",
}


class Mention(NamedTuple):
    words: str
    since: str
    until: str | None
    rest: str  # the question without those words

    def days(self) -> str:
        first, last = local_date(self.since), self.until and local_date(self.until)
        return f"{first}" if first == last else f"{first} to {last or 'now'}"


def mention_in(text: str) -> Mention | None:
    """The days that a question names. "Monday and yesterday" stands for both, and for the days between."""
    if len(text) > _LONGEST_CHARS:
        return None
    text = " ".join(text.split())
    found = [each for each in _MENTION.finditer(text) if _looks_back(each, text)]
    if not found:
        return None
    starts, ends = zip(*map(_period, found), strict=True)
    for each in reversed(found):
        text = text[: each.start()] + text[each.end() :]
    words = " and ".join(each[0] for each in found)
    return Mention(words, min(starts), None if None in ends else max(ends), " ".join(text.split()))


def _looks_back(mention: re.Match[str], text: str) -> bool:
    if lead := (mention["lead"] or "").lower():
        return lead == "since"
    if mention["either"] and not _PAST_TENSE.search(text):
        return mention[0] == text.strip("?.! ") or mention[0].endswith(("'s", "’s"))
    return True


def _period(mention: re.Match[str]) -> tuple[str, str | None]:
    first: str
    last: str | None
    if named := mention["past"] or mention["either"]:
        named = named.lower().removeprefix("the ")
        first = last = _SAME_DAYS.get(named, named)
    else:
        words = (mention["recent"] or mention["ago"]).lower().split()
        unit = next(word.removesuffix("s") for word in words if re.fullmatch(f"{_UNIT}s?", word))
        rough = next((_ROUGH_COUNTS[word] for word in words if word in _ROUGH_COUNTS), 0)
        count = rough or next(
            (int(word) if word.isdigit() else _COUNTS[word] for word in words if word.isdigit() or word in _COUNTS), 1
        )
        if unit == "hour":
            first, last = f"{count + bool(mention['ago'])} hours ago", None
        else:
            # "Two weeks ago" is no single day, and "a few days ago" isn't exactly three.
            days = count * _UNIT_DAYS[unit]
            slack = (
                0 if mention["recent"] else 2 * days // 3 if rough else (_UNIT_DAYS[unit] + 1) // 2 * (unit != "day")
            )
            first, last = f"{days + slack} days ago", f"{max(days - slack, 0)} days ago" if mention["ago"] else None
    since, until = parse_period(first, None if mention["lead"] else last, in_words=True)
    return since or "", until
