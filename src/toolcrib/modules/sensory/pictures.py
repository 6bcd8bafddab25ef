"""Makes a picture ready for OCR. Runs in a worker."""

import io

from PIL import Image, ImageOps, ImageStat

from toolcrib.access.worker import Job
from toolcrib.core.errors import ToolError
from toolcrib.core.tool import Result
from toolcrib.modules.sensory.bodies import is_pdf

# Not every format that Pillow knows: for EPS it would run Ghostscript.
_FORMATS = ("PNG", "JPEG", "GIF", "WEBP", "BMP", "TIFF", "PPM", "ICO", "JPEG2000", "AVIF")
_MAX_PIXELS = 50_000_000
_ENLARGE_BELOW_PIXELS = 3_000_000


def for_ocr(job: Job, content: bytes, page: int, password: str) -> Result:
    """The picture's facts, and under `png` what Tesseract should read."""
    if is_pdf(content):
        from toolcrib.modules.sensory.pdf.reader import page_picture  # most calls never need it

        grey, pages = page_picture(content, page, password)
        facts: Result = {"size": list(grey.size), "format": "PDF"} | ({"pages": pages} if pages > 1 else {})
    else:
        facts, grey = _load(content, page if content[:2] in (b"II", b"MM") else 1)
    return facts | {"png": _prepared(grey)}


def turned(job: Job, png: bytes, degrees: int) -> Result:
    Image.open(io.BytesIO(png)).rotate(degrees, expand=True).save(pixels := io.BytesIO(), "PNG", compress_level=1)
    return {"png": pixels.getvalue()}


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
    except (ToolError, MemoryError):
        raise
    except Exception as problem:  # a damaged file can make Pillow raise nearly anything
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
