import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from toolcrib.modules.art.diagram import Edge
from toolcrib.modules.art.diagram_text import parse_diagram

SVG = "read_art_generate_svg"
LABELS = [
    "a",
    "Valid?",
    "End",
    "WWWWWWWWWWWWWWWWWWWWWWWW",
    "a long label that has to wrap over lines",
    "Is this long one a question too?",
]


def arrows(text):
    diagram = parse_diagram(text.split("\n"))
    names = [node.label for node in diagram.nodes]
    return [
        f"{names[edge.source]}>{names[edge.target]}" + f"={edge.label}" * bool(edge.label) for edge in diagram.edges
    ]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "flowchart with 4 steps: input, process, decision, output",
            ["input>process", "process>decision", "decision>output"],
        ),
        ("Create a flowchart with 3 steps: mix, bake and serve.", ["mix>bake", "bake>serve"]),
        ("flowchart: wake then eat, and then work", ["wake>eat", "eat>work"]),
        ("flow chart\n1. Wash, rinse\n2. Dry", ["Wash, rinse>Dry"]),
        ("flowchart: try, wait, try", ["try>wait", "wait>try"]),
        ("Step 1: mix -> Step 2: bake", ["Step 1: mix>Step 2: bake"]),
        ("flowchart with 2 steps", ["Step 1>Step 2"]),
        ("Draw a flowchart of a -> b", ["a>b"]),
        ("graph TD\nA---B", ["A>B"]),
        ("a->b->c", ["a>b", "b>c"]),
        ("flowchart: a → b; B => c", ["a>b", "b>c"]),
        ("a -> b, b -> c, c -> a", ["a>b", "b>c", "c>a"]),
        ("a -> wash, rinse -> c", ["a>wash, rinse", "wash, rinse>c"]),
        ("a -> b: yes\na -> c [no]\na -maybe-> d\na -- re-try --> a", ["a>b=yes", "a>c=no", "a>d=maybe", "a>a=re-try"]),
        ("sign-in -> check e-mail -> done", ["sign-in>check e-mail", "check e-mail>done"]),
        ('"x -> y" -> "note: z"', ["x -> y>note: z"]),
        ("parse(input) -> rows[0] -> std::sort", ["parse(input)>rows[0]", "rows[0]>std::sort"]),
        ("graph TD;\nA[Go (now)] -->|ok| B{Done?};\nB -. no .-> A", ["Go (now)>Done?=ok", "Done?>Go (now)=no"]),
        ("flowchart LR\nA & B --> C[R & D]\nstyle A fill:#f9f", ["A>R & D", "B>R & D"]),
        ("start[Begin here] --> check{OK?}\ncheck --> start", ["Begin here>OK?", "OK?>Begin here"]),
        ("workflow engine -> db\ndb <- cache", ["workflow engine>db", "cache>db"]),
        ("workflow -> x", ["workflow>x"]),
        ("graph\nA-->B %% a comment; with --> marks", ["A>B"]),
        ("flowchart\nA[Go] & B --> C\nstyle A fill:#f9f", ["Go>C", "B>C"]),
        ("graph TD\nA(a -> b) -->|c; d| B{x --> y}", ["a -> b>x --> y=c; d"]),
        ('graph TD\nA["`one\ntwo`"] e1@--> B\ne1@{ animate: true }', ["one\ntwo>B"]),
        ("graph TD\na --> x-->other---one", ["a>x", "x>other", "other>one"]),
    ],
)
def test_ways_to_write_a_flowchart(text, expected):
    assert arrows(text) == expected


def points_along(path):
    here = None
    for command, numbers in re.findall(r"([MLC])([^MLC]+)", path):
        controls = [complex(*map(float, pair.split(","))) for pair in numbers.split()]
        if command != "M":
            a, b, c, d = (here, *controls) if command == "C" else (here, here, *controls, *controls)
            for t in (step / 20 for step in range(1, 20)):
                yield a * (1 - t) ** 3 + 3 * b * t * (1 - t) ** 2 + 3 * c * t * t * (1 - t) + d * t**3
        here = controls[-1]


def depth_in(picture, shape, x, y):
    """Under 1 inside the shape, and over 1 outside it."""
    left, top, right, bottom = picture.box(shape)
    across, down = abs(2 * x - left - right) / (right - left), abs(2 * y - top - bottom) / (bottom - top)
    return across + down if shape.get("points") else max(across, down)


@given(
    st.lists(
        st.tuples(st.integers(0, 29), st.integers(0, 29), st.sampled_from(["", "", "yes", LABELS[4]])),
        min_size=1,
        max_size=40,
    ),
    st.integers(2, 30),
    st.sampled_from(["top down", "left to right"]),
)
def test_nothing_overlaps_or_is_clipped(draw, links, count, direction):
    def name(number):
        return f"{number % count} {LABELS[number % count % len(LABELS)]}"

    lines = {f"{name(a)} -> {name(b)}" + f": {label}" * bool(label): None for a, b, label in links}
    picture = draw("\n".join([f"flowchart, {direction}", *lines]))
    nodes, shapes = picture.all(kind="node"), picture.all(kind="node") + picture.all(kind="label")
    assert len(nodes) == len({number % count for a, b, _ in links for number in (a, b)})
    picture.assert_apart_and_on_the_page(shapes)
    for text in picture.all("text"):
        left, top, right, bottom = picture.box(text)
        corners = [(x, y) for x in (left, right) for y in (top, bottom)]
        assert any(all(depth_in(picture, shape, *corner) <= 1 for corner in corners) for shape in shapes)
    points = [point for path in picture.all("path") for point in points_along(path.get("d"))]
    for node in nodes:
        left, top, right, bottom = picture.box(node)
        near = [p for p in points if left < p.real < right and top < p.imag < bottom]
        assert all(depth_in(picture, node, p.real, p.imag) > 0.9 for p in near)


def test_branches_are_centred_and_arrows_point_the_right_way(draw):
    picture = draw("a -> b?\nb? -> c: yes\nb? -> d: no\nd -> a")
    a, b, c, d = (picture.box(node) for node in picture.all(kind="node"))
    assert [a[0] + a[2], c[0] + d[2]] == pytest.approx([b[0] + b[2]] * 2, abs=2)
    tips = [
        float(head.get("points").split()[0].split(",")[1]) for head in picture.all("polygon") if not head.get("class")
    ]
    assert tips == pytest.approx([b[1], c[1], d[1], a[3]], abs=0.1)


@pytest.mark.parametrize(
    ("description", "code"),
    [
        ("flowchart", "invalid_arguments"),
        ("a ->", "invalid_arguments"),
        (" -> ".join(map(str, range(101))), "too_large"),
        ("a -> " + "b" * 201, "too_large"),
        ("graph TD\nA[open --> B", "invalid_arguments"),
        ("graph TD\nA -- B", "invalid_arguments"),
        ("xychart-beta\ny-axis 0 --> 10", "unsupported"),
        ("@startuml\nA -> B\n@enduml", "unsupported"),
        ("classDiagram\nA --> B", "unsupported"),
    ],
)
def test_refusals(crib, description, code):
    assert crib.refusal(SVG, description=description)["error"] == code


def test_mermaid_shapes_and_lines():
    diagram = parse_diagram(
        [
            "flowchart LR",
            "a[(Orders)] ==> b[[Queue]] -.- c((Hub)) ~~~ d{{Prepare}} <-.-> e[/Input/]:::big",
            'f>Flag] --- g@{ shape: cyl, label: "Logs, #quot;hot#quot;" } --> h(Soft)',
        ]
    )
    assert [(node.label, node.kind) for node in diagram.nodes] == [
        *[("Orders", "database"), ("Queue", "subroutine"), ("Hub", "circle"), ("Prepare", "hexagon")],
        *[("Input", "lean right"), ("Flag", "flag"), ('Logs, "hot"', "database"), ("Soft", "rounded")],
    ]
    styles = [(edge.thick, edge.dashed, edge.hidden, edge.heads) for edge in diagram.edges[:4]]
    assert styles == [
        (True, False, False, 1),
        (False, True, False, 0),
        (False, False, True, 0),
        (False, True, False, 2),
    ]


@pytest.mark.parametrize("space", ["", " "])
@pytest.mark.parametrize(
    ("link", "label", "heads", "line"),
    [
        *[("------>", "", 1, "thin"), ("----", "", 0, "thin"), ("===", "", 0, "thick"), ("====>", "", 1, "thick")],
        *[("-.-", "", 0, "dashed"), ("--o", "", 1, "thin"), (" x--x ", "", 2, "thin"), ("<-..->", "", 2, "dashed")],
        *[("-- x > 5 -->", "x > 5", 1, "thin"), ("-- a - b ---", "a - b", 0, "thin"), ("==t==>", "t", 1, "thick")],
        *[("-. t .-", "t", 0, "dashed"), ("<-- t -->", "t", 2, "thin"), ('-- "a --> b" -->', "a --> b", 1, "thin")],
    ],
)
def test_mermaid_links(space, link, label, heads, line):
    diagram = parse_diagram(["graph TD", space.join(["A", link, "B"])])
    assert [node.label for node in diagram.nodes] == ["A", "B"]
    assert diagram.edges == [Edge(0, 1, label, line == "dashed", heads, line == "thick")]


def test_mermaid_settings_and_descriptions_are_no_nodes(draw):
    text = "%%{\n  init: {'theme': 'dark'}\n}%%\ngraph TD\n\taccDescr {\n  two steps\n}\n\tA --> B"
    assert draw(text).texts == ["A", "B"]


def inside(inner, outer):
    return outer[0] <= inner[0] and outer[1] <= inner[1] and inner[2] <= outer[2] and inner[3] <= outer[3]


def apart(a, b):
    return a[2] <= b[0] or b[2] <= a[0] or a[3] <= b[1] or b[3] <= a[1]


@given(
    st.lists(st.sampled_from(["open", "close", "node", "node"]), min_size=2, max_size=30),
    st.lists(st.tuples(st.integers(0, 99), st.integers(0, 99), st.booleans()), max_size=20),
    st.sampled_from(["TD", "LR"]),
)
def test_a_group_holds_its_own_and_nothing_else(draw, moves, links, direction):
    lines, nodes, groups, stack = [f"flowchart {direction}"], [], [], []
    for move in ["node", *moves]:
        if move == "open":
            groups.append({*stack})
            stack.append(len(groups) - 1)
            lines.append(f"subgraph g{stack[-1]} [{LABELS[stack[-1] % len(LABELS)]}]")
        elif move == "close" and stack:
            lines.append("end")
            stack.pop()
        else:
            lines.append(f"n{len(nodes)}[(store)]")
            nodes.append({*stack})
    names = [*(f"n{n}" for n in range(len(nodes))), *(f"g{n}" for n in range(len(groups)))]
    lines += ["end"] * len(stack)
    lines += [f"{names[a % len(names)]} -->{'|yes|' * label} {names[b % len(names)]}" for a, b, label in links]
    picture = draw("\n".join(lines))
    frames, boxes = ([picture.box(each) for each in picture.all(kind=kind)] for kind in ("group", "node"))
    for number, frame in enumerate(frames):
        for box, within in zip(boxes, nodes, strict=True):
            assert (inside if number in within else apart)(box, frame)
        for other, within in list(zip(frames, groups, strict=True))[number + 1 :]:
            assert (inside if number in within else apart)(other, frame)
    titles = picture.all(kind="title")
    assert all(inside(picture.box(title), frame) for title, frame in zip(titles, frames, strict=True))
    picture.assert_apart_and_on_the_page([*picture.all(kind="node"), *picture.all(kind="label"), *titles])
    assert float(picture.root.get("viewBox").split()[2]) < 400 * (len(names) + len(links))


def test_an_arrow_between_groups_runs_from_border_to_border(draw):
    picture = draw("graph TD\nweb --> data\nsubgraph data\nc\nend\nsubgraph web\na --> b\nend")
    data, web = map(picture.box, picture.all(kind="group"))
    path = picture.all("path")[0].get("d")
    tip = next(head for head in picture.all("polygon") if not head.get("class")).get("points").split()[0]
    assert float(re.match(r"M[\d.]+,([\d.]+)", path)[1]) == pytest.approx(web[3], abs=0.1)
    assert float(tip.split(",")[1]) == pytest.approx(data[1], abs=0.1)


@pytest.mark.parametrize(("text", "cause"), [("subgraph one\na", "'one' has no `end`"), ("a\nend", "closes no")])
def test_unbalanced_subgraphs_are_named(crib, text, cause):
    assert cause in crib.refusal(SVG, description=f"graph TD\n{text}")["message"]
