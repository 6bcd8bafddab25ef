"""The colours that an image holds. Runs in a worker."""

import io
from typing import BinaryIO, cast

from PIL import Image, UnidentifiedImageError

from toolcrib.access.worker import Job
from toolcrib.core.errors import ToolError

_FORMATS = ("PNG", "JPEG", "GIF", "WEBP", "BMP", "TIFF", "ICO", "AVIF")
_MAX_PIXELS = 64_000_000
_SAMPLE_SIDE = 400
_FIRST_CUT = 64


def counted_colors(_: Job, content: bytes) -> list[tuple[int, tuple[int, ...]]]:
    """A first cut of the image's colours: each one's number of pixels in a sample, and its RGB."""
    sample = _opaque_sample(io.BytesIO(content))
    reduced = sample.quantize(_FIRST_CUT, Image.Quantize.MAXCOVERAGE, kmeans=200).convert("RGB")
    return cast(list[tuple[int, tuple[int, ...]]], reduced.getcolors())


def _opaque_sample(file: BinaryIO) -> Image.Image:
    """An even sample of the visible pixels, as one row. Nearest-neighbour, so that no blend is invented."""
    too_large = ToolError("too_large", f"The image has over {_MAX_PIXELS:,} pixels. Scale it down.")
    try:
        with Image.open(file, formats=_FORMATS) as image:
            image.draft(None, (4 * _SAMPLE_SIDE, 4 * _SAMPLE_SIDE))
            if image.width * image.height > _MAX_PIXELS:
                raise too_large
            size = (min(image.width, _SAMPLE_SIDE), min(image.height, _SAMPLE_SIDE))
            small = image.resize(size, Image.Resampling.NEAREST)
            if small.mode.startswith("I"):  # 16-bit grey, which convert() would clip to white
                small = small.convert("I").point(lambda value: value / 257)
            pixels = small.convert("RGBA").tobytes()
    except (Image.DecompressionBombError, Image.DecompressionBombWarning) as problem:
        raise too_large from problem
    except UnidentifiedImageError as problem:
        raise ToolError("unsupported", f"This is not an image in one of: {', '.join(_FORMATS)}.") from problem
    except (OSError, ValueError, SyntaxError, EOFError, RuntimeError) as problem:
        raise ToolError("invalid_arguments", f"The image is cut off or damaged: {problem}") from problem
    visible = b"".join(pixels[at : at + 3] for at in range(0, len(pixels), 4) if pixels[at + 3] >= 128)
    if not visible:
        raise ToolError("invalid_arguments", "The image is transparent, so it has no colours.")
    return Image.frombytes("RGB", (len(visible) // 3, 1), visible)
