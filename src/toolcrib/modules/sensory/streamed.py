"""React sends the slow parts of a page last and hidden, with a script that moves each to its place."""

import re
from itertools import takewhile

from toolcrib.modules.sensory.markup import Element

_SEGMENT = re.compile(r"(.*)S:([0-9a-f]+)")
_END = "data-end-of-fallback"


def with_marked_fallbacks(html: str) -> str:
    """A comment ends what is shown meanwhile, and the parser keeps no comments."""
    return html.replace("<!--/$-->", f"<template {_END}></template>") if "<!--$?-->" in html else html


def put_in_place(body: Element) -> bool:
    """Do what the scripts would. False if some part has no place, and so stays hidden."""
    places = {place.get("id"): place for place in body.iter("template")}
    all_placed = True
    for segment in body.xpath(".//*[@hidden]/descendant-or-self::*[contains(@id, 'S:')]"):
        if not (name := _SEGMENT.fullmatch(segment.get("id"))):
            continue
        boundary = places.pop(f"{name[1]}B:{name[2]}", None)
        place = places.pop(f"{name[1]}P:{name[2]}", None) if boundary is None else boundary
        if place is None or segment in place.iterancestors():
            all_placed = False
            continue
        parent = place.getparent()
        if boundary is not None and any(each.get(_END) is not None for each in place.itersiblings("template")):
            for fallback in list(takewhile(lambda each: each.get(_END) is None, place.itersiblings())):
                parent.remove(fallback)
            place.tail = None
        after, place.tail = place.tail or "", segment.text
        for child in list(segment):
            place.addnext(child)
            place = child
        place.tail = (place.tail or "") + after
    return all_placed
