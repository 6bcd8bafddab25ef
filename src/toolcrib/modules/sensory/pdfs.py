"""The tool that reads a PDF."""

from typing import Annotated

from toolcrib.context import ReadContext
from toolcrib.core.tool import Arg, Result, tool
from toolcrib.modules.sensory.downloads import bytes_of
from toolcrib.modules.sensory.reading import parsed


@tool(outside=True)
def read_sensory_extract_pdf(
    ctx: ReadContext,
    file_path: Annotated[str, Arg("A path, or a URL", max_length=16_000)],
    max_pages: Annotated[int, Arg("How many pages", minimum=1, maximum=10_000)] = 50,
    first_page: Annotated[int, Arg("Where to start, from 1", minimum=1, maximum=1_000_000)] = 1,
    password: Annotated[str, Arg("For a locked file", max_length=1000)] = "",
    layout: Annotated[bool, Arg("Keep indentation and table columns; false is bare lines")] = True,
) -> Result:
    """Get the text of a PDF, in reading order. Says when it is scanned or locked, and where to go on."""
    return parsed(ctx, "pdf.reader:read_pdf", bytes_of(ctx, file_path), max_pages, first_page, password, layout)
