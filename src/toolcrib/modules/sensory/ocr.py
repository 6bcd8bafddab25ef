"""The tool that reads the text in a picture."""

import io
import os
import re
import shutil
import subprocess
from functools import partial
from typing import Annotated

from PIL import Image, ImageOps, ImageStat

from toolcrib.access.deadline import Deadline
from toolcrib.access.environment import minimal_environment
from toolcrib.context import ReadContext
from toolcrib.core.errors import ToolError
from toolcrib.core.tool import Arg, Result, tool
from toolcrib.modules.sensory.downloads import bytes_of
from toolcrib.modules.sensory.waiting import heartbeat

# Not every format that Pillow knows: for EPS it would run Ghostscript.
_FORMATS = ("PNG", "JPEG", "GIF", "WEBP", "BMP", "TIFF", "PPM", "ICO", "JPEG2000", "AVIF")
_MAX_PIXELS = 50_000_000
_ENLARGE_BELOW_PIXELS = 3_000_000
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
    content = bytes_of(ctx, file_path)
    if content.startswith(b"%PDF-"):
        from toolcrib.modules.sensory.pdf_text import page_picture  # most calls never need pypdf

        content = page_picture(io.BytesIO(content), page)
    facts, grey = _load(content, page if content[:2] in (b"II", b"MM") else 1)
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
    text = _recognise(ctx, program, _prepared(grey), language)
    if not text:
        ctx.notice("OCR found no text in the picture.")
    return facts | {"text": text}


def _load(content: bytes, page: int) -> tuple[Result, Image.Image]:
    """The picture's facts, and the picture itself: upright, opaque and grey."""
    too_large = ToolError("too_large", f"The picture has more than {_MAX_PIXELS:,} pixels.")
    try:
        with Image.open(io.BytesIO(content), formats=_FORMATS) as picture:
            pages = getattr(picture, "n_frames", 1) if picture.format == "TIFF" else 1
            picture.seek(min(page, pages) - 1)
            if picture.width * picture.height > _MAX_PIXELS:
                raise too_large
            upright = ImageOps.exif_transpose(picture)
            facts = {"size": list(upright.size), "format": picture.format} | ({"pages": pages} if pages > 1 else {})
            if 1 < pages < page:
                raise ToolError("invalid_arguments", f"`page` is {page}, but the file has {pages} pages.")
            return facts, _grey(upright)
    except (Image.DecompressionBombError, Image.DecompressionBombWarning) as problem:
        raise too_large from problem
    except (OSError, ValueError, SyntaxError, EOFError, TypeError) as problem:
        raise ToolError("unsupported", f"That is damaged, or not one of {', '.join(_FORMATS)}.") from problem


def _grey(picture: Image.Image) -> Image.Image:
    if picture.mode.startswith("I;16"):
        picture = picture.convert("I").point(lambda level: level / 256)
    if not picture.has_transparency_data:
        return picture.convert("L")
    grey, alpha = picture.convert("RGBA").convert("LA").split()
    ink = ImageStat.Stat(grey, alpha).mean[0] if alpha.getbbox() else 0
    return Image.composite(grey, Image.new("L", grey.size, 255 if ink < 128 else 0), alpha)


def _prepared(grey: Image.Image) -> bytes:
    """Tesseract expects dark print at about 300 dpi. A screenshot is smaller, and often light on dark."""
    if ImageStat.Stat(grey).median[0] < 128:
        grey = ImageOps.invert(grey)
    if grey.width * grey.height < _ENLARGE_BELOW_PIXELS and max(grey.size) < 10_000:
        grey = grey.resize((grey.width * 2, grey.height * 2), Image.Resampling.LANCZOS)
    grey.save(pixels := io.BytesIO(), "PNG", compress_level=1)
    return pixels.getvalue()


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
