"""Excel workbooks: each sheet as a table."""

import re
from collections.abc import Iterator
from contextlib import closing
from datetime import datetime, time, timedelta
from typing import Any, BinaryIO
from zipfile import ZipFile

from openpyxl import load_workbook
from openpyxl.utils import get_column_letter

from toolcrib.access.worker import Job
from toolcrib.core.errors import ToolError
from toolcrib.modules.sensory.office.parts import CHARTS, count_parts, note_left_out, table

Rows = dict[int, dict[int, str]]  # only the cells that hold something

_CELLS = 10_000_000  # with the blanks between them
# A formula with no result. One whose result is the empty text has the type "str".
_UNCALCULATED = re.compile(rb'<c (?![^<>]*t="str")[^<>]*><f[^<>]*(?:/>|>[^<]*</f>)(?:</c>|<v ?/>|<v></v>)')
_LITERAL = re.compile(r'"[^"]*"|\\.|\[[^\]]*\]')


def to_markdown(job: Job, archive: ZipFile, file: BinaryIO) -> str:
    names = archive.namelist()
    with closing(load_workbook(file, read_only=True, data_only=True, keep_links=False)) as book:
        sheets = [(_heading(sheet), _rows(sheet)) for sheet in book.worksheets]
    if any(_UNCALCULATED.search(archive.read(name)) for name in names if "worksheets/" in name):
        _add_formulas(job, file, [rows for _, rows in sheets])
    left_out = {
        "chart": count_parts(names, CHARTS),
        "picture": count_parts(names, r"^xl/media/."),
        "comment": sum(archive.read(name).count(b"<comment ") for name in names if "comments" in name),
    }
    note_left_out(job, left_out)
    return "\n\n".join(block for heading, rows in sheets for block in (heading, *_blocks(rows)))


def _heading(sheet: Any) -> str:
    return f"## {sheet.title}" + (" (hidden)" if sheet.sheet_state != "visible" else "")


def _cells(sheet: Any) -> Iterator[Any]:
    sheet.reset_dimensions()  # many programs state them wrongly
    return (cell for row in sheet.iter_rows() for cell in row if cell.value is not None)


def _rows(sheet: Any) -> Rows:
    rows: Rows = {}
    for cell in _cells(sheet):
        if (text := _shown(cell)).strip():
            rows.setdefault(cell.row, {})[cell.column] = text
    return rows


def _add_formulas(job: Job, file: BinaryIO, sheets: list[Rows]) -> None:
    """A workbook that a script wrote has formulas, but not their results."""
    job.notice("Some formulas were saved without their results, and are shown as formulas.")
    with closing(load_workbook(file, read_only=True, keep_links=False)) as book:
        for sheet, rows in zip(book.worksheets, sheets, strict=True):
            for cell in _cells(sheet):
                if cell.data_type == "f" and cell.column not in rows.get(cell.row, ()):
                    rows.setdefault(cell.row, {})[cell.column] = str(getattr(cell.value, "text", cell.value))


def _shown(cell: Any) -> str:
    """The stored value in full. A format counts only where it changes the meaning."""
    value = cell.value
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, datetime):
        return value.date().isoformat() if value.time() == time() else value.isoformat(" ", "seconds")
    if isinstance(value, timedelta):  # a total of hours, such as 37:30:00
        minutes, seconds = divmod(round(abs(value).total_seconds()), 60)
        return f"{'-' * (value < timedelta())}{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    if not isinstance(value, int | float):
        return str(value).replace("_x000D_", "\r")  # Excel's escape, which openpyxl leaves
    form = cell.number_format or ""
    if "%" in form and "%" in _LITERAL.sub("", form):
        return f"{value * 100:.15g}%"
    if isinstance(value, int):
        return str(value).zfill(len(form) if not form.strip("0") else 0)  # a postcode keeps its zeros
    return f"{value:.15g}"


def _blocks(rows: Rows) -> Iterator[str]:
    """A lone cell above the table is its title. Empty rows and columns are left out."""
    numbers = sorted(rows)
    if not numbers:
        yield "(empty)"
        return
    start = next((at for at, number in enumerate(numbers[:10]) if len(rows[number]) > 1), 0)
    for number in numbers[:start]:
        yield from rows[number].values()
    columns = sorted({column for number in numbers[start:] for column in rows[number]})
    if len(columns) * len(numbers) > _CELLS:
        corner = f"{get_column_letter(columns[-1])}{numbers[-1]}"
        raise ToolError("too_large", f"A sheet reaches {corner}, which makes a table of over {_CELLS:,} cells.")
    yield table([[rows[number].get(column, "") for column in columns] for number in numbers[start:]])
