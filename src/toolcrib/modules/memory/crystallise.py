"""Finds the preferences and habits that recur, or keep being recalled. No word of a statement is ours."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cache
from heapq import nlargest
from itertools import combinations, islice
from typing import Any

from toolcrib.context import ReadContext
from toolcrib.core.shipped import load_data
from toolcrib.kinds.kind import ACTIVE
from toolcrib.kinds.memory import MEMORY
from toolcrib.kinds.profile import StoredStatement
from toolcrib.knowledge.conflicts import contradictors
from toolcrib.language.contradiction import contradict
from toolcrib.language.lexicon import lexicon
from toolcrib.language.wording import COMMA, sentences, stem, words
from toolcrib.store.records import Record

_STATEMENTS = 12
_STATEMENT_CHARS = 240
_CITED = 10
_MEMORIES_READ = 3000
_SENTENCES_A_MEMORY = 5
_THEMES_TRIED = 20
_LEAST_SAYINGS = 2
_LEAST_RECALLS = 2
_SHARE_IN_COMMON = 0.75
_COMPARED_BY_MEANING = 60
_SAME_MEANING = 0.86  # "run the tests first" and "run the linter first" reach about 0.8
_REJECTING = ("instead", "rather", "over")


@dataclass(frozen=True)
class _Saying:
    memory: Record
    quote: str
    topic: frozenset[str]  # what it is for; what it turns down is left out
    against: bool


def active_memories(ctx: ReadContext) -> Iterator[Record]:
    """All of them, which in a large store takes long enough to be cancelled."""
    for memory in ctx.records.each("memory", [ACTIVE]):
        ctx.check_cancelled()
        yield memory


def draft_statements(ctx: ReadContext, merged_away: Collection[str] = ()) -> list[StoredStatement]:
    """The profile's statements, strongest first. A memory about to be merged away counts, but isn't cited."""
    candidates = nlargest(_MEMORIES_READ, _candidates(ctx), lambda pair: (_is_pinned(pair[0]), pair[1], pair[0].seq))
    own, recalls = [memory for memory, _ in candidates], {memory.uuid: times for memory, times in candidates}
    outdated = contradictors(ctx, own)
    sayings = [saying for memory in own if memory.uuid not in outdated for saying in _sayings(memory)]
    ranked = []
    themes = _themes(sorted(sayings, key=lambda saying: (len(saying.topic), -saying.memory.seq)))
    for theme in _joined_by_meaning(ctx, themes):
        sources = {saying.memory.uuid: saying for saying in theme}
        said = sum(1 + MEMORY.fields(saying.memory)["merged"] for saying in sources.values())
        recalled = sum(recalls[uuid] for uuid in sources)
        pinned = any(_is_pinned(saying.memory) for saying in theme)
        cited = [saying for uuid, saying in sources.items() if uuid not in merged_away][:_CITED]
        if cited and (pinned or said >= _LEAST_SAYINGS or recalled >= _LEAST_RECALLS):
            importance = max(MEMORY.fields(saying.memory)["importance"] for saying in theme)
            # Recalls count by their order of size, so that one more search seldom reorders the profile.
            ranked.append(((pinned, said + recalled.bit_length(), importance, cited[0].memory.seq), cited))
    ranked.sort(key=lambda entry: entry[0], reverse=True)
    return [
        {
            "text": cited[0].quote,
            "sources": [saying.memory.uuid for saying in cited],
            "quotes": [saying.quote for saying in cited],
        }
        for _, cited in ranked[:_STATEMENTS]
    ]


def _candidates(ctx: ReadContext) -> Iterator[tuple[Record, int]]:
    """The caller's memories that may state a preference, each with how often it has been recalled."""
    own = (each for each in active_memories(ctx) if each.author == ctx.caller.author and _may_state_preference(each))
    while batch := list(islice(own, _MEMORIES_READ)):
        yield from zip(batch, ctx.recall.use_counts(batch), strict=True)


def _themes(sayings: list[_Saying]) -> list[list[_Saying]]:
    """Groups of sayings, each led by its plainest, which the others repeat."""
    themes: list[list[_Saying]] = []
    by_word: defaultdict[str, list[int]] = defaultdict(list)
    for saying in sayings:
        shared = Counter(index for word in sorted(saying.topic) for index in by_word[word][-200:])
        nearest = (themes[index] for index, _ in shared.most_common(_THEMES_TRIED))
        if theme := next((theme for theme in nearest if _repeats(saying, theme[0])), None):
            theme.append(saying)
            continue
        for word in saying.topic:
            by_word[word].append(len(themes))
        themes.append([saying])
    return themes


def _joined_by_meaning(ctx: ReadContext, themes: list[list[_Saying]]) -> list[list[_Saying]]:
    """Joins those of the largest and newest themes that say one thing in other words."""
    themes = sorted(themes, key=lambda theme: (len(theme), theme[0].memory.seq), reverse=True)
    leads = [theme[0] for theme in themes[:_COMPARED_BY_MEANING]]
    quotes = [lead.quote for lead in leads]
    scores = [ctx.recall.relevance(quote, quotes, ctx.notice) for quote in quotes] if len(leads) > 1 else []
    for first, second in combinations(range(len(leads)), 2):
        if (
            themes[first]
            and min(scores[first][second], scores[second][first]) >= _SAME_MEANING
            and _agree(leads[first], leads[second])
        ):
            themes[first], themes[second] = themes[first] + themes[second], []
    return [theme for theme in themes if theme]


def _agree(lead: _Saying, saying: _Saying) -> bool:
    return (
        saying.against == lead.against
        and all(word.isalpha() for word in lead.topic - saying.topic)
        and not contradict(lead.quote, saying.quote)
    )


def _repeats(saying: _Saying, lead: _Saying) -> bool:
    shared = len(saying.topic & lead.topic)
    return shared >= max(_SHARE_IN_COMMON * len(lead.topic), len(saying.topic) / 3) and _agree(lead, saying)


def _sayings(memory: Record) -> Iterator[_Saying]:
    known = lexicon()
    labelled = _is_labelled(memory)
    stated = (part for part in sentences(memory.text) if labelled or _cue().search(part))
    quotes = [" ".join(part.split()) for part in stated if len(part) <= _STATEMENT_CHARS and part[-1] != "?"]
    for quote in quotes[:_SENTENCES_A_MEMORY]:
        said = [word.lower() for word in words(quote)]
        ends = (
            at
            for at, word in enumerate(said)
            if at
            and (word in _REJECTING or word in known.reasons or said[at : at + 2] in ([COMMA, "not"], [COMMA, "never"]))
        )
        said = said[: next(ends, len(said))]
        turns = [word for word in said if word in known.negations or stem(word) in _stems("against")]
        ignored = {*turns, COMMA, ":"} | known.filler | known.prepositions
        topic = frozenset(stem(word) for word in said if word not in ignored) - _stems("framing")
        # One word is a topic in "I prefer tabs", but not in "Keep going".
        if len(topic) > 1 or (topic and (labelled or not _stems("choosing").isdisjoint(map(stem, said)))):
            yield _Saying(memory, quote, topic, len(turns) % 2 == 1)


def _may_state_preference(memory: Record) -> bool:
    return _is_labelled(memory) or _cue().search(memory.text) is not None


def _is_labelled(memory: Record) -> bool:
    labels = " ".join([MEMORY.fields(memory)["source"], *MEMORY.fields(memory)["tags"]]).lower()
    return _is_pinned(memory) or any(label in labels for label in _rules()["labels"])


def _is_pinned(memory: Record) -> bool:
    return _rules()["pin"] in MEMORY.fields(memory)["tags"]


def _rules() -> Any:
    return load_data("memory", "profile.toml")


@cache
def _cue() -> re.Pattern[str]:
    return re.compile(_rules()["cue"], re.IGNORECASE | re.MULTILINE)


@cache
def _stems(name: str) -> frozenset[str]:
    return frozenset(map(stem, _rules()[name].split()))
