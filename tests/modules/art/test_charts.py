import math
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

SVG = "read_art_generate_svg"


@pytest.mark.parametrize(
    "description",
    [
        "bar chart: Q1 1200, Q2 -15.5",
        "Make a bar graph of sales: Q1: 1,200, Q2: −15.5.",
        "bar chart of Q1: 1200, Q2: -15.5",
        "bar chart showing sales with Q1=1.2k and Q2=-15.5",
        'column chart titled "Sales, 2024": Q1 ($1,200); Q2 (-$15.50)',
        "bar chart of sales in 2024: Q1 1200 ms, Q2 -15.5ms",
        "\ufeffbar chart: Sales 2024\r\n\r\n- Q1: 1,200\r\n- Q2: -15.5\r\n",
        "bar chart\nQ1,1200\nQ2,-15.5",
        'bar chart\nquarter,sales\n"Q1","1,200"\nQ2,-15.5',
        "bar chart\nQ1\t1200\nQ2\t-15.5",
        "bar chart\n| Quarter | Sales |\n|---|--:|\n| Q1 | 1200 |\n| Q2 | -15.5 |",
        'bar chart: {"Q1": 1200, "Q2": -15.5}',
        "bar chart\nlabels: Q1, Q2\nvalues: 1200, -15.5",
        "bar chart: Q1:1200,Q2:-15.5",
        "bar chart: Q1 1,200 Q2 -15.5",
        "bar chart\n\tsales\nQ1\t1200\nQ2\t-15.5",
        "bar chart\n\tQ1\t1200\n\tQ2\t-15.5",
        "bar chart\nquarter,sales,\nQ1,1200,\n,-,\nQ2,-15.5,\n,,",
        "bar chart\nquarter,2024\nQ1,1200\nQ2,-15.5",
    ],
)
def test_ways_to_write_the_data(draw, description):
    result = draw(description).result
    assert (result["labels"], *result["series"].values()) == (["Q1", "Q2"], [1200, -15.5])


@pytest.mark.parametrize(
    ("description", "labels", "values"),
    [
        ("line chart: 3, 5, 2", ["1", "2", "3"], [3, 5, 2]),
        ("line chart with values 100,200,300", ["1", "2", "3"], [100, 200, 300]),
        ("line chart: 2020 15, 2021 30", ["2020", "2021"], [15, 30]),
        ("line chart: 1:10,2:100,3:1000", ["1", "2", "3"], [10, 100, 1000]),
        ("pie chart: 60% Chrome, 40% Other browsers", ["Chrome", "Other browsers"], [60, 40]),
        ("pie chart: 3 red apples, 5 pears", ["red apples", "pears"], [3, 5]),
        ("bar chart: Python 3.11 42, 18-24 7", ["Python 3.11", "18-24"], [42, 7]),
        ("bar chart: 東京：14、大阪：9", ["東京", "大阪"], [14, 9]),
        ("bar chart: a: 1; b: 2", ["a", "b"], [1, 2]),
        ("line chart: (1, 2), (5, -1)", ["1", "5"], [2, -1]),
        ("bar chart: a: 1, b: 2\nc: 3, d: 4", ["a", "b", "c", "d"], [1, 2, 3, 4]),
        ("bar chart: Mon 3 Tue 5", ["Mon", "Tue"], [3, 5]),
        ("bar chart\nname,ms\nstd::sort,5\n2026-01-05T09:30:00Z,6", ["std::sort", "2026-01-05T09:30:00Z"], [5, 6]),
        ('pie title Pets\n"Dogs" : 3\n"Cats" : 5', ["Dogs", "Cats"], [3, 5]),
    ],
)
def test_labels_are_told_from_values(draw, description, labels, values):
    result = draw(description).result
    assert (result["labels"], *result["series"].values()) == (labels, values)


@given(
    st.lists(
        st.tuples(st.sampled_from(["a", "Marketing", "W" * 30, "a label of many words " * 3]), st.integers(-999, 999)),
        min_size=1,
        max_size=25,
    ),
    st.sampled_from([1e-4, 1, 1234.5, 1e9]),
    st.sampled_from(["bar", "horizontal bar", "line", "pie"]),
    st.sampled_from([{}, {"width": 300}, {"width": 900, "height": 200}]),
)
def test_chart_text_never_collides_or_leaves_the_page(draw, rows, factor, kind, size):
    rows = [(label, abs(value) + 1) for label, value in rows[:24]] if kind == "pie" else rows
    picture = draw(f"{kind} chart of A title: " + ", ".join(f"{a} = {b * factor:f}" for a, b in rows), **size)
    picture.assert_apart_and_on_the_page(picture.all("text"))


@given(st.lists(st.integers(-5000, 5000), min_size=1, max_size=8), st.booleans())
def test_bars_end_where_the_axis_says(draw, values, sideways):
    picture = draw("horizontal " * sideways + "bar chart: " + ", ".join(f"x {value}" for value in values))
    grid = [float(line.get("x1" if sideways else "y1")) for line in picture.all("line")]
    ticks = [float(text.replace(",", "")) for text in picture.texts[: len(grid)]]
    per_unit = (grid[-1] - grid[0]) / (ticks[-1] - ticks[0])
    assert grid == pytest.approx([grid[0] + (tick - ticks[0]) * per_unit for tick in ticks], abs=0.02)
    zero = grid[ticks.index(0)]
    for value, bar in zip(values, picture.all(kind="bar"), strict=True):
        assert picture.box(bar)[not sideways :: 2] == pytest.approx(sorted([zero, zero + value * per_unit]), abs=0.03)


def test_a_line_keeps_true_distances_and_breaks_at_a_gap(draw):
    (line,) = draw("line chart: 2024-01-01 10, 2024-01-11 20, 2024-02-10 50").all("polyline")
    (x0, y0), (x1, y1), (x2, y2) = (map(float, point.split(",")) for point in line.get("points").split())
    assert [(x2 - x0) / (x1 - x0), (y2 - y0) / (y1 - y0)] == pytest.approx([4, 4], abs=0.01)
    assert len(draw("line chart\nday,a,b\nMon,1,4\nTue,,5\nWed,3,6").all("polyline")) == 3


def test_slices_have_true_angles(draw):
    for share, piece in zip((0.7, 0.2, 0.1), draw("pie chart: a 7, b 2, c 1").all(kind="slice"), strict=True):
        centre, start, *_, end = (
            complex(float(x), float(y)) for x, y in re.findall(r"([\d.]+),([\d.]+)", piece.get("d"))
        )
        turn = (end - centre) / (start - centre)
        assert math.atan2(turn.imag, turn.real) / math.tau % 1 == pytest.approx(share, abs=0.001)


@pytest.mark.parametrize(
    ("description", "cause"),
    [
        ("bar chart of our sales", "no numbers"),
        ("bar chart: a 1, b lots", "b lots"),
        ("bar chart: a 1,5; b 2,5", "ambiguous"),
        ("bar chart: a 200 ms, b 2 s", "different units"),
        ("bar chart\nx,a,b\nMon,1\nTue,1,2", "3 cells"),
        ("bar chart\nday;ms\nMon;12,5\nTue;3", "'12,5' in the row 'Mon'"),
        ("pie chart: a 3, b -1", "negative"),
    ],
)
def test_doubtful_data_is_refused(crib, description, cause):
    assert cause in crib.refusal(SVG, description=description)["message"]


@pytest.mark.parametrize(
    ("table", "names"),
    [
        ("day,2xx,4xx\nMon,91,4\nTue,98,5", ["2xx", "4xx"]),
        ("day,200,404\nMon,91,4\nTue,98,5", ["200", "404"]),
        ("Tag,200,404\n2026-01-05,91,4\n2026-01-06,98,5", ["200", "404"]),
        (",200,404\nweb,91,4\napi,98,5", ["200", "404"]),
        ("| app | 200 | 404 |\n|---|---|---|\n| web | 91 | 4 |", ["200", "404"]),
        ("Sun,200,404\nMon,91,4\nTue,98,5", ["Series 1", "Series 2"]),
    ],
)
def test_a_header_of_numbers_is_the_legend(draw, table, names):
    result = draw(f"bar chart of Requests\n{table}").result
    assert (list(result["series"]), result.get("notices")) == (names, None)


def test_a_first_row_that_could_be_either_is_said_to_be_data(draw):
    assert "read as data" in draw("bar chart\ncdn,200,404\nweb,91,4\napi,98,5").result["notices"][0]


@pytest.mark.parametrize("turned", ["", "horizontal "])
def test_stacked_bars_pile_up_from_zero_on_both_sides(draw, turned):
    picture = draw(f"{turned}stacked bar chart\nday,new,lost,back\nMon,30,-10,20")
    new, lost, back = (picture.box(bar) for bar in picture.all(kind="bar"))
    if not turned:
        new, lost, back = ((-box[3], box[0], -box[1], box[2]) for box in (new, lost, back))
    assert new[1::2] == lost[1::2] == back[1::2]
    assert [lost[2], new[2], (back[2] - back[0]) * 1.5] == pytest.approx([new[0], back[0], new[2] - new[0]], abs=0.1)
    assert "50" in picture.texts


@pytest.mark.parametrize("row", ["Mon\t1\t", "|Mon|1||", "Mon,1,NaN"])
def test_an_empty_last_cell_is_a_gap(draw, row):
    table = ["day,a,b", "Tue,3,4"]
    delimiter = re.search(r"\W", row)[0]
    head, last = (line.replace(",", delimiter) for line in table)
    assert draw(f"line chart\n{head}\n{row}\n{last}").result["series"] == {"a": [1, 3], "b": [None, 4]}


@pytest.mark.parametrize(
    "head", ["pie\n\ttitle Pets: 2024", "pie showData title Pets: 2024", '---\ntitle: "Pets: 2024"\n---\npie showData']
)
def test_a_mermaid_pies_title_is_no_slice(draw, head):
    picture = draw(f'{head}\n\t"Dogs" : 3\n\t"Cats" : 5')
    assert (picture.texts[0], picture.result["labels"]) == ("Pets: 2024", ["Dogs", "Cats"])


@pytest.mark.parametrize("labels", [["3.9", "3.10", "3.11"], ["3.9", "3.10"], ["22", "23", "0", "1"]])
def test_versions_and_hours_keep_their_order_on_a_line(draw, labels):
    picture = draw("line chart: " + ", ".join(f"{label} = {500 + place}" for place, label in enumerate(labels)))
    assert [text for text in picture.texts if text in labels] == labels


@pytest.mark.parametrize(("table", "doubt"), [("a,1\nb,2\nTotal,3", "'Total'"), ("a;1,250\nb;2", "1,250")])
def test_a_total_or_a_comma_that_may_be_decimal_gets_a_notice(draw, table, doubt):
    assert doubt in draw(f"pie chart\n{table}").result["notices"][0]
