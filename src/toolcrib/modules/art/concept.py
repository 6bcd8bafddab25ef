"""A first design for a page: tokens, a type scale, and the sections that the requirements ask for."""

from collections.abc import Iterable
from typing import Annotated, Any, NamedTuple

from toolcrib.context import ReadContext
from toolcrib.core.shipped import load_data
from toolcrib.core.tool import Arg, Result, tool
from toolcrib.modules.art.contents import subject_of, things_shown
from toolcrib.modules.art.preview import attach_preview
from toolcrib.modules.art.theme import build_theme
from toolcrib.modules.art.theme_words import words_of
from toolcrib.modules.art.wireframe import Panel, draw_wireframe

_BASE_PX = 16
_STEPS = {"caption": -1, "body": 0, "h4": 1, "h3": 2, "h2": 3, "h1": 4}
_SPACING = {"xs": 4, "sm": 8, "md": 16, "lg": 24, "xl": 40, "2xl": 64}
_FRAME = ("navigation", "sidebar", "footer")
_PLACEHOLDERS = ("metrics", "chart", "table", "list")  # usual sections that say nothing of what they hold
_SANS, _SERIF = "system-ui, 'Segoe UI', Roboto, sans-serif", "Georgia, 'Times New Roman', serif"


def _mention(words: list[tuple[str, bool]], phrases: Iterable[str], negated: bool = False) -> tuple[int, str] | None:
    """Where the first of these phrases stands, and how it is written there."""
    text = " " + " ".join(word if ruled_out == negated else "." for word, ruled_out in words) + " "
    forms = [form for phrase in phrases for form in (phrase, f"{phrase}s")]
    return min(((text.index(f" {form} "), form) for form in forms if f" {form} " in text), default=None)


class _Section(NamedTuple):
    name: str
    title: str
    because: str


def _own_sections(requirements: str, rules: dict[str, Any]) -> list[_Section]:
    """A section for each thing that the requirements list, under their own words for it."""
    own = []
    for phrase in things_shown(requirements, rules):
        words = words_of(phrase)
        named = [(found, name) for name, part in rules["sections"].items() if (found := _mention(words, part["words"]))]
        if any(form == phrase.lower() and name in (form, form.removesuffix("s")) for (_, form), name in named):
            continue  # it says no more than the section's name
        # "Chart of orders" is a chart, and "order history" a history.
        head = (min if " of " in phrase else max)(named, default=(None, None))[1]
        guess = next((name for name, forms in rules["shown_as"].items() if _mention(words, forms)), None)
        name = "chart" if guess == "chart" else head or guess or "list"
        if name not in _FRAME:
            own.append(_Section(name, phrase, f'asked for: "{phrase}"'))
    return own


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
    own, rest = _own_sections(requirements, rules), requirements
    for section in own:
        rest = rest.replace(section.title, ",")
    unplaced = words_of(rest)
    asked = {name: found[1] for name, part in rules["sections"].items() if (found := _mention(unplaced, part["words"]))}
    page_type = pages[0][1] if pages else None if len(asked) + len(own) > 1 else rules["default_page"]
    if not pages:
        fallback = "a plain landing page" if page_type else "only the sections named"
        ctx.notice(f"No page type ({', '.join(rules['pages'])}) was recognised, so the wireframe shows {fallback}.")
    page = rules["pages"].get(page_type, {"sections": ["navigation"], "ratio": 1.25})
    mobile = bool(_mention(words, rules["mobile_words"])) and not (
        _mention(words, rules["desktop_words"]) and not _mention(words, ["mobile first"])
    )
    sections: list[_Section] = []
    for name, part in rules["sections"].items():
        filled = [section for section in own if section.name == name]
        left_out = (mobile and name == "sidebar") or (own and name in _PLACEHOLDERS)
        usual = name in page["sections"] and not left_out and not _mention(words, part["words"], negated=True)
        if not filled and (name in asked or usual):
            title = (name == "navigation" and subject_of(requirements)) or name
            because = f'asked for: "{asked[name]}"' if name in asked else f"usual in a {page_type or 'plain'} page"
            filled = [_Section(name, title, because)]
        sections += filled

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
    panels = [Panel(each.name, each.title, rules["sections"][each.name]["sketch"]) for each in sections]
    drawing = draw_wireframe(panels, theme.colors, radius, mobile)
    attach_preview(ctx, drawing)
    svg = drawing.markup(*drawing.shown_size(None, None))
    return {
        "page_type": page_type,
        "platform": "mobile" if mobile else "desktop",
        "sections": [section._asdict() for section in sections],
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
