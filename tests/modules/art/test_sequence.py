from itertools import combinations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from toolcrib.modules.art.sequence import Activation, Message, parse_sequence

TEXTS = ["ok", "W" * 30, "a long text that has to wrap over several lines, as it says so much", "<b>&"]


def test_messages_keep_their_ends_and_style():
    sequence = parse_sequence(
        ["actor U as Shopper", "autonumber 10 5", "U->>+tax-xml: GET a:b", "tax-xml--x-U: no", "U-)U: later;"]
    )
    assert [each.label for each in sequence.participants] == ["Shopper", "tax-xml"]
    assert sequence.steps == [
        Message(0, 1, "10. GET a:b", False, "arrow", False),
        Activation(1, True),
        Message(1, 0, "15. no", True, "cross", False),
        Activation(1, False),
        Message(0, 0, "20. later", False, "open", False),
    ]


def test_a_semicolon_ends_a_message_unless_it_is_text():
    steps = parse_sequence(["A->>B: one; two; B-->>A: say #quot;hi#quot;"]).steps
    assert [step.text for step in steps] == ["one; two", 'say "hi"']


@given(
    st.lists(
        st.tuples(
            st.sampled_from(["{a}->>{b}: {text}", "{a}-->>+{b}: {text}", "Note over {a},{b}: {text}", "alt {text}"])
            | st.sampled_from(["Note left of {a}: {text}", "Note right of {a}: {text}", "else {text}", "end"]),
            st.sampled_from("ABCD"),
            st.sampled_from("ABCD"),
            st.sampled_from(TEXTS),
        ),
        max_size=14,
    )
)
def test_no_text_overlaps_or_is_clipped(draw, steps):
    lines, depth = ["sequenceDiagram", "participant A"], 0
    for form, a, b, text in steps:
        if (depth or not form.startswith(("else", "end"))) and (depth < 8 or not form.startswith("alt")):
            depth += form.startswith("alt") - (form == "end")
            lines.append(form.format(a=a, b=b, text=text))
    picture = draw("\n".join(lines + ["end"] * depth))
    assert picture.result["messages"] == len(picture.all(kind="message")) == sum(">>" in line for line in lines)
    dx, dy = map(float, picture.all("g")[0].get("transform")[10:-1].split())
    boxes = [picture.box(each) for each in picture.all("text")]
    for left, top, right, bottom in [*boxes, *map(picture.box, picture.all(kind="frame"))]:
        assert 0 <= left + dx <= right + dx <= picture.result["width"]
        assert 0 <= top + dy <= bottom + dy <= picture.result["height"]
    assert all(a[2] <= b[0] or b[2] <= a[0] or a[3] <= b[1] or b[3] <= a[1] for a, b in combinations(boxes, 2))


def test_front_matter_gives_the_title(draw):
    picture = draw("```mermaid\r\n---\r\ntitle: Log in\r\n---\r\nsequenceDiagram\r\n\tA->>B: <b>hi</b>\r\n```")
    assert picture.texts == ["Log in", "A", "B", "<b>hi</b>", "A", "B"]


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("", "is empty"),
        ("A talks to B", "'A talks to B'"),
        ("loop\nA->>B: hi", "`loop` block has no `end`"),
        ("A->>B: hi\nelse", "outside any block"),
        ("A->>B: hi\n" * 201, "200 steps"),
    ],
)
def test_refusals_name_their_cause(crib, body, cause):
    assert cause in crib.refusal("read_art_generate_svg", description=f"sequenceDiagram\n{body}")["message"]
