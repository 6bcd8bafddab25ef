"""Drawing a sequence diagram. Lifelines stand as far apart as the texts between them need."""

import math
from dataclasses import dataclass, field

from toolcrib.modules.art.sequence import Activation, FrameLine, Message, Note, Participant, Sequence
from toolcrib.modules.art.shapes import Shape, size_around
from toolcrib.modules.art.svg import LINE, MUTED, PAPER, Drawing, block_size, number, text_width, wrap

_MARGIN, _GAP, _PAD, _HEAD, _LOOP, _BAR = 28, 14, 12, 9, 34, 5
_NAME_TEXT, _TEXT, _TITLE_TEXT = 14, 13, 18
_LIFELINE, _FRAME, _ACTIVE, _NOTE = "#b9c2d2", "#8c97ab", ("#edf2fe", "#4a72d4"), ("#fff5dc", "#c48a12")


def _block(text: str) -> tuple[list[str], float, float]:
    lines = wrap(text, _TEXT, 280) if text else []
    return lines, *block_size(lines, _TEXT)


def _name_box(participant: Participant) -> tuple[Shape, list[str]]:
    lines, kind = wrap(participant.label, _NAME_TEXT, 170), "terminal" if participant.is_actor else "step"
    return Shape(kind, *size_around(kind, *block_size(lines, _NAME_TEXT))), lines


def _lifelines(sequence: Sequence, widths: list[float]) -> list[float]:
    needs = [(place, place + 1, sum(widths[place : place + 2]) / 2 + 24) for place in range(len(widths) - 1)]
    for step in sequence.steps:
        if isinstance(step, Message):
            first, last = sorted((step.source, step.target))
            needs.append((first, max(last, first + 1), _block(step.text)[1] + 40 + _LOOP * (first == last)))
        elif isinstance(step, Note):
            width = _block(step.text)[1] + 2 * _PAD
            if step.first != step.last and not step.side:
                needs.append((step.first, step.last, width - 4 * _PAD))
                continue
            reach = width + 2 * _GAP if step.side else width / 2 + _GAP
            needs += [(step.first - 1, step.first, reach)] * (step.side <= 0)
            needs += [(step.last, step.last + 1, reach)] * (step.side >= 0)
    xs = [0.0]
    for place in range(1, len(widths)):
        xs.append(max(xs[first] + room for first, last, room in needs if last == place and first >= 0))
    return xs


@dataclass
class _Frame:
    """The extent of what has been drawn in a frame, and the heights of its top and dividers."""

    left: float = math.inf
    right: float = -math.inf
    lines: list[tuple[float, FrameLine]] = field(default_factory=list)


class _Chart:
    """Draws from the top down, with the first lifeline at x = 0. The whole is shifted onto the page at the end."""

    def __init__(self, sequence: Sequence) -> None:
        self._sequence = sequence
        self._names = [_name_box(each) for each in sequence.participants]
        self._xs = _lifelines(sequence, [shape.width for shape, _ in self._names])
        self._back, self._front = Drawing(0, 0, ""), Drawing(0, 0, "")
        self._frames = [_Frame()]
        self._active: list[list[float]] = [[] for _ in self._xs]  # where each open activation began
        self._bars: list[tuple[int, float, float, float]] = []  # depth, x, top and bottom
        self._y = 0.0

    def draw(self) -> Drawing:
        self._draw_names()
        top, steps = self._y, self._sequence.steps
        for step, following in zip(steps, [*steps[1:], None][: len(steps)], strict=True):
            if isinstance(step, Message):
                self._draw_message(step, activates=following == Activation(step.target, True))
            elif isinstance(step, Note):
                self._draw_note(step)
            elif isinstance(step, Activation):
                self._activate(step)
            else:
                self._draw_frame_line(step)
        self._y += _GAP
        for place, x in enumerate(self._xs):
            while self._active[place]:
                self._activate(Activation(place, False))
            self._back.line(x, top - _GAP, x, self._y + 2 * _GAP, _LIFELINE, stroke_width=1.5)
        for _, x, start, end in sorted(self._bars):
            self._back.rect(x - _BAR, start, 2 * _BAR, max(end - start, _GAP), _ACTIVE[0], stroke=_ACTIVE[1])
        self._y += _GAP
        self._draw_names()
        return self._on_page()

    def _on_page(self) -> Drawing:
        whole, name = self._frames[0], self._sequence.title
        title = wrap(name, _TITLE_TEXT, max(whole.right - whole.left, 360), bold=True) if name else []
        width = max([whole.right - whole.left, *(text_width(line, _TITLE_TEXT, bold=True) for line in title)])
        top = _MARGIN + block_size(title, _TITLE_TEXT)[1] + 20 * bool(title)
        drawing = Drawing(
            math.ceil(width + 2 * _MARGIN), math.ceil(top + self._y + _MARGIN), name or "Sequence diagram"
        )
        drawing.text(drawing.width / 2, (top + 4) / 2, title, _TITLE_TEXT, bold=True)
        shift = f"translate({number((drawing.width - whole.right - whole.left) / 2)} {number(top)})"
        drawing.add("g", "".join(self._back.parts + self._front.parts), transform=shift)
        return drawing

    def _cover(self, left: float, right: float) -> None:
        frame = self._frames[-1]
        frame.left, frame.right = min(frame.left, left), max(frame.right, right)

    def _write(self, x: float, top: float, text: str, anchor: str = "middle") -> None:
        """Text on a patch of paper, since it may lie across lifelines."""
        lines, width, height = _block(text)
        left = x - width / 2 if anchor == "middle" else x
        if lines:
            self._front.rect(left, top, width, height, PAPER, class_="label")
            self._front.text(x, top + height / 2, lines, _TEXT, anchor=anchor)
            self._cover(left, left + width)

    def _draw_names(self) -> None:
        height = max(shape.height for shape, _ in self._names)
        for x, (shape, lines) in zip(self._xs, self._names, strict=True):
            middle = Shape(shape.kind, shape.width, height).draw(self._front, x, self._y + height / 2)
            self._front.text(*middle, lines, _NAME_TEXT)
            self._cover(x - shape.width / 2, x + shape.width / 2)
        self._y += height

    def _activate(self, step: Activation) -> None:
        starts = self._active[step.participant]
        if step.begins:
            starts.append(self._y)
        else:
            start = starts.pop()
            self._bars.append((len(starts), self._xs[step.participant] + _BAR * min(len(starts), 2), start, self._y))

    def _side_of(self, participant: int, side: int, activated: bool = False) -> float:
        """Where a message meets a lifeline, or the bars on it."""
        bars = len(self._active[participant]) + activated
        return self._xs[participant] + _BAR * (min(bars, 3) if side > 0 else -min(bars, 1))

    def _draw_message(self, message: Message, activates: bool) -> None:
        side = -1 if message.target < message.source else 1
        to_itself = message.source == message.target
        start, end = (
            self._side_of(message.source, side),
            self._side_of(message.target, 1 if to_itself else -side, activates),
        )
        top, height = self._y + _GAP, _block(message.text)[2]
        if to_itself:
            self._write(start + _LOOP + 6, top, message.text, "start")
            first, self._y = top + 2, top + max(height, 22)
            path = f"M{number(start)} {number(first)}h{_LOOP}V{number(self._y)}H{number(end)}"
            self._cover(start - _PAD, start + _LOOP)
        else:
            self._write((start + end) / 2, top, message.text)
            first = self._y = top + height + 5
            path = f"M{number(start)} {number(first)}H{number(end)}"
            self._cover(min(start, end) - _PAD, max(start, end) + _PAD)
        dashes = "5 4" if message.dashed else None
        self._front.add(
            "path", d=path, fill="none", stroke=LINE, stroke_width=1.5, stroke_dasharray=dashes, class_="message"
        )
        self._draw_head(message.head, end, self._y, -1 if to_itself else side)
        if message.both_ways:
            self._draw_head(message.head, start, first, -side)

    def _draw_head(self, head: str, x: float, y: float, heading: int) -> None:
        tip, back, above, below = number(x), number(x - heading * _HEAD), number(y - 4.5), number(y + 4.5)
        if head == "cross":
            outline = f"M{back} {above}L{tip} {below}M{back} {below}L{tip} {above}"
        else:
            outline = f"M{back} {above}L{tip} {number(y)}L{back} {below}" + "Z" * (head == "arrow")
        if head != "none":
            self._front.add("path", d=outline, fill=LINE if head == "arrow" else "none", stroke=LINE, stroke_width=1.5)

    def _draw_note(self, note: Note) -> None:
        lines, width, height = _block(note.text)
        first, last = self._xs[note.first], self._xs[note.last]
        width = max(width + 2 * _PAD, 0 if note.side else last - first + 4 * _PAD)
        left = {-1: first - _GAP - width, 0: (first + last - width) / 2, 1: last + _GAP + _BAR}[note.side]
        top, self._y = self._y + _GAP, self._y + _GAP + height + _PAD
        self._front.rect(left, top, width, self._y - top, _NOTE[0], stroke=_NOTE[1], class_="note")
        self._front.text(left + width / 2, (top + self._y) / 2, lines, _TEXT)
        self._cover(min(left, first), max(left + width, last))

    def _draw_frame_line(self, line: FrameLine) -> None:
        self._y += _GAP
        if line.opens:
            self._frames.append(_Frame())
        if line.word != "end":
            self._frames[-1].lines.append((self._y, line))
            self._y += max(_block(line.text)[2], 18) + 2
            return
        frame = self._frames.pop()
        left, right = (frame.left - _PAD, frame.right + _PAD) if frame.left < math.inf else (-_PAD, _PAD)
        for y, each in frame.lines:
            tab = text_width(each.word, _TEXT, bold=True) + 16
            self._front.rect(left + 1, y + 1, tab, 20, PAPER)
            self._front.text(left + 8, y + 12, each.word, _TEXT, MUTED, "start", bold=True)
            self._write(left + tab, y + 3.5, each.text, "start")
            right = max(right, left + tab + _block(each.text)[1] + _PAD)
        for y, _ in frame.lines[1:]:
            self._front.line(left, y, right, y, _FRAME, stroke_dasharray="5 4")
        top = frame.lines[0][0]
        self._front.rect(left, top, right - left, self._y - top, "none", stroke=_FRAME, class_="frame")
        self._cover(left, right)


def draw_sequence(sequence: Sequence) -> Drawing:
    return _Chart(sequence).draw()
