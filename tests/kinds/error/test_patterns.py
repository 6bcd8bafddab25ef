import json
from pathlib import Path

import pytest

from toolcrib.core.shipped import load_data
from toolcrib.kinds.error.patterns import Pattern, fold
from toolcrib.kinds.error.terminal import plain_lines

LINES = {
    line.strip()[:300]
    for path in Path(__file__).parent.glob("*.jsonl")
    for row in path.read_text(encoding="utf-8").splitlines()
    for line in plain_lines(json.loads(row)["output"])
}
FOLDED = {line: fold(line) for line in LINES}


def hidden(pattern, matches):
    return [(pattern.source, line) for line in LINES if matches(line) and not pattern.is_cued(FOLDED[line])][:1]


def test_no_cue_hides_a_recorded_line_from_its_rule():
    rules = [Pattern.listed(entry) for rule in load_data("trace", "lines.toml")["rule"] for entry in rule["patterns"]]
    assert [miss for rule in rules for miss in hidden(rule, rule.compiled.match)] == []


def test_no_cue_hides_a_recorded_line_from_its_mask():
    masks = [Pattern(source, *cues) for source, _, *cues in load_data("trace", "masks.toml")["masks"] if cues]
    assert [miss for mask in masks for miss in hidden(mask, mask.compiled.search)] == []


@pytest.mark.parametrize(("source", "cue"), [(r"Node\.js v\d", "node.js v"), ("tests? 1", "test"), (r"\d+ x", "")])
def test_a_literal_start_is_the_cue(source, cue):
    assert Pattern.listed(source).cues == (cue,)


def test_an_expression_with_no_cue_in_the_text_is_not_compiled():
    assert Pattern("(broken", "error").search("all is well") is None
