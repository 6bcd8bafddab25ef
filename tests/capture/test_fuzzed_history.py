"""Seeded damage to what `init` and `import` read besides transcripts. FUZZ_ROUNDS multiplies the rounds."""

import json
import os
import random
import re
import subprocess

import pytest

from tests.clients.mutations import ODD_BYTES, damaged_line
from tests.support.programs import REPOSITORY
from toolcrib.core.errors import ToolError
from toolcrib.core.settings import load_settings
from toolcrib.modules.memory.imports import front_matter

ROUNDS = int(os.environ.get("FUZZ_ROUNDS", "1"))
INIT = {"file_path": ".", "history": True}
ADR = (
    b"---\nstatus: accepted\ndate: 2025-03-14\ntags: [money]\n---\n# 1. Cents\n\nDate: 2025-03-14\n\n"
    b"## Status\n\nSuperseded by [2](0002-a.md)\n\n## Decision\n\n- We keep cents.\n"
)
NOTE = (
    b"---\nname: Deploys\ndescription: When\ntype: feedback\nmodified: 2026-01-02\n---\n"
    b"# Rules\n\n- Never on a Friday.\n\n```sh\nmake\n```\n"
)
CONFIG = (
    b'mode = "auto"\nauthor = "Zoe"\ncapture = false\nbrief_budget = 2000\ndeny = ["mutate_*"]\nmodules = ["memory"]\n'
)
ODD_WORDS = [
    *(b"", b"[]", b"{a = 1}", b"{a: [1]}", b"[[1]]", b"true", b"-1", b"1e999", b"nan", b"9" * 5000, b"*a"),
    *(b"- ", b"#" * 9, b"---", b"```"),
    *(b"0000-00-00", b"9999-12-31T23:59:59-23:59", b"0001-01-01", b"31/02/2025", b'"\\ud800"', b'"\\u0000"'),
]


def damaged_text(text, chance):
    """One word or value is replaced, or odd bytes are put in, or it is cut short."""
    start, end = chance.choice([found.span() for found in re.finditer(rb"(?<=[:=] ).+|[\w#-]+", text)])
    odd = chance.choice([*ODD_WORDS, *ODD_BYTES, None])
    return text[:start] if odd is None else text[:start] + odd + text[end:]


def test_every_damaged_note_is_learned_or_named(user, crib, repository):
    memory = user / ".claude/projects" / re.sub(r"\W|_", "-", str(repository)) / "memory"
    chance, names = random.Random(1), set()
    for folder, text in ((repository / "docs" / "adr", ADR), (memory, NOTE)):
        folder.mkdir(parents=True)
        for number in range(40 * ROUNDS):
            names.add(name := f"{number:04}-{folder.name}.md")
            (folder / name).write_bytes(damaged_text(text.replace(b".\n", b" %d.\n" % number), chance))
    result = crib.call("write_memory_import", **INIT)
    stored = crib.runtime.database.rows("SELECT fields FROM records")
    assert names - set(re.findall(r"\d{4}-\w+\.md", str([stored, result["skipped"]]))) == set()
    crib.call("read_session_brief")


@pytest.mark.parametrize(
    ("front", "read"),
    [
        ('---\ntitle: "Ship \\ud83d\\ude80\\0"\n---', {"title": "Ship 🚀␀"}),
        ('---\ntitle: "\\UFFFFFFFF"\n---', {"title": '"\\UFFFFFFFF"'}),
        (f"+++\nweight = {'9' * 5000}\n+++", {}),
    ],
    ids=["surrogates", "no character", "long number"],
)
def test_front_matter_gives_only_what_can_be_stored(front, read):
    assert front_matter.split(front)[0] == read


def test_every_damaged_line_of_an_export_is_imported_or_named(crib, project):
    header, *lines = (REPOSITORY / "tests/release/75fd837/sqlite-export.jsonl").read_bytes().splitlines()
    chance = random.Random(2)
    for number in range(6 * ROUNDS):
        records = [each | {"uuid": f"{number:08}{each['uuid'][8:]}"} for each in map(json.loads, lines)]
        damaged = [damaged_line(record, chance) for record in records]
        (project / "export.jsonl").write_bytes(b"\n".join([header, *damaged]).decode(errors="replace").encode())
        result = crib.call("write_memory_import", file_path="export.jsonl", adopt=True)
        assert result["imported"] + result["already_present"] + result["skipped_count"] >= len(lines)
    crib.call("read_session_brief")
    crib.call("read_memory_search", query="the")


def test_an_export_made_into_one_array_is_not_taken_for_a_list_of_memories(crib, project):
    lines = (REPOSITORY / "tests/release/75fd837/sqlite-export.jsonl").read_bytes().splitlines()
    (project / "export.json").write_bytes(b"[" + b",".join(lines) + b"]")
    assert "one record on each line" in crib.refusal("write_memory_import", file_path="export.json")["message"]


def test_every_odd_commit_is_learned(crib, repository):
    chance, stream, count = random.Random(3), [], 25 * ROUNDS
    for number in range(count):
        message = damaged_text(b"Use cents\n\nFloats drift.\n\nSigned-off-by: A <a@example.com>\n", chance)
        name = chance.choice([b"", b"Zo\xeb ", "Zoë ".encode(), b"a" * 5000 + b" "])
        moment = chance.choice([b"0 +0000", b"99999999999999 +1400", b"1700000000 -1200"])
        path = chance.choice([rb"caf\351", rb"a\nb", rb"\n", rb"a\"b", "東京".encode(), b"-x", b"y" * 200])
        encoding = chance.choice([b"", b"", b"encoding ISO-8859-1\n", b"encoding nonsense\n"])
        stream += [
            b"commit refs/heads/odd\ncommitter %s<a@example.com> %s\n%s" % (name, moment, encoding),
            b'data %d\n%s\nM 100644 inline "%s%d"\ndata 1\nx\n' % (len(message), message, path, number),
        ]
    subprocess.run(["git", "fast-import", "--quiet"], cwd=repository, input=b"".join(stream), check=True)
    subprocess.run(["git", "symbolic-ref", "HEAD", "refs/heads/odd"], cwd=repository, check=True)
    assert crib.call("write_memory_import", **INIT)["by_kind"]["commit"] == count
    for number in range(1, count + 1):
        assert len(crib.call("read_memory_get", id=f"cmt-{number:03}")["files"]) == 1


def test_a_damaged_config_loads_or_is_named(home):
    chance, refusals = random.Random(4), []
    for _ in range(100 * ROUNDS):
        (home / "config.toml").write_bytes(damaged_text(CONFIG, chance))
        try:
            load_settings({})
        except ToolError as problem:
            refusals.append(problem.message)
    assert refusals
    assert [message for message in refusals if "config.toml" not in message] == []
