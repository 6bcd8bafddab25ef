"""ffmpeg commands for converting between audio formats."""

import re
from typing import Annotated, Any

from toolcrib.context import ReadContext
from toolcrib.core.errors import ToolError
from toolcrib.core.shipped import load_data
from toolcrib.core.tool import Arg, Result, tool

_Format = dict[str, Any]
_LEVELS = {
    **dict.fromkeys(("low", "small", "smallest", "voice", "speech"), "low"),
    **dict.fromkeys(("medium", "standard", "normal", "good"), "medium"),
    **dict.fromkeys(("high", "best", "highest", "max", "lossless"), "high"),
}


def _find(given: str, formats: dict[str, _Format], role: str) -> tuple[str, _Format]:
    word = given.strip().lower().rpartition(".")[2].rpartition("/")[2].removeprefix("x-")
    for name, facts in formats.items():
        if word == name or word in facts.get("aliases", ()):
            return name, facts
    raise ToolError("unsupported", f"{given!r} is not a known {role} format. These are: {', '.join(formats)}.")


def _lossy_options(name: str, target: _Format, quality: str) -> tuple[str, list[str]]:
    if quality in target:
        return target[quality], []
    least, most = target["kbps"]
    if not least <= int(quality[:-1]) <= most:
        raise ToolError("invalid_arguments", f"For {name}, give a bit rate from {least}k to {most}k.")
    if extra := target.get("with_kbps"):
        return f"-b:a {quality} {extra['options']}", [extra["limit"]]
    return f"-b:a {quality}", []


def _quality(given: str) -> str:
    word = given.strip().lower() or "high"
    if rate := re.fullmatch(r"([0-9]{1,3})(?:000| ?k(?:bps|b/s|bit/s)?)?", word):
        return f"{int(rate[1])}k"
    if word not in _LEVELS:
        raise ToolError("invalid_arguments", "quality is low, medium, high, or a bit rate such as 192k.")
    return _LEVELS[word]


@tool()
def read_audio_convert_guide(
    ctx: ReadContext,
    source_format: Annotated[str, Arg("Such as wav, flac, m4a or mp4", max_length=200)],
    target_format: Annotated[str, Arg("Such as mp3, ogg, opus, m4a, flac or wav", max_length=200)],
    quality: Annotated[str, Arg("low, medium, high, or a bit rate such as 192k", max_length=40)] = "high",
) -> Result:
    """The ffmpeg command that converts one audio format to another, and what is lost. It runs nothing."""
    formats = load_data("audio", "formats.toml")
    source_name, source = _find(source_format, formats, "source")
    target_name, target = _find(target_format, {n: f for n, f in formats.items() if "codec" in f}, "target")
    level = _quality(quality)
    codec, options = target["codec"], ""
    lost: list[str] = []
    if target.get("lossy"):
        options, lost = _lossy_options(target_name, target, level)
        lost.insert(0, "Lossy encoding discards detail for good. Keep the original.")
        if source.get("lossy"):
            lost.insert(1, "The source is usually lossy too, so this adds a second generation of loss.")
        if quality.strip().lower() == "lossless":
            ctx.notice(f"{target_name} can't be lossless; this is its high setting. flac and alac are lossless.")
    else:
        if level not in _LEVELS:
            ctx.notice(f"{target_name} is lossless, so the bit rate was ignored.")
        if source.get("lossy"):
            ctx.notice("A lossless target can't restore what a lossy source has lost. The file only grows.")
        if codec == "pcm":
            bits = 24 if level == "high" and not source.get("lossy") else 16
            codec = f"pcm_s{bits}{target['endian']}"
            lost.append(f"Samples deeper than {bits} bits are rounded to {bits}.")
    lost += target.get("limits", [])
    lost.append("The video is left out." if source.get("video") else "Cover art is left out.")

    # Ogg keeps tags on the stream, and other containers on the file.
    from_ogg = source_name in ("ogg", "opus")
    words = [
        *("ffmpeg", "-i", f"input.{source.get('extension', source_name)}", "-vn"),
        *(("-map_metadata", "0:s:a:0") if from_ogg else ()),
        *("-c:a", codec, *options.split(), *target.get("options", "").split()),
        f"output.{target.get('extension', target_name)}",
    ]
    return {
        "source_format": source_name,
        "target_format": target_name,
        "quality": level,
        "command": " ".join(f'"{word}"' if "|" in word else word for word in words),
        "arguments": words,
        "lossy": bool(target.get("lossy")),
        "lost": lost,
        "basis": "Looked up in data/audio/formats.toml; no file was inspected.",
    }
