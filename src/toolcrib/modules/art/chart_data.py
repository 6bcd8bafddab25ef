"""Reading a chart's title, labels and numbers from its description."""

import csv
import re
from dataclasses import dataclass, field

from toolcrib.core.errors import ToolError
from toolcrib.modules.art.diagram import unquote
from toolcrib.modules.art.diagram_text import split_list

MAX_POINTS, MAX_SERIES, MAX_LABEL = 400, 8, 120

_NUMBER = (
    r"(?P<sign>[-+−–]?)(?P<currency>[$€£¥₹]?)(?P<inner_sign>[-−]?)"
    r"(?P<digits>(?:[0-9]{1,3}(?:,[0-9]{3}){1,6}|[0-9]{1,30})(?:\.[0-9]{1,30})?|\.[0-9]{1,30})(?P<power>[eE][-+]?[0-9]{1,2})?"
    r"(?P<scale>(?:[kKMB]|bn| thousand| million| billion)\b)? ?(?P<unit>[%€]|°[CF]?|[A-Za-zµ][A-Za-z/]{0,11})?"
)
_ALONE = re.compile(_NUMBER)
_LABEL_FIRST = re.compile(rf"(?P<label>.+?)(?: ?[:=：\t] ?| - | \(| |(?<=[^\x00-\u2e7f])){_NUMBER}\)?")
_NUMBER_FIRST = re.compile(rf"{_NUMBER} (?P<label>.+)")
_BARE_PAIR = r"[^\W\d]\w{0,40}(?: ?[:=] ?| )[-$]?\d(?:[\d.]|,(?=\d{3})){0,30}[%kKMB]?"
_POINT = r"[(\[](-?[\d.]{1,30}), ?(-?[\d.]{1,30})[)\]]"
_SCALES = {"k": 1e3, "thousand": 1e3, "m": 1e6, "million": 1e6, "b": 1e9, "bn": 1e9, "billion": 1e9}
_GAPS = ("", "-", "n/a", "na", "nan", "null", "none")
_RULE = re.compile(r"[-|:+ ]+")
_LABEL_COLON = re.compile(r"(?!(?<=\d):\d\d(?!\d)):(?: |\W{0,2}\d)")  # not the one in 12:30 or std::sort
_CALENDAR = {
    "weekday": "monday tuesday wednesday thursday friday saturday sunday",
    "month": "january february march april may june july august september october november december",
}
# What people call a table's first column.
_HEADINGS = {
    "day", "date", "time", "hour", "week", "month", "quarter", "year", "period", "name", "label", "category", "item",
    "type", "group", "region", "country", "city", "product", "team", "service", "host", "endpoint", "version",
}  # fmt: skip
_FORM = "Write the data as 'bar chart of Sales: Q1 120, Q2 -15.5', or as a CSV or Markdown table under that heading."


@dataclass
class ChartData:
    title: str
    labels: list[str]
    series: dict[str, list[float | None]]
    prefix: str = ""
    suffix: str = ""
    notices: list[str] = field(default_factory=list)

    @property
    def values(self) -> list[float]:
        return [value for values in self.series.values() for value in values if value is not None]

    def show(self, value: float) -> str:
        size = abs(value)
        digits = f"{size:,.10g}"
        for least, divisor, letter in ((1e15, 0, ""), (1e12, 1e12, "T"), (1e9, 1e9, "B"), (1e6, 1e6, "M")):
            if size >= least:
                short = f"{size / divisor:.10g}{letter}" if divisor else f"{size:.10g}"
                digits = short if len(short) <= 6 or size >= 1e10 else digits
                break
        return f"{'-' * (value < 0)}{self.prefix}{digits}{self.suffix}"


class _Numbers:
    """Reads numbers, and remembers the units that they came with."""

    def __init__(self) -> None:
        self.units: set[tuple[str, str]] = set()

    def of(self, found: re.Match[str]) -> float:
        if found["currency"] or found["unit"]:
            self.units.add((found["currency"], found["unit"] or ""))
        size = float(found["digits"].replace(",", "") + (found["power"] or ""))
        size *= _SCALES.get((found["scale"] or "").strip().lower(), 1)
        return -size if found["inner_sign"] or found["sign"] not in ("", "+") else size

    def cell(self, row: list[str], column: int) -> float | None:
        if found := _ALONE.fullmatch(row[column]):
            return self.of(found)
        if row[column].lower() in _GAPS:
            return None
        raise ToolError(
            "invalid_arguments",
            f"{row[column][:60]!r} in the row {row[0][:60]!r} is not a number such as 1,200.5. A table has at most "
            "one row of headings, labels in its first column, and numbers or empty cells in the others.",
        )


def _items(line: str) -> list[str]:
    """Split a line into its labelled values."""
    if line[:1] + line[-1:] in ("[]", "{}"):
        line = line[1:-1].strip()
    if re.fullmatch(rf"(?:{_POINT}[,; ]*)+", line):
        return [f"{x} = {y}" for x, y in re.findall(_POINT, line)]
    if "," in line and not re.search(r"[^\d,. -]|, ", line):
        return line.split(",")
    if ambiguous := re.search(r"(?<![\w.])\d+,\d{1,2}(?=[;,%]| ?€|$)", line):
        raise ToolError("invalid_arguments", f"{ambiguous[0]!r} is ambiguous. Write decimals with a point, as in 1.5.")
    line = re.sub(r", and |(?:(?<=[\d%)])|(?<=\d[kKMB])) and (?=[^,]{1,200}$)", ", ", line)
    if re.fullmatch(rf"(?:{_BARE_PAIR} )+{_BARE_PAIR}", line):  # "Mon 3 Tue 5", "a=1 b=2"
        return re.findall(_BARE_PAIR, line)
    # The comma in 1,200 separates nothing.
    shielded = re.sub(r"(?<=\d),(?=\d{3}(?![\d:=]))", "\0", line)
    return [item.replace("\0", ",") for item in split_list(shielded)]


def _table(lines: list[str]) -> list[list[str]] | None:
    """The cells of a CSV, TSV or Markdown table, if that is what the lines are."""
    lines = [line for line in lines if not _RULE.fullmatch(line)]
    delimiter = next((mark for mark in "|\t;," if all(mark in line for line in lines)), None)
    if len(lines) < 2 or not delimiter:
        return None
    trimmed = [line.removeprefix("|").removesuffix("|") if delimiter == "|" else line for line in lines]
    rows = [[cell.strip() for cell in row] for row in csv.reader(trimmed, delimiter=delimiter, skipinitialspace=True)]
    # In "Rent: 1,200" and "a 1, b 2" the commas don't make columns.
    if delimiter in ",;" and any(_LABEL_COLON.search(row[0]) for row in rows):
        return None
    if delimiter == "," and all(re.search(r"[ =]\W?\d{1,3},\d{3}\b", line) for line in lines):
        return None
    rows = _without_blanks(rows)
    numeric = any(_ALONE.fullmatch(cell) for row in rows[1:] for cell in row[1:])
    return rows if numeric and len(rows[0]) > 1 else None


def _without_blanks(rows: list[list[str]]) -> list[list[str]]:
    """Drops the wholly empty rows and columns that a spreadsheet exports. The column of labels always stays."""
    used = {0} | {column for row in rows for column, cell in enumerate(row) if cell}
    filled = (row for row in rows if row[0] or any(cell.lower() not in _GAPS for cell in row))
    return [[cell for column, cell in enumerate(row) if column in used] for row in filled]


def _label_form(label: str) -> str:
    """What a label is an instance of, where that is plain: a weekday, a month, or a pattern with digits."""
    for form, names in _CALENDAR.items():
        if len(label) > 2 and any(name.startswith(label.lower().rstrip(".")) for name in names.split()):
            return form
    return "digits" if any(map(str.isdigit, label)) else ""


def _is_header(first: list[str], rest: list[list[str]]) -> bool | None:
    """Whether a table's first row names its columns. None when it could as well be data."""
    cells = [_ALONE.fullmatch(cell) for cell in first[1:] if cell.lower() not in _GAPS]
    if not first[0] or not all(cells):
        return True
    # In "day,2xx,4xx" and "size,1x,2x" the first row's units are in no other row.
    units = {found["unit"] for row in rest for cell in row[1:] if (found := _ALONE.fullmatch(cell))}
    if any(found and found["unit"] and found["unit"] not in units for found in cells):
        return True
    signs = [
        len(cells) > 1,
        first[0].lower().removesuffix("s") in _HEADINGS,
        all(re.fullmatch(r"(19|20)\d\d", cell) for cell in first[1:]),
    ]
    if sum(signs) > 1:  # one alone may be chance, as in "day,5" above "night,6"
        return True
    forms = {_label_form(row[0]) for row in rest}
    if len(forms) == 1 and "" not in forms:
        return len(cells) > 1 and _label_form(first[0]) not in forms
    return None if len(cells) > 1 else False


def _from_table(rows: list[list[str]], numbers: _Numbers, ruled: bool) -> ChartData:
    """`ruled` says that a Markdown rule stands under the first row."""
    has_header = ruled or _is_header(rows[0], rows[1:])
    doubt = f"The first row, {rows[0][0][:40]!r}, was read as data. If it names the series, empty its first cell."
    names = rows.pop(0)[1:] if has_header else [f"Series {place}" for place in range(1, len(rows[0]))]
    if odd := next((row for row in rows if len(row) != len(names) + 1), None):
        raise ToolError("invalid_arguments", f"The row {odd[:8]} should have {len(names) + 1} cells.")
    if len(set(names)) < len(names):
        raise ToolError("invalid_arguments", "Two columns have the same heading. Rename one.")
    series = {name: [numbers.cell(row, place) for row in rows] for place, name in enumerate(names, 1)}
    title = names[0] if has_header and len(names) == 1 else ""
    return ChartData(title, [row[0] for row in rows], series, notices=[doubt] * (has_header is None))


def _pairs(items: list[str], numbers: _Numbers) -> list[tuple[str, float]]:
    if too_long := next((item for item in items if len(item) > MAX_LABEL + 40), None):
        raise ToolError("too_large", f"The label {too_long[:40]!r}… is over {MAX_LABEL} characters. Shorten it.")
    # "2020 15" and "10 apples" also look like one number; a unit shared by all tells the second from "10 kg".
    alone = [found for item in items if (found := _ALONE.fullmatch(item))]
    if len(alone) == len(items) and len({found["unit"] for found in alone}) <= 1:
        return [(str(place), numbers.of(found)) for place, found in enumerate(alone, 1)]
    pairs = []
    for item in items:
        counted = re.sub(r"^([\d.,]+) ", r"\1  ", item)  # so that the label's first word isn't read as a unit
        if not (found := _LABEL_FIRST.fullmatch(item) or _NUMBER_FIRST.fullmatch(counted)):
            raise ToolError("invalid_arguments", f"Can't read a label and a number from {item[:60]!r}. {_FORM}")
        if re.search(r"[:=] ?\W?\d[^ ]* .*[:=]", item):
            raise ToolError(
                "invalid_arguments", f"{item[:60]!r} seems to hold several values. Put commas between them."
            )
        pairs.append((unquote(found["label"]), numbers.of(found)))
    return pairs


def _from_lines(lines: list[str], numbers: _Numbers) -> ChartData:
    named = [re.fullmatch(r"([^:,]{1,120}): (.+)", line) for line in lines]
    lists = {found[1]: _items(found[2]) for found in named if found}
    # In "Jan: 1, Feb: 2" the first word labels a value, not a series.
    runs_on = any(":" in items[-1] and ":" not in items[0] for items in lists.values())
    if runs_on or len(lines) == 1 or len(lists) < len(lines) or any(len(items) < 2 for items in lists.values()):
        pairs = _pairs([item for line in lines for item in _items(line)], numbers)
        return ChartData("", [label for label, _ in pairs], {"Value": [value for _, value in pairs]})
    # One series a line, perhaps with a line of labels.
    labels = next((lists.pop(name) for name in list(lists) if name.lower() in ("labels", "x", "categories")), None)
    read = {name: _pairs(items, numbers) for name, items in lists.items()}
    if labels and any(len(pairs) != len(labels) for pairs in read.values()):
        raise ToolError("invalid_arguments", f"There are {len(labels)} labels, so each series needs as many values.")
    if any(len(dict(pairs)) < len(pairs) for pairs in read.values()):
        raise ToolError("invalid_arguments", "A series has two values for one label.")
    keys = list(dict.fromkeys(label for pairs in read.values() for label, _ in pairs))
    series = {name: list(map(dict(pairs).get, keys)) for name, pairs in read.items()}
    return ChartData("", [unquote(label) for label in labels or keys], series)


def _split_heading(first: str, more_lines: bool) -> tuple[str, str]:
    """What follows the words "bar chart", as a title and the start of the data."""
    lead = (
        r"(?i)^[ ,:-]*(?:(?:of|for|showing|with|comparing|titled|called|title:?)(?: |$))?"
        r"(?:(?:the )?(?:values|data)(?=:| [-\d\[]|$))?"
    )
    first = first.strip() if first.lstrip().startswith(":") else re.sub(lead, "", first).strip()
    if quoted := re.match(r'"([^"]+)" ?(?::|with\b(?: values| data)?:?|$)(?! ?[-\d.]+(?:,|$))', first):
        return quoted[1], first[quoted.end() :]
    title, colon, rest = first.partition(":")
    if more_lines and not title and not re.search(r"[,|\t]|[:= ]\W?\d{1,3}\W?$|: ?\d", rest):
        return rest, ""
    # In "of apples: 3, pears: 5" the first colon belongs to the data.
    starts_with_value = _ALONE.fullmatch(rest.split(", ")[0].strip()) and ":" in rest
    if colon and not (title and starts_with_value):
        return re.sub(r"(?i) with (?:values|data)$", "", title), rest
    if listed := re.fullmatch(r"(?i)(.{1,120}?) with (?:values |data )?(.*\d.*)", first):
        return listed[1], listed[2]
    return (first, "") if more_lines and not colon else ("", first)


def _unindented(lines: list[str]) -> list[str]:
    """In a TSV table, a tab at either end of a line stands beside an empty cell. Elsewhere it is only space."""
    is_tsv = len({line.count("\t") for line in lines}) == 1 and any("\t" in line.strip() for line in lines)
    if is_tsv and not all(line.startswith("\t") for line in lines):
        return lines
    return [line.strip() for line in lines]


def parse_chart(lines: list[str]) -> ChartData:
    """`lines[0]` is the rest of the line that names the kind of chart."""
    title, rest = _split_heading(lines[0], len(lines) > 1)
    body = [line for line in (rest.strip(), *_unindented(lines[1:])) if line]
    body = [re.sub(r"^[-*•] (?![,|])", "", line).removesuffix(".") for line in body]
    if body and (stated := re.fullmatch(r"(?i)title: (.+)", body[0])):
        title, body = stated[1], body[1:]
    if not any(character.isdigit() for line in body for character in line):
        raise ToolError("invalid_arguments", f"The chart has no numbers, and none will be made up. {_FORM}")
    numbers = _Numbers()
    if rows := _table(body):
        data = _from_table(rows, numbers, ruled=bool(_RULE.fullmatch(body[1])))
        if ";" in body[0] and (figure := re.search(r"\d+,\d{3}\b", "\n".join(body))):
            data.notices.append(f"The comma in {figure[0]} was read as marking thousands. Write decimals with a point.")
    else:
        data = _from_lines([line for whole in body for line in re.split(r"; (?=[^:,;]{1,40}: )", whole)], numbers)
    title = unquote(title) or data.title
    data.title = title[:1].upper() + title[1:] if title.islower() else title
    if not data.values:
        raise ToolError("invalid_arguments", f"The chart has no numbers. {_FORM}")
    if len(data.labels) * len(data.series) > MAX_POINTS or len(data.series) > MAX_SERIES:
        raise ToolError("too_large", f"A chart can have {MAX_POINTS} values in {MAX_SERIES} series.")
    if max(map(len, (data.title, *data.labels, *data.series))) > MAX_LABEL:
        raise ToolError("too_large", f"A chart's title and labels can have {MAX_LABEL} characters each.")
    if data.labels[-1].lower() in ("total", "grand total", "sum"):
        data.notices.append(f"{data.labels[-1]!r} is drawn like any other value. Leave it out if it adds up the rest.")
    if len({(prefix, unit.removesuffix("s") or unit) for prefix, unit in numbers.units}) > 1:
        units = ", ".join(sorted(prefix + unit for prefix, unit in numbers.units))
        raise ToolError(
            "invalid_arguments", f"The values have different units ({units}), but share one scale. Use one."
        )
    data.prefix, unit = max(numbers.units, default=("", ""))
    data.suffix = f" {unit}" if unit[:1].isalpha() else unit
    return data
