"""Puts right-to-left text, which a PDF holds as it is seen, back in the order in which it is read."""

import re
import unicodedata

RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")
# Over one class for each glyph: R and L letters, Digits, Separators and Units of numbers, and Neutrals.
_CLASSES = {"R": "R", "AL": "R", "L": "L", "EN": "D", "AN": "D", "CS": "S", "ES": "S", "ET": "U"}
_LEFT_TO_RIGHT_RUN = re.compile(r"L(?:[^R]*[LD])?|U*D(?:S?D)*(?:L(?:[^R]*[LD])?|U*)")
_RIGHT_TO_LEFT_RUN = re.compile(r"R(?:[^L]*R)?")
_PRESENTATION_FORM = re.compile("[\ufb1d-\ufdff\ufe70-\ufefc]")
_OPENING, _CLOSING = str.maketrans(")]}", "([{"), str.maketrans("([{", ")]}")


def is_right_to_left(text: str) -> bool:
    return 2 * len(RIGHT_TO_LEFT.findall(text)) > sum(map(str.isalpha, text))


def logical(seen: list[str], page_is_right_to_left: bool) -> str:
    """`seen` has a line's glyphs from left to right."""
    glyphs = _with_marks(seen)
    letters = re.sub("[^RL]", "", _classes(glyphs))
    ends = letters[:1] + letters[-1:]
    if ends == "RR" or is_right_to_left("".join(glyphs)) or ("R" in ends and page_is_right_to_left):
        glyphs = _backwards(glyphs)
    else:
        for run in _RIGHT_TO_LEFT_RUN.finditer(_classes(glyphs)):
            glyphs[run.start() : run.end()] = _backwards(glyphs[run.start() : run.end()])
    text = _PRESENTATION_FORM.sub(lambda form: unicodedata.normalize("NFKC", form[0]), "".join(glyphs))
    # Some programs name a bracket by its meaning and some by its shape. The spaces around it tell which way it faces.
    text = re.sub(r"(?<!\S)[)\]}](?=\w)", lambda bracket: bracket[0].translate(_OPENING), text)
    return re.sub(r"(?<=\S)[(\[{](?=[.,:;!?،؛؟]*(?:\s|$))", lambda bracket: bracket[0].translate(_CLOSING), text)


def _is_mark(glyph: str) -> bool:
    return all(map(unicodedata.combining, glyph))


def _with_marks(seen: list[str]) -> list[str]:
    """Each vowel mark joined to a letter: it is drawn from the left part of its own."""
    glyphs, marks = [], ""
    for glyph in seen:
        if _is_mark(glyph):
            marks += glyph
        elif glyph == " ":
            glyphs.append(glyph)
        else:
            glyphs.append(glyph + marks)
            marks = ""
    return [*glyphs[:-1], "".join(glyphs[-1:]) + marks]


def _backwards(glyphs: list[str]) -> list[str]:
    """From right to left, except within numbers and Latin words."""
    kept = list(glyphs)
    for run in _LEFT_TO_RIGHT_RUN.finditer(_classes(glyphs)):
        kept[run.start() : run.end()] = reversed(glyphs[run.start() : run.end()])
    return kept[::-1]


def _classes(glyphs: list[str]) -> str:
    return "".join(_CLASSES.get(unicodedata.bidirectional(glyph[0]), "N") for glyph in glyphs)
