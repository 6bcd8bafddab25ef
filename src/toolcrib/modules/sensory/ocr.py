"""The tool that reads the text in a picture."""

import os
import re
import shutil
import subprocess
from functools import partial
from statistics import fmean
from typing import Annotated, NamedTuple

from toolcrib.access.deadline import Deadline
from toolcrib.access.environment import minimal_environment
from toolcrib.context import ReadContext
from toolcrib.core.errors import ToolError
from toolcrib.core.tool import Arg, Result, tool
from toolcrib.modules.sensory.downloads import bytes_of
from toolcrib.modules.sensory.reading import parsed
from toolcrib.modules.sensory.waiting import heartbeat

_SECONDS = 120
_SURE = 60
_TEXT_AND_TABLE = ("-c", "tessedit_create_txt=1", "-c", "tessedit_create_tsv=1")
_TABLE_ROW = re.compile(r"^(?:\w+\t){10}(\S+)\t(.*)\n", re.MULTILINE)


@tool(outside=True)
def read_sensory_extract_image(
    ctx: ReadContext,
    file_path: Annotated[str, Arg("A picture or a scanned PDF: a path, or a URL", max_length=16_000)],
    language: Annotated[str, Arg("Tesseract's name for it, such as deu or eng+fra", max_length=100)] = "eng",
    page: Annotated[int, Arg("Of a PDF or a TIFF, from 1", minimum=1, maximum=100_000)] = 1,
    password: Annotated[str, Arg("For a locked PDF", max_length=1000)] = "",
) -> Result:
    """Read the text in a picture by OCR, and give the picture's size and format."""
    if not re.fullmatch(r"\w+(\+\w+)*", language, re.ASCII):
        raise ToolError("invalid_arguments", "`language` is a Tesseract name such as eng, deu or chi_sim+eng.")
    facts = parsed(ctx, "pictures:for_ocr", bytes_of(ctx, file_path), page, password)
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
    read = partial(_recognise, Deadline(_SECONDS, "OCR", heartbeat(ctx, "Reading the picture")), program, language)
    best = read(png)
    for degrees in (180, 90, 270):  # it may have been scanned upside down or on its side
        if not best.text or best.confidence >= _SURE:
            break
        other = read(parsed(ctx, "pictures:turned", png, degrees)["png"])
        best = other if other.confidence >= _SURE and len(other.text) > len(best.text) / 2 else best
    if not best.text:
        ctx.notice("OCR found no text in the picture.")
    elif best.confidence < _SURE:
        ctx.notice("OCR is unsure of most of this text. The picture may be blurred, or in another `language`.")
    return facts | {"text": best.text}


class _Reading(NamedTuple):
    text: str
    confidence: float  # the words' mean, out of 100


def _recognise(deadline: Deadline, program: str, language: str, png: bytes) -> _Reading:
    environment = minimal_environment("TESSDATA_PREFIX") | {"OMP_THREAD_LIMIT": "1"}
    # Mode 3 finds columns and paragraphs, but can miss a lone word, which mode 6 reads.
    for segmentation in ("3", "6"):
        command = [program, "stdin", "stdout", "-l", language, "--psm", segmentation, *_TEXT_AND_TABLE]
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
        if (reading := _reading(output.decode("utf-8", "replace").replace("\r\n", "\n"))).text:
            return reading
    return _Reading("", 0)


def _reading(output: str) -> _Reading:
    """The output is the text, and a table with a row for each word."""
    scores = [float(score) for score, word in _TABLE_ROW.findall(output) if word.strip() and score[0].isdigit()]
    return _Reading(_TABLE_ROW.sub("", output).strip(), fmean(scores or [100]))
