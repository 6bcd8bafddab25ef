"""The tool that reads an office file or an e-book."""

from typing import Annotated

from toolcrib.context import ReadContext
from toolcrib.core.tool import Arg, Result, tool
from toolcrib.modules.sensory.downloads import bytes_of
from toolcrib.modules.sensory.reading import Focus, parsed


@tool(outside=True)
def read_sensory_extract_document(
    ctx: ReadContext,
    file_path: Annotated[str, Arg("A docx, xlsx, pptx or epub file: a path, or a URL", max_length=16_000)],
    focus: Focus = None,
) -> Result:
    """Read a Word document, an Excel spreadsheet, PowerPoint slides or an EPUB e-book as Markdown."""
    return parsed(ctx, "file_text:of_document", bytes_of(ctx, file_path), focus)
