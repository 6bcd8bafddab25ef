"""Cuts a task into steps, in its own words."""

import re
from dataclasses import dataclass

from toolcrib.modules.planning.vocabulary import areas_of, verb_phase

_BULLET = r"(?:[-*+•]|\d{1,3}[.)])(?:[ \t]+|$)(?:\[[ xX]\](?: |$))?"
_LISTED_LINE = re.compile(rf"^([ \t]*+){_BULLET}", re.MULTILINE)
_ITEM = re.compile(rf"^[ \t]*+{_BULLET}|(?<= )\(?(?P<inline>\d)[.)] (?=[A-Za-z]+ )", re.MULTILINE)
_SENTENCE_END = re.compile(r"(?<=[.!?])(?<!e\.g\.)(?<!i\.e\.) (?=[A-Z])|; ")
_JOINT = re.compile(r"(?:,? and|[,:]) | (?=then |while )", re.IGNORECASE)
_LEAD_IN = re.compile(
    r"(?:(?:and|also|please|first|next|then|finally|lastly|afterwards|after that(?!'| is)|meanwhile|in parallel"
    r"|separately|while|at the same time|independently|(?:once|when|after) (?:that|this|it|all|both|those|everything)\b"
    r"[\w' ]{0,20}?(?:done|finished|merged|works?|ready|pass(?:es)?)"
    r"|(?:we|i|you) (?:also )?(?:need to|want to|should|must)|(?:can|could) you|let's)\b[,:]? )*",
    re.IGNORECASE,
)
_SUBORDINATE = re.compile(r"(?:after|once|when|before|if) ", re.IGNORECASE)
_STATEMENT = re.compile(r"(?:the|an?|our|my|this|that|these|it|its|there|we|i|they|currently|thanks)\b", re.IGNORECASE)
_CONSTRAINT = re.compile(r"(?:don['’]t|do not|never|avoid|keep|leave|note)\b", re.IGNORECASE)
_WISH = re.compile(r"\b(?:needs?|wants?|should|must|ha(?:s|ve) to|would like)\b", re.IGNORECASE)
_LIST_OPENER = re.compile(r": | (?:with|including|for|to) ")
_SHORTEST_LIST = 3


@dataclass(frozen=True)
class Step:
    text: str
    lead_in: str  # such as "then" or "in parallel", lower-cased
    item: str = ""  # its own part, when it shares the rest of its text with other steps

    @property
    def subject(self) -> str:
        return self.item or self.text


def steps_of(task: str) -> list[Step]:
    """A list's items if the task has one, else each clause that asks for an action."""
    task = "\n".join(line.rstrip() for line in task.removeprefix("\ufeff").splitlines())
    if len(items := _items(_without_sublists(task))) > 1:
        return [_step(item) for item in items]
    sentences = [part for line in task.splitlines() for part in _SENTENCE_END.split(" ".join(line.split())) if part]
    steps = [_step(clause) for sentence in sentences for clause in _clauses(sentence)]
    # The other sentences are background; every workstream's prompt carries the whole task.
    asked = [step for step in steps if step.lead_in or not _STATEMENT.match(step.text) or _WISH.search(step.text)]
    asked = [step for step in asked if not _CONSTRAINT.match(step.text)]
    return [part for step in asked or [_step(task)] for part in _enumerated(step)]


def _items(task: str) -> list[str]:
    """Each item's first paragraph. Within a line a number must be the next one, unlike that in "Use Vue 3. Then"."""
    marks: list[re.Match[str]] = []
    for mark in _ITEM.finditer(task):
        if not mark["inline"] or int(mark["inline"]) == len(marks) + 1:
            marks.append(mark)
    ends = [*(mark.start() for mark in marks), len(task)][1:]
    items = (task[mark.end() : end].strip().partition("\n\n")[0] for mark, end in zip(marks, ends, strict=True))
    return [item for item in items if item]


def _without_sublists(task: str) -> str:
    """Items under an item are its details, unless it is the only one."""
    indents = [len(indent) for indent in _LISTED_LINE.findall(task)]
    top = min(indents, default=0)
    if indents.count(top) < 2:
        return task
    return _LISTED_LINE.sub(lambda item: item[0] if len(item[1]) <= top + 1 else "— ", task)


def _step(text: str) -> Step:
    text = " ".join(text.split())
    lead_in = _LEAD_IN.match(text)
    cut = lead_in.end() if lead_in and lead_in.end() < len(text) else 0
    return Step(text[cut:].rstrip(" .,;:") or text, text[:cut].lower())


def _asks(clause: str) -> bool:
    """Whether it starts with a verb that has an object, or one such as "deploy" that needs none."""
    verb, following, *_ = [*clause.split(maxsplit=2), "", ""]
    phase = verb_phase(verb.rstrip(".,"))
    return phase is not None and (following not in ("", "and", "or") or phase != "change")


def _clauses(sentence: str) -> list[str]:
    starts = [0]
    for joint in _JOINT.finditer(sentence):
        before, rest = _step(sentence[starts[-1] : joint.start()][:300]), _step(sentence[joint.end() :][:200])
        # "Design and build the API" is one step, and so is "after the migration, update the API".
        waits_for_its_verb = _SUBORDINATE.match(before.text) and "," not in before.text
        whole = " " in before.text and not _LEAD_IN.fullmatch(f"{before.text} ") and not waits_for_its_verb
        if whole and (_asks(rest.text) or "then" in rest.lead_in):
            starts.append(joint.end())
    parts = [sentence[start:end] for start, end in zip(starts, [*starts[1:], None], strict=True)]
    return [re.sub(r"(?:,? and|[,:])? ?$", "", part) for part in parts]


def _enumerated(step: Step) -> list[Step]:
    """A list that touches several areas is several steps: "a shop with a React UI, a REST API and a SQL schema"."""
    items = re.split(r",? and |, ", step.text)
    openers = list(_LIST_OPENER.finditer(items[0]))
    opener = next((each for each in openers if each[0] == ": "), openers[-1] if openers else None)
    # In "build an API with JWT, a React UI and …", the API is the first item and no part of the others.
    shared = opener and (opener[0] == ": " or not areas_of(items[0][: opener.start()]))
    cut = opener.end() if opener and shared else items[0].find(" ") + 1
    head, items[0] = items[0][:cut], items[0][cut:]
    touched = {tuple(areas_of(item)) for item in items} - {()}
    if not _asks(step.text) or len(touched) < _SHORTEST_LIST:
        return [step]
    return [Step(head + item, step.lead_in if index == 0 else "", item) for index, item in enumerate(items)]
