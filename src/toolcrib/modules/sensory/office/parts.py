"""What the formats' readers share."""

import re
from collections.abc import Iterable, Mapping, Sequence

from toolcrib.access.worker import Job
from toolcrib.modules.sensory.document import Document

CHARTS, SMART_ART = r"charts/chart[^/]*\.xml$", r"diagrams/data[^/]*\.xml$"  # the names of their parts


def from_html(html: str) -> str:
    """A link or a picture inside the file has no address that a reader could follow, so only its words stay."""
    return Document(html, whole_page=True).markdown(only_web_addresses=True)


def table(rows: Sequence[Iterable[str]]) -> str:
    """The first row is the header."""
    cells = [[_cell(text) for text in row] for row in rows]
    lines = [cells[0], ["---"] * len(cells[0]), *cells[1:]]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def _cell(text: str) -> str:
    if text.isalnum():
        return text
    text = re.sub(r"\||\\(?=[\\|<])|<(?=[A-Za-z/!])", r"\\\g<0>", text.strip())
    return re.sub(r"\r\n?|[\n\v]", "<br>", text)


def note_left_out(job: Job, counts: Mapping[str, int]) -> None:
    if named := [f"{count} {name}{'s' * (count > 1)}" for name, count in counts.items() if count]:
        job.notice(f"Left out, since they can't be read as text here: {', '.join(named)}.")


def count_parts(names: Iterable[str], pattern: str) -> int:
    return sum(bool(re.search(pattern, name)) for name in names)
