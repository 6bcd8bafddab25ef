"""Finds the words by which a question names past days, such as "yesterday". `store.clock` says which days they are."""

import re
from typing import NamedTuple

from toolcrib.store.clock import local_date, parse_period

_LONGEST_CHARS = 600  # a longer text is pasted, and its "yesterday" is somebody else's
_NUMBER_WORDS = "one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen"
_COUNTS = {"a": 1, "an": 1, "twenty": 20, "thirty": 30} | {word: at for at, word in enumerate(_NUMBER_WORDS.split(), 1)}
_ROUGH_COUNTS = {"couple": 2, "few": 3}
_UNIT_DAYS = {"day": 1, "week": 7, "month": 30}
_SLACK_DAYS = {"day": 0, "week": 4, "month": 15}
_UNIT_MINUTES = {"minute": 1, "hour": 60}
_COUNT = rf"(?:[1-9]\d{{0,2}}|(?:a )?(?:few|couple(?: of)?)|{'|'.join(_COUNTS)})"
_UNIT = "(?:minute|hour|day|week|month)"
_WEEKDAY = "(?:mon|tues|wednes|thurs|fri|satur|sun)day"
# Of these, only "since" leaves the words a past period. After a number, they are the end of a count that we can't read.
_LEAD = r"since|before|until|till|every|next|twenty|thirty|forty|fifty|sixty|hundred(?: and)?"
_MENTION = re.compile(
    rf"(?<![\w`\"./-])(?<!\d,)(?a:(?P<lead>{_LEAD}) |(?:on|from|in|over|during) )?(?a:"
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
        return mention[0] == text.strip("?.! ") or mention[0].lower().endswith(("'s", "’s"))
    return True


def _period(mention: re.Match[str]) -> tuple[str, str | None]:
    if named := (mention["past"] or mention["either"] or "").lower().removeprefix("the "):
        first = _SAME_DAYS.get(named, named)
        last: str | None = first
    else:
        first, last = _counted_back((mention["recent"] or mention["ago"]).lower().split())
    since, until = parse_period(first, None if mention["lead"] else last, in_words=True)
    return since or "", until


def _counted_back(words: list[str]) -> tuple[str, str | None]:
    """The ends of "the last 3 days" or of "two weeks ago", in the words that the clock reads."""
    is_ago = words[-1] == "ago"
    unit = words[-2 if is_ago else -1].removesuffix("s")
    rough = next((_ROUGH_COUNTS[word] for word in words if word in _ROUGH_COUNTS), 0)
    exact = (int(word) if word.isdigit() else _COUNTS[word] for word in words if word.isdigit() or word in _COUNTS)
    count = rough or next(exact, 1)
    if unit in _UNIT_MINUTES:
        return f"{count * _UNIT_MINUTES[unit] + (60 if is_ago else 0)} minutes ago", None
    days = count * _UNIT_DAYS[unit]
    if not is_ago:
        return f"{days} days ago", None
    # "Two weeks ago" is no single day, and "a few days ago" isn't exactly three.
    slack = 2 * days // 3 if rough else _SLACK_DAYS[unit]
    return f"{days + slack} days ago", f"{days - slack} days ago"
