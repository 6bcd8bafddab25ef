"""Keeps the passages of a page that bear on a question."""

import re
from dataclasses import dataclass

from toolcrib.access.worker import Job
from toolcrib.recall.bm25 import score_each
from toolcrib.recall.words import terms

_PASSAGE_CHARS = 600
_LONGEST_BLOCK_CHARS = 3000
_KEPT_CHARS = 6000
_SHARE_OF_BEST = 0.5
_LINK_TARGET = re.compile(r"\]\(https?://[^\s()]*\)")


@dataclass
class _Passage:
    heading: str
    text: str


def narrowed(job: Job, text: str, focus: str, headings: set[str], code: list[str]) -> str:
    passages = _best_passages(text, focus, headings, code)
    if passages is None:
        job.notice("No passage shares a word with `focus`, so this is the whole text.")
    elif len(passages) < len(text):
        job.notice(f"`focus` kept {len(passages):,} of {len(text):,} characters.")
    return passages or text


def _best_passages(text: str, question: str, headings: set[str], code: list[str]) -> str | None:
    """The best passages by BM25, in the page's order. None when none shares a word with the question."""
    passages = _passages(_blocks(text, code), headings)
    asked = list(dict.fromkeys(terms(question)))[:50]
    found = [terms(_LINK_TARGET.sub(" ", f"{passage.heading}\n{passage.text}")) for passage in passages]
    scores = score_each(found, asked)
    if not any(scores):
        return None
    kept: set[int] = set()
    room, floor = _KEPT_CHARS, max(scores) * _SHARE_OF_BEST
    for index in sorted(range(len(passages)), key=lambda index: -scores[index]):
        if scores[index] < floor or room <= 0:
            break
        kept.add(index)
        room -= len(passages[index].text)
    parts: list[str] = []
    for index in sorted(kept):
        passage, follows = passages[index], index - 1 in kept
        if parts and not follows:
            parts.append("[…]")
        if not passage.text.startswith(passage.heading) and not follows:
            parts.append(passage.heading)
        parts.append(passage.text)
    return "\n\n".join(parts)


def _blocks(text: str, code: list[str]) -> list[tuple[str, bool]]:
    """The text cut at its blank lines, each part with whether it belongs to a code block."""
    blocks: list[tuple[str, bool]] = []
    samples = iter(code)
    sample, left = _paragraphs(next(samples, "")), 0
    for block in _paragraphs(text):
        if not left and sample and _is_start(block, sample[0]):
            left = len(sample)
            sample = _paragraphs(next(samples, ""))
        if len(block) > _LONGEST_BLOCK_CHARS and not left:  # a long table or list, or text with no paragraphs
            blocks += [(part, False) for part in re.findall(r"(?s).{1,600}(?:\n|\Z)|.{1,600}\S{0,100}", block)]
        else:
            blocks.append((block, bool(left)))
        left = max(0, left - 1)
    return blocks


def _paragraphs(text: str) -> list[str]:
    return [part for part in re.split(r"\n[ \t]*\n", text) if part.strip()]


def _is_start(block: str, sample: str) -> bool:
    """Markdown has added a fence and perhaps indentation, and a list item its marker."""
    shown, wanted = "".join(block.split()).rstrip("`"), "".join(sample.split()).rstrip("`")
    return shown.endswith(wanted) and (len(shown) - len(wanted) < 4 or "```" in block)


def _passages(blocks: list[tuple[str, bool]], headings: set[str]) -> list[_Passage]:
    """A passage ends at a heading or when it is long enough, but code stays with the words before it."""
    passages: list[_Passage] = []
    heading = ""
    for block, is_code in blocks:
        starts_section = not is_code and (block in headings or re.match(r"#{1,6} ", block))
        heading = block[:200] if starts_section else heading
        limit = _KEPT_CHARS if is_code else _PASSAGE_CHARS
        if starts_section or not passages or len(passages[-1].text) > limit:
            passages.append(_Passage(heading, block))
        else:
            passages[-1].text += f"\n\n{block}"
    return passages
