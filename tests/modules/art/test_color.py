import re
from xml.etree import ElementTree

import pytest
from coloraide import Color
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from toolcrib.core.shipped import load_data
from toolcrib.modules.art.colors import Tone

THEME, PALETTE, CONCEPT = "read_art_generate_theme", "read_art_extract_palette", "read_art_design_concept"
RULES = load_data("art", "theme-words.toml")
WORDS = [*RULES["colors"], *(word for rule in RULES["settings"] + RULES["moods"] for word in rule["words"][:2])]
GRAMMAR = [
    "dark",
    "light",
    "no",
    "on",
    "background",
    "text",
    "primary",
    "accent",
    "white",
    "black",
    "grey",
    "high contrast",
]
pytestmark = pytest.mark.usefixtures("no_previews")


def ratio(one, other):
    """WCAG 2's formula, written out so that it checks the library too."""

    def luminance(color):
        channels = [byte / 255 for byte in bytes.fromhex(color[1:])]
        red, green, blue = (c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in channels)
        return 0.2126 * red + 0.7152 * green + 0.0722 * blue + 0.05

    return max(luminance(one), luminance(other)) / min(luminance(one), luminance(other))


def oklch(color):
    return Color(color).convert("oklch").coords(nans=False)


@settings(max_examples=80)
@given(
    st.lists(
        st.sampled_from(WORDS)
        | st.sampled_from(GRAMMAR)
        | st.binary(min_size=3, max_size=3).map(lambda b: f"#{b.hex()}"),
        min_size=1,
        max_size=6,
    )
)
def test_every_theme_meets_wcag_aa(crib, words):
    result = crib.call(THEME, description=" ".join(words))
    colors = result["colors"]
    assert result["wcag_contrast"]["pass"]
    assert all(re.fullmatch("#[0-9a-f]{6}", color) and color in result["css"] for color in colors.values())
    for ground in ("background", "surface"):
        assert ratio(colors["border"], colors[ground]) >= 3
        for ink in ("text", "text_muted", "primary", "secondary", "accent", "success", "warning", "error"):
            assert ratio(colors[ink], colors[ground]) >= 4.5
    for fill in ("primary", "secondary", "accent", "brand"):
        assert ratio(colors[f"on_{fill}"], colors[fill]) >= 4.5
    for pair, stated in result["wcag_contrast"]["ratios"].items():
        assert stated == pytest.approx(ratio(*map(colors.get, pair.split("/"))), abs=0.02)


@pytest.mark.parametrize(
    ("description", "mode", "role", "hue"),
    [
        ("calm ocean", "light", "primary", 243),
        ("Dark forest", "dark", "primary", 152),
        ("a red ocean", "light", "primary", 27),
        ("cyberpunk, but light", "light", "primary", 345),
        ("not dark, no blue, just purple", "light", "primary", 301),
        ("dark blue on white", "light", "primary", 263),
        ("dark blue theme", "dark", "primary", 263),
        ("black and gold", "dark", "primary", 85),
        ("navy blue with orange accents", "light", "accent", 54),
        ("primary green, secondary pink", "light", "secondary", 355),
        ("orange accents, green", "light", "primary", 152),
        ("blue background green text", "dark", "text", 152),
    ],
)
def test_themes_follow_the_words(crib, description, mode, role, hue):
    result = crib.call(THEME, description=description)
    assert result["mode"] == mode
    assert oklch(result["colors"][role])[2] == pytest.approx(hue, abs=8)


def test_mood_changes_chroma_and_a_given_colour_is_kept(crib):
    muted, vivid = (crib.call(THEME, description=f"{mood} blue")["colors"]["primary"] for mood in ("muted", "vivid"))
    assert oklch(muted)[1] < 0.6 * oklch(vivid)[1]
    assert crib.call(THEME, description="muted, brand #1A56DB")["colors"]["primary"] == "#1a56db"
    pale = crib.call(THEME, description="#ffee00")
    assert pale["colors"]["brand"] == "#ffee00" and "lightness" in pale["notices"][0]


def test_unknown_words_are_admitted(crib):
    result = crib.call(THEME, description="a decade of faced quux")
    assert result["matched"] == {} and "default" in result["notices"][0]


@pytest.mark.parametrize("color", ["#4682B4", "4682b4", "Steel Blue", "rgb(70, 130, 180)"])
def test_harmonies_and_scale(crib, color):
    result = crib.call(PALETTE, color=color)
    own, opposite = result["harmonies"]["complementary"]
    assert own == "#4682b4" and own in result["tonal_scale"].values()
    assert (oklch(opposite)[2] - oklch(own)[2]) % 360 == pytest.approx(180, abs=2)
    lightness = [oklch(step)[0] for step in result["tonal_scale"].values()]
    assert lightness == sorted(lightness, reverse=True)


@pytest.mark.parametrize("name", ["a.png", "a.gif", "a.tiff"])
def test_an_images_flat_colours_and_shares_are_exact(crib, project, name):
    image = Image.new("RGBA", (1200, 500))
    for color, left, right in (("#d92d2d", 0, 600), ("#123456", 600, 900), ("#ffffff", 900, 1000)):
        image.paste(color, (left, 0, right, 500))
    image.save(project / name)
    colors = crib.call(PALETTE, file_path=name)["colors"]
    assert [color["hex"] for color in colors] == ["#d92d2d", "#123456", "#ffffff"]
    assert [color["share"] for color in colors] == pytest.approx([0.6, 0.3, 0.1], abs=0.005)


def test_gradients_and_16_bit_grey(crib, project):
    Image.linear_gradient("L").save(project / "a.jpg")
    colors = crib.call(PALETTE, file_path="a.jpg", count=4)["colors"]
    assert len(colors) == 4 and sum(color["share"] for color in colors) == pytest.approx(1, abs=0.001)
    Image.new("I;16", (8, 8), 0x8080).save(project / "a.png")
    assert crib.call(PALETTE, file_path="a.png")["colors"] == [{"hex": "#808080", "share": 1}]


def test_palette_refusals(crib, project):
    Image.effect_noise((200, 200), 50).save(project / "cut.png")
    (project / "cut.png").write_bytes((project / "cut.png").read_bytes()[:5000])
    (project / "words.png").write_bytes(b"hello")
    Image.new("1", (9000, 9000)).save(project / "huge.png")
    assert "cut off" in crib.refusal(PALETTE, file_path="cut.png")["message"]
    assert crib.refusal(PALETTE, file_path="words.png")["error"] == "unsupported"
    assert crib.refusal(PALETTE, file_path="huge.png")["error"] == "too_large"
    assert crib.refusal(PALETTE, color="rgb(1e999 0 0) x")["error"] == "invalid_arguments"


def test_a_concept_follows_the_requirements(crib):
    result = crib.call(CONCEPT, requirements="Dark admin dashboard with a map and filters, no sidebar")
    reasons = {section["name"]: section["because"] for section in result["sections"]}
    assert list(reasons) == ["navigation", "filters", "metrics", "chart", "map", "table"]
    assert (reasons["map"], reasons["table"]) == ('asked for: "map"', "usual in a dashboard page")
    headings = [text.text.lower() for text in ElementTree.fromstring(result["wireframe_svg"]).findall("{*}text")]
    assert headings == list(reasons)
    assert [size["px"] for size in result["type_scale"].values()] == [13, 16, 19, 23, 28, 33]
    assert "color-scheme: dark" in result["css"]


@pytest.mark.parametrize("platform", ["mobile", "desktop"])
def test_every_section_can_be_sketched(crib, platform):
    sections = load_data("art", "layouts.toml")["sections"]
    result = crib.call(CONCEPT, requirements=", ".join([platform, *(part["words"][0] for part in sections.values())]))
    assert result["platform"] == platform
    assert len(ElementTree.parse(result["saved_to"]).findall("{*}text")) == len(sections)


def test_a_concept_admits_when_nothing_matched(crib):
    assert "No page type" in crib.call(CONCEPT, requirements="quux")["notices"][0]


def test_a_concept_has_the_mood_and_the_nouns_that_were_asked_for(crib):
    result = crib.call(
        CONCEPT,
        requirements="A warm and friendly dashboard for a vet clinic, showing today's appointments, pets in care "
        "and revenue by month, with rounded corners and no map",
    )
    assert 20 < Tone.of(result["design_tokens"]["colors"]["primary"]).hue < 80
    headings = {text.text for text in ElementTree.fromstring(result["wireframe_svg"]).findall("{*}text")}
    assert headings == {"Vet clinic", "Sidebar", "Today's appointments", "Pets in care", "Revenue by month"}
    assert {"name": "chart", "title": "revenue by month"}.items() <= result["sections"][2].items()
