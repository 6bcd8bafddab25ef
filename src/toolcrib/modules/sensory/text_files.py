"""The tool that reads a text file."""

from typing import Annotated

from toolcrib.context import ReadContext
from toolcrib.core.errors import ToolError
from toolcrib.core.limits import FILE_BYTES
from toolcrib.core.tool import Arg, Result, tool


@tool(outside=True)
def read_sensory_read_file(
    ctx: ReadContext,
    file_path: Annotated[str, Arg("From the folder where the server started", max_length=4096)],
    max_size_kb: Annotated[int, Arg("A larger file is refused", minimum=1, maximum=FILE_BYTES // 1024)] = 500,
    encoding: Annotated[str, Arg("Such as utf-16 or cp1252", max_length=40)] = "utf-8",
) -> Result:
    """Read a text file. A long one comes in pages."""
    try:
        content = ctx.files.read_bytes(file_path, max_size_kb * 1024)
    except ToolError as problem:
        if problem.code == "too_large" and max_size_kb * 1024 < FILE_BYTES:
            raise ToolError("too_large", f"{problem.message} Raise `max_size_kb` to read it.") from problem
        raise
    try:
        text = content.decode(encoding)
    except LookupError as problem:
        raise ToolError("invalid_arguments", f"{encoding!r} is not a text encoding.") from problem
    except ValueError as problem:
        raise _not_text(file_path, encoding) from problem
    if "\0" in text or text.startswith("%PDF-"):
        raise _not_text(file_path, encoding)
    text = text.removeprefix("\ufeff").replace("\r\n", "\n")
    return {"path": str(ctx.files.resolve(file_path)), "size_bytes": len(content), "content": text}


def _not_text(file_path: str, encoding: str) -> ToolError:
    return ToolError(
        "unsupported",
        f"{file_path} is binary, or its text is not {encoding}. Name its `encoding`, such as utf-16 or cp1252, "
        "or use read_sensory_extract_pdf or read_sensory_extract_image.",
    )
