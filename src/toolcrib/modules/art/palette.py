"""A colour's harmonies and tonal scale, or the colours of an image."""

import math
from dataclasses import dataclass
from itertools import combinations
from typing import Annotated

from coloraide import Color

from toolcrib.access.workers import isolated
from toolcrib.context import ReadContext
from toolcrib.core.errors import ToolError
from toolcrib.core.tool import Arg, Result, tool
from toolcrib.modules.art.colors import GREY_CHROMA, Tone, contrast, parse_color, shown_ratio
from toolcrib.modules.art.preview import attach_preview
from toolcrib.modules.art.swatches import draw_rows

_HARMONIES = {
    "complementary": (0, 180),
    "analogous": (-30, 0, 30),
    "triadic": (0, 120, 240),
    "split_complementary": (0, 150, 210),
    "tetradic": (0, 90, 180, 270),
}
# Each step's lightness, and its share of the full chroma.
_SCALE = {
    "50": (0.97, 0.1), "100": (0.93, 0.22), "200": (0.87, 0.42), "300": (0.79, 0.66), "400": (0.71, 0.88),
    "500": (0.63, 1.0), "600": (0.55, 1.0), "700": (0.47, 0.9), "800": (0.39, 0.75), "900": (0.32, 0.6),
    "950": (0.24, 0.45),
}  # fmt: skip
_ALIKE = 0.03  # distance in Oklab


def _of_color(ctx: ReadContext, given: str) -> Result:
    if not (color := parse_color(given)):
        raise ToolError("invalid_arguments", f"{given!r} is not a colour. Use hex, rgb(), hsl(), oklch() or a name.")
    tone = Tone.of(color)
    if tone.chroma < GREY_CHROMA:
        ctx.notice("This is a grey. It has next to no hue to turn, so its harmonies are the same grey.")
    harmonies = {name: [tone.turned(d).hex if d else color for d in turns] for name, turns in _HARMONIES.items()}
    own_step = min(_SCALE, key=lambda step: abs(_SCALE[step][0] - tone.lightness))
    full_chroma = tone.chroma / max(0.4, _SCALE[own_step][1])
    scale = {step: tone.at(lightness, full_chroma * share).hex for step, (lightness, share) in _SCALE.items()}
    scale[own_step] = color
    rows = {name.replace("_", " ").capitalize(): [(c, "") for c in colors] for name, colors in harmonies.items()}
    attach_preview(ctx, draw_rows({"Tonal scale": [(c, step) for step, c in scale.items()]} | rows))
    return {
        "color": color,
        "oklch": [round(tone.lightness, 3), round(tone.chroma, 3), round(tone.hue, 1)],
        "contrast": {name: shown_ratio(contrast(color, name)) for name in ("white", "black")},
        "harmonies": harmonies,
        "tonal_scale": scale,
    }


@dataclass
class _Cluster:
    members: dict[str, int]
    pixels: int
    centre: list[float]

    def absorb(self, other: "_Cluster") -> None:
        share = other.pixels / (self.pixels + other.pixels)
        self.centre = [own + (new - own) * share for own, new in zip(self.centre, other.centre, strict=True)]
        self.members |= other.members
        self.pixels += other.pixels

    def color(self) -> str:
        """A flat colour exactly as it is in the image; otherwise the average."""
        commonest = max(self.members, key=self.members.__getitem__)
        if self.members[commonest] * 2 >= self.pixels:
            return commonest
        return Color("oklab", self.centre).convert("srgb").to_string(hex=True)


def _merge_cost(pair: tuple[_Cluster, _Cluster]) -> tuple[bool, float]:
    """Look-alikes first, then by Ward's criterion."""
    one, other = pair
    distance = math.dist(one.centre, other.centre)
    return distance > _ALIKE, distance**2 * one.pixels * other.pixels / (one.pixels + other.pixels)


def _of_image(ctx: ReadContext, file_path: str, count: int) -> Result:
    counted = isolated(ctx, f"{__package__}.sampling:counted_colors", ctx.files.read_bytes(file_path))
    clusters = []
    for pixels, rgb in counted:
        color = f"#{bytes(rgb).hex()}"
        clusters.append(_Cluster({color: pixels}, pixels, Color(color).convert("oklab").coords()))
    while len(clusters) > 1:
        pair = min(combinations(clusters, 2), key=_merge_cost)
        if len(clusters) <= count and _merge_cost(pair)[0]:
            break
        clusters.remove(pair[1])
        pair[0].absorb(pair[1])
    clusters.sort(key=lambda cluster: -cluster.pixels)
    shares = [(cluster.color(), cluster.pixels / sum(pixels for pixels, _ in counted)) for cluster in clusters]
    attach_preview(ctx, draw_rows({"Colours, by share of the image": [(c, f"{share:.1%}") for c, share in shares]}))
    return {"colors": [{"hex": color, "share": round(share, 4)} for color, share in shares]}


@tool()
def read_art_extract_palette(
    ctx: ReadContext,
    color: Annotated[str | None, Arg("A CSS colour: hex, rgb(), hsl(), oklch() or a name", max_length=100)] = None,
    file_path: Annotated[str | None, Arg("An image, in place of color")] = None,
    count: Annotated[int, Arg("The most colours to take from an image", minimum=1, maximum=12)] = 6,
) -> Result:
    """For a colour: its harmonies and a tonal scale. For an image: its main colours with their shares."""
    if bool(color) == bool(file_path):
        raise ToolError("invalid_arguments", "Give exactly one of color and file_path.")
    return _of_color(ctx, color) if color else _of_image(ctx, file_path or "", count)
