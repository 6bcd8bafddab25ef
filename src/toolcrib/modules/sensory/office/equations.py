"""Office's equations (OMML), which the libraries skip, as runs of plain text."""

from lxml import etree

from toolcrib.modules.sensory.markup import Element
from toolcrib.modules.sensory.notation import grouped

_M = "{http://schemas.openxmlformats.org/officeDocument/2006/math}"
_ON_A_SLIDE = "{http://schemas.microsoft.com/office/drawing/2010/main}m"


def write_out_equations(root: Element, namespace: str) -> None:
    """Each equation becomes a run in that namespace, Word's or the slides'."""
    for wrapper in list(root.iter(f"{_M}oMathPara", _ON_A_SLIDE)):
        wrapper.tag = "equation-wrapper"
    for equation in list(root.iter(f"{_M}oMath")):
        run = root.makeelement(f"{{{namespace}}}r")
        etree.SubElement(run, f"{{{namespace}}}t").text = _linear(equation).strip()
        equation.getparent().replace(equation, run)
    etree.strip_elements(root, f"{_M}oMathParaPr", with_tail=False)
    etree.strip_tags(root, "equation-wrapper")


def _linear(element: Element) -> str:
    def part(name: str) -> str:
        return "".join(map(_linear, element.iterchildren(_M + name)))

    def script(mark: str, name: str) -> str:
        return mark + grouped(text) if (text := part(name)) else ""

    def setting(name: str, default: str) -> str:
        found = element.find(f"*/{_M}{name}")
        return default if found is None else str(found.get(f"{_M}val", ""))

    def each(name: str, separator: str) -> str:
        return separator.join(map(_linear, element.iterchildren(_M + name)))

    following = element.getnext()
    space = " " if following is not None and "".join(following.itertext()).lstrip()[:1].isalnum() else ""
    match str(element.tag).rpartition("}")[2]:
        case "t":
            return (element.text or "").replace("\u200b", "")
        case "sSup" | "sSub" | "sSubSup":
            return grouped(part("e")) + script("_", "sub") + script("^", "sup") + space
        case "limLow" | "limUpp" as limit:
            return part("e") + script("_" if limit == "limLow" else "^", "lim") + space
        case "f":
            bar = " choose " if setting("type", "") == "noBar" else "/"
            return f" {grouped(part('num'))}{bar}{grouped(part('den'))}{space}"
        case "rad":
            degree = grouped(part("deg"))
            return (f"{grouped(part('e'))}^(1/{degree})" if degree else f"√{grouped(part('e'))}") + space
        case "d":
            return setting("begChr", "(") + each("e", setting("sepChr", "|")) + setting("endChr", ")")
        case "nary":
            return f"{setting('chr', '∫')}{script('_', 'sub')}{script('^', 'sup')} {part('e')}"
        case "func":
            return f"{part('fName')} {part('e')}"
        case "acc":
            return part("e") + setting("chr", "\u0302")
        case "bar":
            return f"bar({part('e')})"
        case "m":
            return f"[{each('mr', '; ')}]"
        case "mr" | "eqArr" as rows:
            return each("e", ", " if rows == "mr" else "; ")
    return "".join(map(_linear, element))
