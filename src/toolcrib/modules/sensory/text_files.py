"""The tool that reads a text file."""

import codecs
import io
import os
from collections.abc import Iterator
from typing import Annotated, BinaryIO

from toolcrib.context import ReadContext
from toolcrib.core.errors import ToolError
from toolcrib.core.limits import FILE_BYTES
from toolcrib.core.packed import LONG_CHARS, Packed
from toolcrib.core.tool import Arg, Result, tool

_PART_BYTES = 250_000


@tool(outside=True)
def read_sensory_read_file(
    ctx: ReadContext,
    file_path: Annotated[str, Arg("From the folder where the server started", max_length=4096)],
    max_size_kb: Annotated[int, Arg("A larger file is refused", minimum=1, maximum=FILE_BYTES // 1024)] = 500,
    encoding: Annotated[str, Arg("Such as utf-16 or cp1252", max_length=40)] = "utf-8",
) -> Result:
    """Read a text file. A long one comes in pages."""
    try:
        file = ctx.files.open(file_path, max_size_kb * 1024)
    except ToolError as problem:
        if problem.code == "too_large" and max_size_kb * 1024 < FILE_BYTES:
            raise ToolError("too_large", f"{problem.message} Raise `max_size_kb` to read it.") from problem
        raise
    with file:
        try:
            parts = _parts(ctx, file, max_size_kb * 1024, encoding)
            text = Packed(str, parts) if os.fstat(file.fileno()).st_size > LONG_CHARS else "".join(parts)
        except LookupError as problem:
            raise ToolError("invalid_arguments", f"{encoding!r} is not a text encoding.") from problem
        except ValueError as problem:
            raise _not_text(file_path, encoding) from problem
        return {"path": str(ctx.files.resolve(file_path)), "size_bytes": file.tell(), "content": text}


def _parts(ctx: ReadContext, file: BinaryIO, max_bytes: int, encoding: str) -> Iterator[str]:
    """The text a piece at a time, so that a huge log is never in memory whole."""
    "".encode(encoding)  # refuses codecs such as hex
    if codecs.lookup(encoding).name in ("utf-16", "utf-32"):
        # Unlike bytes.decode, a stream's decoder insists on a BOM.
        marked = file.read(4).startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE))
        encoding = codecs.lookup(encoding).name + ("" if marked else "-le")
        file.seek(0)
    decoder = io.IncrementalNewlineDecoder(codecs.getincrementaldecoder(encoding)(), translate=False)
    while True:
        ctx.check_cancelled()
        is_first = not file.tell()
        content = file.read(min(_PART_BYTES, max_bytes - file.tell()))
        text = decoder.decode(content, final=not content)
        if "\0" in text or (is_first and text.startswith("%PDF-")):
            raise ValueError("binary")
        yield (text.removeprefix("\ufeff") if is_first else text).replace("\r\n", "\n")
        if not content:
            return


def _not_text(file_path: str, encoding: str) -> ToolError:
    return ToolError(
        "unsupported",
        f"{file_path} is binary, or its text is not {encoding}. Name its `encoding`, such as utf-16 or cp1252, "
        "or use read_sensory_extract_pdf, read_sensory_extract_document or read_sensory_extract_image.",
    )
