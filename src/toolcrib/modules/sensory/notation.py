"""Writes out formulas and other markup whose letters alone would say something else."""

from toolcrib.modules.sensory.markup import Element, line_of

_DEPTH = 40
_PATTERNS = {
    "msup": "{}^{}",
    "mover": "{}^{}",
    "msub": "{}_{}",
    "munder": "{}_{}",
    "msubsup": "{}_{}^{}",
    "munderover": "{}_{}^{}",
    "mfrac": "{}/{}",
    "mroot": "{}^(1/{})",
}
_SEPARATORS = {"mtable": "; ", "mtr": ", ", "mlabeledtr": ", ", "mmultiscripts": " "}
_UNSEEN = ("annotation", "annotation-xml", "mphantom")
_INVISIBLE_OPERATORS = dict.fromkeys(range(0x2061, 0x2065))


def linearise_notation(root: Element) -> None:
    for formula in root.xpath(".//math[not(ancestor::math)]"):
        text, is_block = _linear(formula, _DEPTH).strip(), formula.get("display") == "block"
        formula.clear(keep_tail=True)
        formula.tag, formula.text = "div" if is_block else "span", text
    for lowered in root.iter("sub"):  # 101₂ is not 1012
        before = lowered.getparent().text if lowered.getprevious() is None else lowered.getprevious().tail
        if (before or "")[-1:].isdigit():
            lowered.text = "_" + (lowered.text or "")


def _linear(element: Element, depth: int) -> str:
    """MathML on one line, as in 2^8 or (a+b)/2."""
    tag = element.tag
    if tag in _UNSEEN:
        return ""
    if tag == "mspace":
        return " "
    if not (len(element) and depth):
        text = line_of(element).translate(_INVISIBLE_OPERATORS)
        is_word = tag == "mtext" or (tag in ("mi", "mo") and len(text) > 1 and text.isalpha())
        text = f" {text} " if is_word else text
        return f"√{grouped(text)}" if tag == "msqrt" else text
    parts = [_linear(child, depth - 1) for child in element]
    if tag == "mfrac" and element.get("linethickness", "1").rstrip("ptxem") == "0":
        return " choose ".join(map(grouped, parts))
    if tag in _PATTERNS and _PATTERNS[tag].count("{}") == len(parts):
        text = _PATTERNS[tag].format(*map(grouped, parts))
        # Without the spaces, 2½ would read as 21/2, and x²y as x^2y.
        before = " " if tag == "mfrac" and _is_operand(element.getprevious()) else ""
        return before + text + (" " if _is_operand(element.getnext()) else "")
    if tag == "mfenced":
        return f"{element.get('open', '(')}{', '.join(parts)}{element.get('close', ')')}"
    text = _SEPARATORS.get(tag, "").join(parts)
    return f"√{grouped(text)} " if tag == "msqrt" else f"[{text}]" if tag == "mtable" else text


def _is_operand(element: Element) -> bool:
    return element is not None and element.tag not in ("mo", *_UNSEEN)


def grouped(text: str) -> str:
    text = text.strip()
    is_bracketed = text.startswith("(") and text.find(")") == len(text) - 1
    return text if len(text) < 2 or text.replace(".", "").isdigit() or is_bracketed else f"({text})"
