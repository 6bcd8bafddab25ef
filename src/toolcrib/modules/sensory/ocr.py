"""The tool that reads the text in a picture."""

import os
import re
import shutil
import subprocess
from functools import partial
from typing import Annotated

from toolcrib.access.deadline import Deadline
from toolcrib.access.environment import minimal_environment
from toolcrib.context import ReadContext
from toolcrib.core.errors import ToolError
from toolcrib.core.tool import Arg, Result, tool
from toolcrib.modules.sensory.downloads import bytes_of
from toolcrib.modules.sensory.reading import parsed
from toolcrib.modules.sensory.waiting import heartbeat

_SECONDS = 120


@tool(outside=True)
def read_sensory_extract_image(
    ctx: ReadContext,
    file_path: Annotated[str, Arg("A picture or a scanned PDF: a path, or a URL", max_length=16_000)],
    language: Annotated[str, Arg("Tesseract's name for it, such as deu or eng+fra", max_length=100)] = "eng",
    page: Annotated[int, Arg("Of a PDF or a TIFF, from 1", minimum=1, maximum=100_000)] = 1,
) -> Result:
    """Read the text in a picture by OCR, and give the picture's size and format."""
    if not re.fullmatch(r"\w+(\+\w+)*", language, re.ASCII):
        raise ToolError("invalid_arguments", "`language` is a Tesseract name such as eng, deu or chi_sim+eng.")
    facts = parsed(ctx, "pictures:for_ocr", bytes_of(ctx, file_path), page)
    png = facts.pop("png")
    program = shutil.which("tesseract") or shutil.which(
        os.path.expandvars(r"%PROGRAMFILES%\Tesseract-OCR\tesseract.exe")
    )
    if not program:
        raise ToolError(
            "missing_dependency",
            "OCR needs the tesseract program: `apt install tesseract-ocr`, `brew install tesseract` "
            "or `winget install UB-Mannheim.TesseractOCR`.",
            **facts,
        )
    text = _recognise(ctx, program, png, language)
    if not text:
        ctx.notice("OCR found no text in the picture.")
    return facts | {"text": text}


def _recognise(ctx: ReadContext, program: str, png: bytes, language: str) -> str:
    deadline = Deadline(_SECONDS, "OCR", heartbeat(ctx, "Reading the picture"))
    environment = minimal_environment("TESSDATA_PREFIX") | {"OMP_THREAD_LIMIT": "1"}
    # Mode 3 finds columns and paragraphs, but can miss a lone word, which mode 6 reads.
    for segmentation in ("3", "6"):
        command = [program, "stdin", "stdout", "-l", language, "--psm", segmentation]
        process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE, env=environment
        )
        try:
            output, errors = deadline.run(partial(process.communicate, png))
        finally:
            process.kill()
        if b"Failed loading language" in errors:
            raise ToolError(
                "missing_dependency",
                f"Tesseract has no data for '{language}'. `tesseract --list-langs` shows what it has; "
                "install more with `apt install tesseract-ocr-deu` (and so on) or `brew install tesseract-lang`.",
            )
        if process.returncode:
            raise ToolError("upstream_error", f"Tesseract failed: {errors.decode('utf-8', 'replace')[-300:]}")
        if text := output.decode("utf-8", "replace").replace("\r\n", "\n").strip():
            return text
    return ""
