"""Tells a standing rule from the rest of a prompt, by the wording in data/memory/rules.toml. In doubt, it is none."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import takewhile
from typing import NamedTuple

from toolcrib.core.patterns import lazy_pattern
from toolcrib.core.shipped import load_data

RULE_CHARS = 500
_READ_CHARS = 20_000
_SHORT_CHARS = 600  # a longer prompt is likely to hold pasted text, or the details of a task
_SHORT_LINES = 8
_LEAST_WORDS = 2
# Not split inside quotation marks, nor after "e.g.".
_SENTENCE = lazy_pattern(r"""(?:`[^`\n]*`|"[^"]*"|“[^”]*”|\b(?:e\.g|i\.e|vs)\.|[.!?](?=[^\s.!?])|[^.!?])+[.!?]*""")
_QUOTED = lazy_pattern(r"""`[^`]*`|"[^"]*"|“[^”]*”|«[^»]*»|(?<!\w)['‘].*?['’](?!\w)""")
# A fence, a tag, a heading, a rule, a table, a comment, a log or a client's mark for a paste.
_FOREIGN_LINE = lazy_pattern(r"""\s*(?:```|~~~|\"\"\"|<[\w!/]|#|[-=_*]{3}|\||//|/\*|\[|\{|\$ |[⏺●⎿❯])""")
_SET_OFF_LINE = lazy_pattern(r"\s*>|\t| {4}")
_BULLET = lazy_pattern(r"^\s*(?:[-*•]|\d{1,2}[.)])\s+")
# A rule that lost such a line would say more than was meant.
_WRAPPED = lazy_pattern(
    r"(?<=[\w,`])[ \t]*\r?\n[ \t]*(?=(?:unless|except|but|without|instead of|(?:rather|other) than)\b)"
)
_PAUSE = r"[\s,:;!.—–-]+"
_COMPLAINT = lazy_pattern(
    r"(?:you|why|that|this|it|wrong|stop|wait|works|worked|i (?:told|said)|looks|nice|perfect)\b|\W*$", re.I
)


class Reading(NamedTuple):
    rules: list[str]  # plainly stated, in the person's words
    may_hold_one: bool  # something else in it could be one


def read_prompt(prompt: str) -> Reading:
    prompt = prompt[:_READ_CHARS].lstrip("\ufeff").strip()
    if prompt.startswith("/") or (prompt.isascii() and " " not in prompt):  # "continue" needs no pattern compiled
        return Reading([], False)
    if _pattern(r"\b(?:{about_text})\b").search(_masked(prompt[-_SHORT_CHARS:])):
        return Reading([], False)
    is_short = len(prompt) <= _SHORT_CHARS and prompt.count("\n") < _SHORT_LINES
    rules: list[str] = []
    doubtful = after_a_task = False
    for at, sentence in enumerate(_own_sentences(prompt, is_short)):
        plain = _plain(sentence)
        declared, habit = _is_declared(plain, after_a_task), _begins("habit", plain)
        # "Add a retry. Never use a fixed delay" says how this one thing is to be done.
        is_rule = (declared and (is_short or not at)) or (habit and is_short and not after_a_task)
        if _has("one_off", plain):
            after_a_task = True
            if _has("quoting", plain):
                break
        elif is_rule and _stands_alone(sentence, plain):
            rules.append(sentence)
        elif _has("quoting", plain) and not _begins("correction", plain):
            break
        else:
            doubtful |= declared or (is_short and (habit or _is_doubtful(plain)))
            after_a_task |= not _COMPLAINT.match(plain)
    return Reading(list(dict.fromkeys(rules)), doubtful)


def reads_as_rule(note: str) -> bool:
    """Whether a short note is worded as a rule, whoever wrote it. A title with a body below it is a task."""
    if len(note) > RULE_CHARS or "\n" in note.strip() or not (first := _SENTENCE.match(note.strip())):
        return False
    plain = _plain(first[0])
    is_worded_so = _begins("noted", plain) or _begins("habit", plain) or _is_declared(plain)
    return is_worded_so and not (plain.endswith("?") or _has("one_off", plain))


def substance(rule: str) -> str:
    """A rule without the words that announce it, as it would stand in a list of rules."""
    announcing = rf"^(?:(?:{{opener}}){_PAUSE})*(?:(?:{{label}})s?\s*[:—–-]\s*|(?:{{reminder}}) )?"
    bare = _pattern(announcing).sub("", rule.strip().replace("’", "'"))
    bare = _pattern(r",? ?\b(?:{lasting})\b[,:]?").sub("", bare).strip()
    return _pattern(r"^(?:{addressed} )?(?:please )?").sub("", bare) or rule


def tools_for(prompt: str) -> set[str]:
    """The tools for the kinds of work that a prompt asks for: "install X" is work for pip, uv or npm."""
    asked = words_of(prompt)
    return {tool for tools, tasks in _topics() if asked & (tools | tasks) for tool in tools}


def words_of(text: str) -> set[str]:
    return set(re.findall(r"[a-z][a-z\d]*(?:-[a-z]+)*", text.lower()))


def _own_sentences(prompt: str, is_short: bool) -> Iterator[str]:
    """Up to where pasted text may begin. Of a long prompt, that is the first line."""
    lines = list(takewhile(lambda line: not _FOREIGN_LINE.match(line), _WRAPPED.sub(" ", prompt).splitlines()))
    lines = [line for line in lines if line.strip() and not _SET_OFF_LINE.match(line)]
    for at, line in enumerate(lines if is_short else lines[:1]):
        if _BULLET.match(line):
            return
        *sentences, last = [found.strip() for found in _SENTENCE.findall(line[: 2 * _SHORT_CHARS])] or [""]
        yield from sentences
        if not last.endswith(":"):
            yield last
            continue
        if _pattern(r"(?:{label}|{lasting})s?:").fullmatch(_plain(last)):
            listed = list(takewhile(_BULLET.match, lines[at + 1 :])) or lines[at + 1 : at + 2]
            yield from (f"{last} {_BULLET.sub('', item).strip()}" for item in listed if is_short)
        return


def _masked(text: str) -> str:
    return _QUOTED.sub("‹›", text).replace("’", "'").replace("**", "")


def _plain(sentence: str) -> str:
    """Without what it quotes, and without "ok, and please"."""
    return _pattern(rf"^(?:(?:{{opener}})(?:{_PAUSE}|$))*").sub("", " ".join(_masked(sentence).split()))


def _is_declared(plain: str, after_a_task: bool = True) -> bool:
    """Whether it says of itself that it is meant to last."""
    if _pattern(r"(?:{label})s?(?:\s*:|\s+[—–-])\s*\S+ \S").match(plain):
        return True
    if reminded := _pattern(r"(?:{reminder}) (.*)").match(plain):
        return _begins("habit", reminded[1]) or _has("lasting", reminded[1])
    if not _has("lasting", plain):
        return False
    opening = rf"(?:(?:{{here}}),? )?({{lasting}}){_PAUSE}(?:(?!no\b)(?:{{opener}}|{{here}}){_PAUSE})*(.*)"
    if found := _pattern(opening).match(plain):
        # "In the future" and "going forward with B" are as often about plans.
        is_plain = not after_a_task and re.match(r"from|hence|starting|(?:going|moving) \w+,", plain, re.I)
        return _begins("directive", found[2]) or bool(is_plain and not _begins("describing", found[2]))
    # "Make it generic, so that we can add more in the future" is about the task.
    closing = _pattern(r"(.*?),? (?:{lasting})(?:,? (?:please|thanks|ok))?(?:\W*$|, (?:not|never)\b)").match(plain)
    return bool(closing and _begins("directive", closing[1]) and not _is_purpose(closing[1], plain))


def _is_purpose(wish: str, plain: str) -> bool:
    if re.search(r"\b(?:so|because|in case|can|could|easier|happen\w*|break\w*)\b", wish.partition(" you ")[2] or wish):
        return True
    return "future" in plain and not re.match(r"always|never|don'?t|do not|use|ask", wish, re.I)


def _stands_alone(sentence: str, plain: str) -> bool:
    asks = plain.endswith("?") and not re.search(r"\b(?:can|could|would|will) you\b|\bok(?:ay)?\?", plain, re.I)
    fits = len(sentence) <= RULE_CHARS and len(substance(sentence).split()) >= _LEAST_WORDS
    return fits and not (asks or _has("unsure", plain) or _pattern(r"\b(?:{pointing})").search(plain))


def _is_doubtful(plain: str) -> bool:
    reminds = _pattern(r"(?:{reminder}) (?!when|how|what|the time)").match(plain) and not plain.endswith("?")
    return bool(reminds or _begins("correction", plain) or re.search(r"\bfrom now on\b", plain, re.I))


def _begins(name: str, plain: str) -> bool:
    return bool(_pattern(f"{{{name}}}").match(plain))


def _has(name: str, plain: str) -> bool:
    return bool(_pattern(rf"\b{{{name}}}\b").search(plain))


@cache
def _pattern(template: str) -> re.Pattern[str]:
    return re.compile(_expanded(template), re.IGNORECASE)


def _expanded(template: str) -> str:
    named = load_data("memory", "rules.toml")["patterns"]
    return re.sub(r"\{([a-z_]+)\}", lambda name: f"(?:{_expanded('|'.join(named[name[1]].splitlines()))})", template)


@cache
def _topics() -> list[tuple[set[str], set[str]]]:
    topics = load_data("memory", "rules.toml")["topics"]
    return [(set(topic["tools"].split()), set(topic["tasks"].split())) for topic in topics]
