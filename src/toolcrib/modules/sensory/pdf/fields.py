"""What was filled in on a page. A form's values lie over the page, and are no part of its text."""

from collections.abc import Callable, Iterator
from ctypes import POINTER, c_ushort, cast, create_string_buffer
from typing import Any

import pypdfium2.raw as pdfium

from toolcrib.modules.sensory.pdf.phrases import Phrase, turned

_TICKED = (pdfium.FPDF_FORMFIELD_CHECKBOX, pdfium.FPDF_FORMFIELD_RADIOBUTTON)
_TYPED = (pdfium.FPDF_FORMFIELD_TEXTFIELD, pdfium.FPDF_FORMFIELD_COMBOBOX, pdfium.FPDF_FORMFIELD_LISTBOX)
_UNSEEN = pdfium.FPDF_ANNOT_FLAG_HIDDEN | pdfium.FPDF_ANNOT_FLAG_NOVIEW


def filled_in(page: Any, turn: int, printed: list[Phrase]) -> Iterator[Phrase]:
    """Each value in square brackets, on the line of its label or else after the field's name."""
    box = pdfium.FS_RECTF()
    for index in range(pdfium.FPDFPage_GetAnnotCount(page)):
        annotation = pdfium.FPDFPage_GetAnnot(page, index)
        try:
            value = _value(page.formenv, annotation)
            name = _string(pdfium.FPDFAnnot_GetFormFieldName, page.formenv, annotation) if page.formenv else ""
            pdfium.FPDFAnnot_GetRect(annotation, box)
        finally:
            pdfium.FPDFPage_CloseAnnot(annotation)
        if value is None:
            continue
        (x, far_x), (y, far_y) = sorted((box.left, box.right)), sorted((box.bottom, box.top))
        left, right, bottom = turned(turn, x, y, far_x, far_y)
        top = bottom - (far_x - x if turn % 2 else far_y - y)
        beside = (phrase for phrase in printed if top < phrase.baseline - phrase.size / 3 < bottom)
        label = min(beside, key=lambda phrase: min(abs(left - phrase.right), abs(phrase.left - right)), default=None)
        place = label or Phrase("", 0, 0, min(bottom, top + 10), 10, printed[-1].order if printed else 0)
        text = f"[{' '.join(value.split()) or ' '}]"
        text = f"{name}: {text}" if name and not label else text
        yield Phrase(text, left, min(right, left + len(text) * place.size / 2), place.baseline, place.size, place.order)


def _value(form: Any, annotation: Any) -> str | None:
    kind = pdfium.FPDFAnnot_GetSubtype(annotation)
    if pdfium.FPDFAnnot_GetFlags(annotation) & _UNSEEN:
        return None
    if kind == pdfium.FPDF_ANNOT_FREETEXT:  # how a form without fields is filled in
        return _string(pdfium.FPDFAnnot_GetStringValue, annotation, b"Contents") or None
    if kind != pdfium.FPDF_ANNOT_WIDGET:
        return None
    field = pdfium.FPDFAnnot_GetFormFieldType(form, annotation) if form else -1
    if field in _TICKED:
        return "x" if pdfium.FPDFAnnot_IsChecked(form, annotation) else ""
    if field not in _TYPED:  # a button, or a field that its form doesn't list
        return _string(pdfium.FPDFAnnot_GetStringValue, annotation, b"V") or None
    chosen = [
        _string(pdfium.FPDFAnnot_GetOptionLabel, form, annotation, option)
        for option in range(pdfium.FPDFAnnot_GetOptionCount(form, annotation))
        if pdfium.FPDFAnnot_IsOptionSelected(form, annotation, option)
    ]
    return ", ".join(chosen) or _string(pdfium.FPDFAnnot_GetFormFieldValue, form, annotation)


def _string(get: Callable[..., int], *arguments: Any) -> str:
    room = create_string_buffer(size := get(*arguments, None, 0))
    get(*arguments, cast(room, POINTER(c_ushort)), size)
    return room.raw[:-2].decode("utf-16-le", "replace")
