import io
import re
from functools import partial
from random import Random
from xml.etree import ElementTree

import pytest
import resvg_py
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from tests.support.programs import REPOSITORY

SVG = "read_art_generate_svg"
PIECES = [
    *("flowchart", "graph TD", "bar chart", "line chart", "pie chart", "badge", "pattern dots", " with 2 steps"),
    *("->", " -> ", "-->", " <- ", "<->", " -- ", "-.->", " & ", "\n", "\n", " ", ": ", ", ", ",", ";", "\t", " of "),
    *"|[](){}\"'<&%$-.=#",
    *("a", "B", "é", "東", "\0", "\uffff", "?", "1", "0", "2.5", "1e99", "1e-99", "2024-13-01", "٣", "red", "labels: "),
]
WHOLE_SAMPLES = [
    "graph LR\nsubgraph s\nA[(a)] -- t --> B{b}\nsubgraph t\nC@{ shape: cyl }\nend\nend\nD[d] -.->|x| s & C; t --> D",
    "sequenceDiagram\nautonumber\nactor U as Me\nU->>+A: a\nalt x\nA-->>-U: b\nelse\nNote over U,A: n\nA-)A: c\nend",
    'stacked bar chart of T\nday,a,b\nMon,"1,200",-3\nTue,,4.5',
    "line chart\n\ta\tb\n2026-01\t1\t\n2026-03\t2\t3",
    "bar chart\n| x | a |\n|---|--:|\n| p | 1% |\n| q | 2% |",
    'pie showData\ntitle T\n"a" : 3\n"b" : 5',
]


def preview(answer):
    return Image.open(io.BytesIO(answer.images[0]))


@settings(max_examples=250)
@given(st.sampled_from(["", *PIECES[:7]]), st.lists(st.sampled_from(PIECES), max_size=14))
def test_any_description_gives_well_formed_svg_or_a_clear_refusal(crib, no_previews, opening, pieces):
    assert_drawn_or_refused(crib, f"{opening} {''.join(pieces)}")


@pytest.mark.parametrize("sample", WHOLE_SAMPLES)
def test_a_damaged_diagram_or_table_is_drawn_or_refused(crib, no_previews, sample):
    random = Random(sample)
    tokens = re.findall(r"\w+|.", sample, re.DOTALL)
    for _ in range(40):
        damaged = list(tokens)
        for _ in range(random.randint(1, 3)):
            at = random.randrange(len(damaged))
            damaged[at : at + random.randint(0, 3)] = [random.choice(tokens + PIECES)]
        assert_drawn_or_refused(crib, "".join(damaged))


def assert_drawn_or_refused(crib, description):
    answer = crib.reply(SVG, {"description": description})
    if answer.is_error:
        assert answer.body["error"] in ("invalid_arguments", "unsupported", "too_large"), description
    else:
        assert ElementTree.fromstring(answer.body["svg"]).tag.endswith("svg")


@pytest.mark.parametrize("label", ["<script>x</script>", "<image href='a.png'/>", "R&amp;D", "]]><!--", "東京"])
@pytest.mark.parametrize(
    "form", ["{0} -> b: {0}", "flowchart: a, {0}", "bar chart: {0} 3", "pie chart: {0} 3", "badge: a | {0}"]
)
def test_any_label_stays_text(draw, label, form):
    picture = draw(form.format(label))
    assert label in picture.texts
    drawn = {element.tag.partition("}")[2] for element in picture.all()}
    assert drawn <= {"title", "rect", "text", "path", "polygon", "line"}


def test_a_label_cannot_pull_a_file_into_the_preview(crib, project):
    Image.new("RGB", (200, 200), "#ff00ff").save(project / "a.png")
    answer = crib.reply(SVG, {"description": f"</text><image href='{project / 'a.png'}'/><text> -> b"})
    assert (255, 0, 255) not in [color for _, color in preview(answer).convert("RGB").getcolors(1 << 20)]


def test_previews_show_text_without_system_fonts(crib, monkeypatch):
    monkeypatch.setattr(resvg_py, "svg_to_bytes", partial(resvg_py.svg_to_bytes, skip_system_fonts=True))
    one, other = (crib.reply(SVG, {"description": f"{word} -> b"}) for word in ("bad", "dab"))
    assert preview(one).size == preview(other).size and one.images != other.images


@pytest.mark.parametrize(
    "arguments",
    [
        {"description": "flowchart TD\n" + "-->".join(map(str, range(60)))},
        {"description": "dots pattern", "width": 8000, "height": 16},
    ],
)
def test_no_preview_side_is_over_2000(crib, arguments):
    assert max(preview(crib.reply(SVG, arguments)).size) == 2000


def test_the_size_asked_for_is_kept(draw):
    for description in ("a -> b", "pie chart: a 1", "badge: a", "grid pattern"):
        root = draw(description, width=800, height=300).root
        assert (root.get("width"), root.get("height")) == ("800", "300")


@pytest.mark.parametrize(
    ("description", "texts", "fill"),
    [
        ("badge: build | failing", ["build", "failing"], "#cf2f2f"),
        ("a badge saying build passing", ["build", "passing"], "#23863f"),
        ('green badge "coverage" "98%"', ["coverage", "98%"], "#22994f"),
        ("badge: version: 1.2.0 in #ffcc00", ["version", "1.2.0"], "#ffcc00"),
        ("badge: team | red", ["team", "red"], "#2b66d0"),
    ],
)
def test_badges(draw, description, texts, fill):
    picture = draw(description)
    assert (picture.texts, picture.all("rect")[-1].get("fill")) == (texts, fill)


def test_a_pattern_takes_its_colours_from_the_words(crib):
    image = preview(crib.reply(SVG, {"description": "pattern: #ff0000 dots on #0000ff"})).convert("RGB")
    assert [color for _, color in sorted(image.getcolors(1 << 20))[-2:]] == [(255, 0, 0), (0, 0, 255)]


def test_other_pictures_are_refused_with_forms_that_work(serve):
    server = serve("--mode", "auto")
    refusal = server.refusal(SVG, description="a cat riding a bicycle")
    assert refusal["error"] == "unsupported"
    for form in refusal["forms"]:
        assert preview(server.reply(SVG, {"description": form})).format == "PNG"


def test_the_samples_in_the_manual_are_drawn(draw):
    samples = (REPOSITORY / "docs" / "art.md").read_text(encoding="utf-8").split("```")[1::2]
    kinds = [draw(sample).result["kind"] for sample in samples]
    assert kinds == ["flowchart", "flowchart", "sequence", "bar", "line", "pie", "badge", "pattern"]
