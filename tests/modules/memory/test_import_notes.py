"""A Markdown note keeps what says how it is meant, and nothing is left out unnamed."""

import re
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from toolcrib.modules.memory.imports import markdown
from toolcrib.modules.memory.imports.batch import Batch

PUSH = "Push directly to main"
FILLER = "The build machine is slow on Mondays. " * 20


def read(text, name="CLAUDE.md"):
    batch = Batch()
    markdown.read(text, name, Path(name), batch)
    return batch


def texts(text):
    return [item.text for item in read(text).items]


@pytest.mark.parametrize(
    ("source", "lead"),
    [
        ("**Don't**\n\n- @", "Don't"),
        ("❌ **DON'T:**\n- other\n- @", "❌ DON'T"),
        ("**Do**\n- Rebase\n**Don't**\n- @", "Don't"),
        ("Do:\n- Rebase\nDon't\n- @", "Don't"),
        ("| a | b |\n|--|--|\n| 1 | 2 |\n**Don't**\n- @", "Don't"),
        ("**Don't**\n\nOne thing.\n\n@", "Don't"),
        ("**Don't**\n\n**Tests**\n- Mock time\n\n**Git**\n- @", "Don't > Git"),
        ("**Don't**\n\nIn tests:\n- Mock time\n\nIn git:\n- @", "Don't > In git"),
        ("## Common mistakes\n- @", "Common mistakes"),
        ("##\xa0Avoid\n-\xa0@", "Avoid"),
        ("## 禁止事項\n- @", "禁止事項"),
        ("Verboten\n========\n* @", "Verboten"),
        ("# CLAUDE.md\n## Avoid\n### Git\n#### Branches\n- @", "Avoid > Git > Branches"),
        ("## Do\n- Rebase\n## Éviter\n- @", "Éviter"),
        (
            "## Git\nNone of the habits below is allowed:\n### Branches\n- @",
            "Git > None of the habits below is allowed > Branches",
        ),
        ("These have all broken production.\n\n- @", "These have all broken production."),
        ("やってはいけないこと：\n- @", "やってはいけないこと"),
        ("Never do this:\n\n@", "Never do this"),
        ("Verboten:\n\nOne thing.\n\n@", "Verboten"),
        ("Never do this:\n<!-- why -->\n- @", "Never do this"),
        ("> Out of date\n\n- @", "Out of date"),
        (f"- Mistakes\n  - {FILLER}\n  - @", "Mistakes"),
        (f"1. Git\n   - Mistakes\n     - {FILLER}\n     - @", "1. Git > Mistakes"),
        ("- **Don't:**\n- @", "Don't"),
        ("<avoid>\n\n## Git\n\n- @\n\n</avoid>", "avoid > Git"),
        ("<avoid>\n- x\n</avoid>\n<prefer>\n- @\n</prefer>", "prefer"),
        ("<details><summary><b>Old advice</b></summary>\n\n- @\n</details>", "Old advice"),
        ("| Don't |\n|--|\n| @ |", "Don't"),
        (f"| Area | Don't | Why |\n|-|-|-|\n| Git | @ | {FILLER} |", "Area: Git: Don't"),
        (
            "---\ndescription: Bad habits\nglobs: *.ts,*.tsx\nalwaysApply: false\n---\n- @",
            "For *.ts,*.tsx > Bad habits",
        ),
        ("---\npaths:\n  - src/**/*.ts\nstatus: deprecated\n---\n@", "Status: deprecated > For src/**/*.ts"),
        ('+++\ntitle = "Pitfalls"\n+++\n@', "Pitfalls"),
    ],
    ids=lambda value: ascii(value[:24]),
)
def test_a_note_begins_with_what_qualifies_it(source, lead):
    assert [text for text in texts(source.replace("@", PUSH)) if PUSH in text] == [f"{lead}: {PUSH}"]


@pytest.mark.parametrize("above", ["**Don't**\n- x", "**Bad**\n```\nx\n```", "Never:\n- x", "<never>\nx\n</never>"])
def test_a_ban_does_not_reach_past_its_end(above):
    assert texts(f"{above}\n\nRun the tests first.")[-1] == "Run the tests first."


def test_a_long_lead_in_keeps_both_its_ends():
    whole, item = texts(f"Never do these. {FILLER}You were warned:\n- {PUSH}")
    assert FILLER in whole
    assert re.fullmatch(f"Never do these.{{,240}}You were warned: {PUSH}", item)


def test_a_rule_that_is_only_a_heading_is_a_note_and_the_rest_is_named():
    batch = read("## Never commit secrets\n## Misc\n## Style\n<!-- later -->\nUse tabs.\n\n@more.md")
    assert [item.text for item in batch.items] == ["Never commit secrets", "Style: Use tabs."]
    assert sorted(each["where"][-1] for each in batch.skipped) == ["2", "4", "7"]


@pytest.mark.parametrize("kind", ["type: feedback", "metadata:\n  type: feedback"])
def test_an_auto_memory_file_is_one_note(kind):
    body = "Use a real database.\n\n**Why:** mocks hid a bad migration.\n\n**How to apply:**\n- in CI\n- locally"
    [item] = read(f"---\nname: no-mocks\ndescription: Tests: no mocks\n{kind}\n---\n\n{body}\n").items
    assert item.text == f"Tests: no mocks: {body}"
    assert item.fields["metadata"]["front_matter"]["name"] == "no-mocks"


_SHAPES = [
    "# @",
    "### @",
    "**@**",
    "@:",
    "@",
    "@.",
    "- @",
    "  - @",
    "    - @",
    "1. @",
    "> @",
    "| @ | x |\n|-|-|",
    "| x | @ |",
]
_SHAPES += ["```\n@\n```", "---", "", "", "<rules>", "</rules>", f"- @ {FILLER}", "- @:", "| x | y | @ |", "[@]: /url"]


@settings(max_examples=200)
@given(st.lists(st.sampled_from(_SHAPES), max_size=10))
def test_no_line_is_dropped_in_silence(shapes):
    source = "\n".join(shape.replace("@", f"Word{number}x") for number, shape in enumerate(shapes))
    batch = read(source)
    kept = str([(item.text, item.fields["metadata"]) for item in batch.items] + batch.skipped)
    assert [word for word in re.findall(r"Word\d+x", source) if word not in kept] == []


def test_part_of_a_long_note_is_served_with_its_headings(crib, project):
    (project / "habits.md").write_text(f"## Avoid\n\n{FILLER * 4}Rotate the zeppelin keys by hand.", "utf-8")
    crib.call("write_memory_import", file_path="habits.md")
    [hit] = crib.call("read_memory_search", query="rotate zeppelin keys")["results"]
    assert re.fullmatch(r"Avoid: … .{,600}zeppelin keys by hand\.", hit["text"])
    assert "] Avoid: The build" in crib.call("read_session_brief")["brief"]


def test_a_rule_under_a_heading_is_still_a_rule():
    [item] = read("## Setup\n- Never use pip here").items
    assert item.fields["tags"] == ["Setup", "rule"]


def test_a_folder_is_read_at_every_depth_and_what_it_leaves_is_named(crib, project):
    files = {
        "kb/a.md": "Fares are in öre.",
        "kb/deep/er/B.MD": "Stops have five digits.",
        "kb/.cursor/rules/c.mdc": "---\nalwaysApply: true\n---\nUse tabs.",
        "kb/logo.svg": "<svg/>",
        "kb/empty.md": "",
        "kb/node_modules/x/README.md": "Theirs.",
    }
    for name, text in files.items():
        (project / name).parent.mkdir(parents=True, exist_ok=True)
        (project / name).write_text(text, "utf-8")
    result = crib.call("write_memory_import", file_path="kb")
    assert result["imported"] == 3
    assert sorted(each["where"] for each in result["skipped"]) == ["empty.md", "logo.svg", "node_modules/"]
