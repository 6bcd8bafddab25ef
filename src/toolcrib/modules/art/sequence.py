"""Reading a Mermaid sequence diagram."""

import re
from dataclasses import dataclass, field

from toolcrib.core.errors import ToolError
from toolcrib.modules.art.diagram import mermaid_label

MAX_PARTICIPANTS, MAX_STEPS, MAX_DEPTH = 20, 200, 8

_PARTICIPANT = re.compile(r"(?i)(?:create )?(?P<kind>participant|actor) (?P<key>.+?)(?:@\{.*\})?(?: as (?P<label>.+))?")
_MESSAGE = re.compile(
    r"(?P<source>[^:<>]{1,100}?) ?(?P<both><<)?(?P<line>--?)(?P<head>>>|>|\)|x(?![^:]*-[->x)]))"
    r" ?(?P<activation>[+-]?) ?(?P<target>[^:<>]{1,100}?) ?(?::(?P<text>.*))?"
)
_NOTE = re.compile(r"(?i)note (?P<where>left of|right of|over) (?P<keys>[^:]+):(?P<text>.*)")
_OPENING, _DIVIDING = ("loop", "alt", "opt", "par", "critical", "break"), ("else", "and", "option")
_HEADS = {">>": "arrow", ">": "none", "x": "cross", ")": "open"}


@dataclass(frozen=True)
class Participant:
    label: str
    is_actor: bool = False


@dataclass(frozen=True)
class Message:
    source: int
    target: int
    text: str
    dashed: bool
    head: str
    both_ways: bool


@dataclass(frozen=True)
class Note:
    first: int
    last: int
    side: int  # -1 to the left of a lifeline, 0 over them, 1 to the right
    text: str


@dataclass(frozen=True)
class Activation:
    participant: int
    begins: bool


@dataclass(frozen=True)
class FrameLine:
    """The top of a frame such as `loop`, a divider such as `else`, or its `end`."""

    word: str
    text: str = ""

    @property
    def opens(self) -> bool:
        return self.word in _OPENING


Step = Message | Note | Activation | FrameLine


@dataclass
class Sequence:
    title: str = ""
    participants: list[Participant] = field(default_factory=list)
    steps: list[Step] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)


class _Reader:
    def __init__(self) -> None:
        self.sequence = Sequence()
        self.blocks: list[str] = []
        self._numbers: dict[str, int] = {}
        self._numbering: tuple[int, int] | None = None  # the next message's number, and the step
        self._active: list[int] = []

    def read(self, line: str) -> None:
        word, _, rest = line.partition(" ")
        word = word.lower().removesuffix(":")
        if found := _PARTICIPANT.fullmatch(line):
            participant = Participant(mermaid_label(found["label"] or found["key"]), found["kind"].lower() == "actor")
            self.sequence.participants[self._number(found["key"])] = participant
        elif found := _NOTE.fullmatch(line):
            over = [self._number(key) for key in found["keys"].split(",")]
            side = {"l": -1, "o": 0, "r": 1}[found["where"][0].lower()]
            self.sequence.steps.append(Note(min(over), max(over), side, mermaid_label(found["text"])))
        elif not self._read_keyword(word, rest):
            if not (found := _MESSAGE.fullmatch(line)):
                raise ToolError("invalid_arguments", f"Can't read {line[:80]!r}. Write a message as 'A->>B: text'.")
            self._read_message(found)

    def _read_keyword(self, word: str, rest: str) -> bool:
        steps = self.sequence.steps
        if rest.startswith(("->", "-->")):  # a participant that is named like one
            return False
        if word == "title":
            self.sequence.title = mermaid_label(rest)
        elif word == "autonumber":
            given = [int(each) for each in re.findall(r"[0-9]{1,6}", rest)]
            first, step, *_ = *given, 1, 1
            self._numbering = None if rest == "off" else (first, step)
        elif word in ("activate", "deactivate") and rest:
            self._activate(self._number(rest), word == "activate")
        elif word in ("box", "rect", "destroy", "link", "links", "acctitle", "accdescr"):
            self.blocks += [word] * (word in ("box", "rect"))
            self.sequence.notices.append(f"Mermaid's `{word}` is not drawn.")
        elif word in _OPENING:
            self.blocks.append(word)
            steps.append(FrameLine(word, mermaid_label(rest)))
        elif word in (*_DIVIDING, "end"):
            if not self.blocks or (word != "end" and self.blocks[-1] not in _OPENING):
                raise ToolError("invalid_arguments", f"An `{word}` stands outside any block such as `alt` or `loop`.")
            if word != "end" or self.blocks.pop() in _OPENING:
                steps.append(FrameLine(word, mermaid_label(rest)))
        else:
            return False
        return True

    def _read_message(self, found: re.Match[str]) -> None:
        source, target = self._number(found["source"]), self._number(found["target"])
        text = mermaid_label(found["text"] or "")
        if self._numbering:
            count, step = self._numbering
            text, self._numbering = f"{count}. {text}", (count + step, step)
        head, both_ways = _HEADS[found["head"]], bool(found["both"])
        self.sequence.steps.append(Message(source, target, text, found["line"] == "--", head, both_ways))
        if sign := found["activation"]:
            self._activate(target if sign == "+" else source, sign == "+")

    def _activate(self, participant: int, begins: bool) -> None:
        if begins:
            self._active.append(participant)
        elif participant in self._active:
            self._active.remove(participant)
        else:  # as when each branch of an `alt` ends the same activation
            return
        self.sequence.steps.append(Activation(participant, begins))

    def _number(self, key: str) -> int:
        number = self._numbers.setdefault(key.strip(), len(self._numbers))
        if number == len(self.sequence.participants):
            self.sequence.participants.append(Participant(mermaid_label(key)))
        return number


def _statements(line: str) -> list[str]:
    """A `;` ends a statement when a message or nothing follows it. The one in an entity such as `#quot;` doesn't."""
    statements: list[str] = []
    for part in re.findall(r"(?:[#&]#?\w{1,8};|[^;])+", line):
        if statements and not (">>" in part and _MESSAGE.fullmatch(part.strip())):
            statements[-1] += f";{part}"
        else:
            statements.append(part)
    return [statement.strip() for statement in statements if statement.strip()]


def parse_sequence(lines: list[str]) -> Sequence:
    """`lines` follow the word that names the kind of diagram."""
    reader = _Reader()
    sequence = reader.sequence
    for statement in (statement for line in lines for statement in _statements(line)):
        reader.read(statement)
        if len(sequence.participants) > MAX_PARTICIPANTS or len(sequence.steps) > MAX_STEPS:
            limits = f"{MAX_PARTICIPANTS} participants and {MAX_STEPS} steps"
            raise ToolError("too_large", f"A sequence diagram can have {limits}. Split it.")
        if len(reader.blocks) > MAX_DEPTH:
            raise ToolError("too_large", f"A sequence diagram's blocks can lie {MAX_DEPTH} deep.")
    if reader.blocks:
        raise ToolError("invalid_arguments", f"A `{reader.blocks[-1]}` block has no `end`.")
    if not sequence.participants:
        raise ToolError("invalid_arguments", "The sequence diagram is empty. Add lines such as 'A->>B: text'.")
    return sequence
