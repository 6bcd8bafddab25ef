"""Colour themes that meet WCAG AA by construction."""

from dataclasses import dataclass
from typing import Annotated

from toolcrib.context import ReadContext
from toolcrib.core.tool import Arg, Result, tool
from toolcrib.modules.art.colors import GREY_CHROMA, Tone, contrast, readable, shown_ratio, text_on
from toolcrib.modules.art.preview import attach_preview
from toolcrib.modules.art.swatches import draw_theme
from toolcrib.modules.art.theme_words import Wishes, hue_gap, read_wishes

_DEFAULT = "#3b64c4"
_STATUS = {"success": Tone(0.6, 0.15, 150), "warning": Tone(0.72, 0.15, 70), "error": Tone(0.58, 0.2, 27)}
_BRAND = ("primary", "secondary", "accent")
_TEXT_RATIO, _ENHANCED_RATIO, _OUTLINE_RATIO = 4.5, 7.0, 3.0


@dataclass(frozen=True)
class Theme:
    mode: str
    colors: dict[str, str]
    wishes: Wishes

    def contrast_report(self) -> Result:
        inks = ("text", "text_muted", *_BRAND, *_STATUS)
        pairs = [(ink, ground) for ink in inks for ground in ("background", "surface")]
        pairs += [(f"on_{role}", role) for role in _BRAND]
        ratios = {f"{ink}/{ground}": contrast(self.colors[ink], self.colors[ground]) for ink, ground in pairs}
        outline = min(contrast(self.colors["border"], self.colors[ground]) for ground in ("background", "surface"))
        return {
            "pass": min(ratios.values()) >= _TEXT_RATIO and outline >= _OUTLINE_RATIO,
            "level": "AAA" if min(ratios.values()) >= _ENHANCED_RATIO else "AA",
            "ratios": {pair: shown_ratio(ratio) for pair, ratio in ratios.items()},
            "border_ratio": shown_ratio(outline),
        }

    def css(self, more: dict[str, str] | None = None) -> str:
        variables = {f"color-{role.replace('_', '-')}": color for role, color in self.colors.items()} | (more or {})
        lines = "".join(f"  --{name}: {value};\n" for name, value in variables.items())
        return f":root {{\n  color-scheme: {self.mode};\n{lines}}}\n"


def _named_ground(wishes: Wishes) -> str | None:
    """A background named as such, or else a near-black or near-white among the named colours."""
    for color in [] if "background" in wishes.roles else wishes.named:
        tone = Tone.of(color)
        if tone.chroma < 0.04 and color not in wishes.exact:
            mode = "dark" if tone.lightness < 0.36 else "light" if tone.lightness > 0.93 else None
            if mode and wishes.mode in (None, mode):
                return color
    return wishes.roles.get("background")


def _turns_muddy(tone: Tone) -> bool:
    """Yellows become olive when they are darkened enough to be read."""
    return 85 < tone.hue < 130


def _brand_tones(wishes: Wishes, ground: str | None, dark: bool) -> dict[str, Tone]:
    strength = wishes.trait("chroma", 1)
    hues_refused = [tone for tone in wishes.refused if tone.chroma >= GREY_CHROMA]
    # "Black and gold" names the whole scheme, and wants no further hue.
    one_hue = wishes.trait("one_hue", ground in wishes.named and not wishes.settings)

    def toned(color: str) -> Tone:
        tone = Tone.of(color)
        lightness = max(tone.lightness, wishes.trait("lightness", 0), 0.7 * dark)
        return tone if color in wishes.exact else tone.at(lightness, tone.chroma * strength)

    def welcome(tone: Tone) -> bool:
        return tone.chroma < GREY_CHROMA or all(hue_gap(tone, other) > 30 for other in hues_refused)

    named = sorted((toned(c) for c in wishes.named if c != ground), key=lambda tone: tone.chroma < GREY_CHROMA)
    implied = [rule["colors"][place] for place in (0, 1) for rule in wishes.settings]
    # A mood that was asked for outranks what is merely usual in a trade, and a temperature outranks any setting.
    mood_leads = wishes.trait("leads", False) or all(rule.get("trade") for rule in wishes.settings)
    if mood_leads and not (named or "primary" in wishes.roles):
        leading = next((mood["colors"] for mood in wishes.moods if mood.get("leads")), wishes.trait("colors", []))
        implied = [*leading, *implied]
    spare = [tone for tone in map(toned, implied) if welcome(tone)]
    tones = {role: toned(wishes.roles[role]) for role in _BRAND if role in wishes.roles}
    if not (named or spare or "primary" in tones):
        wheel = [toned(_DEFAULT).turned(degrees) for degrees in range(0, 360, 40)]
        spare = [*tones.values(), *filter(welcome, wheel), wheel[0]][:1]
    for role, turns in zip(_BRAND, ((), (-35, 35, 70), (40, -40, -70, 80, 180)), strict=True):
        if role in tones:
            continue
        fresh = [t for t in spare if role == "primary" or all(hue_gap(t, used) > 20 for used in tones.values())]
        if named:
            tones[role] = named.pop(0)
        elif role != "primary" and (one_hue or tones["primary"].chroma < GREY_CHROMA):
            first = tones["primary"]
            tones[role] = first.at(first.lightness + (0.12 if role == "secondary" else -0.12), first.chroma * 0.6)
        elif fresh:
            tones[role] = fresh[0]
        else:
            options = [tones["primary"].turned(degrees) for degrees in turns]
            apart = [t for t in options if welcome(t) and all(hue_gap(t, used) > 20 for used in tones.values())]
            tones[role] = min(apart or [tones["primary"]], key=_turns_muddy)
    return tones


def build_theme(ctx: ReadContext, description: str) -> Theme:
    wishes = read_wishes(description)
    ground = _named_ground(wishes)
    dark = (
        Tone.of(ground).lightness < 0.6 if ground else wishes.mode == "dark" or (not wishes.mode and wishes.leans_dark)
    )
    tones = _brand_tones(wishes, ground, dark)
    ratio = _ENHANCED_RATIO if wishes.high_contrast else _TEXT_RATIO

    tint = min(tones["primary"].chroma, 0.12) / 12 * wishes.trait("tint", 1)
    page = tones["primary"].at(0.19, tint * 2) if dark else tones["primary"].at(0.985 - tint, tint)
    if not dark and 35 < page.hue < 80:
        page = page._replace(hue=80)  # a faint orange looks pink; cream is what reads as warm
    # A mid-tone page would leave no room for colours that can be read on it.
    background = readable(Tone.of(ground) if ground else page, ["#ffffff" if dark else "#000000"], 12)
    page = Tone.of(background)
    lift = 0.05 if dark else 0.025 if page.lightness < 0.985 else -0.03
    surface = page.at(max(0.19, page.lightness + lift), page.chroma * (1 if dark else 0.4)).hex
    grounds = [background, surface]

    ink = page.at(0.95 if dark else 0.24, min(page.chroma, 0.02))
    colors = {role: readable(tones[role], grounds, ratio) for role in _BRAND}
    colors |= {
        "background": background,
        "surface": surface,
        "text": readable(Tone.of(wishes.roles["text"]) if "text" in wishes.roles else ink, grounds, _ENHANCED_RATIO),
        "text_muted": readable(ink.at(0.74 if dark else 0.5), grounds, ratio),
        "border": readable(ink.at(page.lightness), grounds, _OUTLINE_RATIO),
        "divider": page.at(Tone.of(surface).lightness + 0.08 if dark else page.lightness - 0.08).hex,
    }
    colors |= {f"on_{role}": text_on(colors[role]) for role in _BRAND}
    # The colour as it was asked for, for large fills: a yellow that can be read on white is no longer yellow.
    colors |= {"brand": tones["primary"].hex, "on_brand": text_on(tones["primary"].hex)}
    colors |= {role: readable(tone, grounds, ratio) for role, tone in _STATUS.items()}
    if moved := sorted(wishes.exact - {color for role, color in colors.items() if role != "brand"}):
        ctx.notice(f"Not used as given: {', '.join(moved)}. Contrast needed another lightness, or no role was left.")
    if not wishes.matched:
        ctx.notice("No colour, mood or setting word was recognised, so this is the default blue theme.")
    return Theme("dark" if dark else "light", colors, wishes)


@tool()
def read_art_generate_theme(
    ctx: ReadContext,
    description: Annotated[
        str, Arg("Colours, mood and setting, such as 'calm dark ocean, coral accents'", max_length=4_000)
    ],
) -> Result:
    """A UI colour theme from English colour, mood and setting words: hex colours that meet WCAG AA, and CSS."""
    theme = build_theme(ctx, description)
    attach_preview(ctx, draw_theme(theme.colors))
    return {
        "mode": theme.mode,
        "colors": theme.colors,
        "wcag_contrast": theme.contrast_report(),
        "css": theme.css(),
        "matched": theme.wishes.matched,
        "basis": "Words are looked up in data/art/theme-words.toml; contrast is measured on the hex values.",
    }
