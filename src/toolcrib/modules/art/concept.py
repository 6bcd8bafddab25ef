"""A first design for a page: tokens, a type scale, and the sections that the requirements ask for."""

from collections.abc import Iterable
from typing import Annotated

from toolcrib.context import ReadContext
from toolcrib.core.shipped import load_data
from toolcrib.core.tool import Arg, Result, tool
from toolcrib.modules.art.preview import attach_preview
from toolcrib.modules.art.theme import build_theme
from toolcrib.modules.art.theme_words import words_of
from toolcrib.modules.art.wireframe import draw_wireframe

_BASE_PX = 16
_STEPS = {"caption": -1, "body": 0, "h4": 1, "h3": 2, "h2": 3, "h1": 4}
_SPACING = {"xs": 4, "sm": 8, "md": 16, "lg": 24, "xl": 40, "2xl": 64}
_SANS, _SERIF = "system-ui, 'Segoe UI', Roboto, sans-serif", "Georgia, 'Times New Roman', serif"


def _mention(words: list[tuple[str, bool]], phrases: Iterable[str], negated: bool = False) -> tuple[int, str] | None:
    """Where the first of these phrases stands, and how it is written there."""
    text = " " + " ".join(word if ruled_out == negated else "." for word, ruled_out in words) + " "
    forms = [form for phrase in phrases for form in (phrase, f"{phrase}s")]
    return min(((text.index(f" {form} "), form) for form in forms if f" {form} " in text), default=None)


def _type_scale(ratio: float) -> dict[str, dict[str, float]]:
    sizes = {name: max(12, round(_BASE_PX * ratio**step)) for name, step in _STEPS.items()}
    return {
        name: {"px": px, "rem": px / _BASE_PX, "line_height": 1.5 if px <= 20 else 1.3 if px <= 32 else 1.15}
        for name, px in sizes.items()
    }


@tool()
def read_art_design_concept(
    ctx: ReadContext,
    requirements: Annotated[str, Arg("The page or app: its kind, parts, mood and colours", max_length=10_000)],
) -> Result:
    """A starting design for a page or app screen: design tokens, a type scale, CSS and a wireframe SVG."""
    rules, words = load_data("art", "layouts.toml"), words_of(requirements)
    pages = sorted((found, name) for name, page in rules["pages"].items() if (found := _mention(words, page["words"])))
    asked = {name: found[1] for name, part in rules["sections"].items() if (found := _mention(words, part["words"]))}
    page_type = pages[0][1] if pages else None if len(asked) > 1 else rules["default_page"]
    if not pages:
        fallback = "a plain landing page" if page_type else "only the sections named"
        ctx.notice(f"No page type ({', '.join(rules['pages'])}) was recognised, so the wireframe shows {fallback}.")
    page = rules["pages"].get(page_type, {"sections": ["navigation"], "ratio": 1.25})
    mobile = bool(_mention(words, rules["mobile_words"])) and not (
        _mention(words, rules["desktop_words"]) and not _mention(words, ["mobile first"])
    )
    sections = {
        name: f'asked for: "{asked[name]}"' if name in asked else f"usual in a {page_type or 'plain'} page"
        for name, part in rules["sections"].items()
        if name in asked
        or (
            name in page["sections"]
            and not (mobile and name == "sidebar")
            and not _mention(words, part["words"], negated=True)
        )
    }

    theme = build_theme(ctx, requirements)
    radius = theme.wishes.trait("radius", 8)
    scale = _type_scale(min(page["ratio"], 1.2) if mobile else page["ratio"])
    fonts = {"heading": _SERIF if theme.wishes.trait("serif", page_type == "blog") else _SANS, "body": _SANS}
    radii = {"sm": radius // 2, "md": radius, "lg": radius * 2}
    variables = {
        **{f"font-{name}": family for name, family in fonts.items()},
        **{f"text-{name}": f"{size['rem']:g}rem" for name, size in scale.items()},
        **{f"space-{name}": f"{px}px" for name, px in _SPACING.items()},
        **{f"radius-{name}": f"{px}px" for name, px in radii.items()},
    }
    sketches = {name: rules["sections"][name]["sketch"] for name in sections}
    drawing = draw_wireframe(sketches, theme.colors, radius, mobile)
    attach_preview(ctx, drawing)
    svg = drawing.markup(*drawing.shown_size(None, None))
    return {
        "page_type": page_type,
        "platform": "mobile" if mobile else "desktop",
        "sections": [{"name": name, "because": reason} for name, reason in sections.items()],
        "design_tokens": {"colors": theme.colors, "fonts": fonts, "spacing_px": _SPACING, "radius_px": radii},
        "type_scale": scale,
        "wcag_contrast": theme.contrast_report(),
        "css": theme.css(variables),
        "matched": theme.wishes.matched,
        "basis": "Conventions looked up by word in data/art/layouts.toml and theme-words.toml. "
        "Requirements that are not quoted under sections or matched had no effect.",
        "saved_to": str(ctx.files.save(svg.encode(), ".svg")),
        "wireframe_svg": svg,
    }
