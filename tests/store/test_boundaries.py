"""SQL lives in store/ alone, and store/ names no kind."""

import ast
import re

import pytest

from tests.support.programs import REPOSITORY
from toolcrib.kinds import KINDS

SOURCE = REPOSITORY / "src" / "toolcrib"
_SQL = re.compile(
    r"\b(SELECT .*FROM|INSERT INTO|DELETE FROM|UPDATE \w+ SET|CREATE (TABLE|INDEX)|PRAGMA \w+)\b|\w [=!<>]=? \?"
)
_OTHERS_DATABASES = ("clients/",)  # a client may keep its transcripts in SQLite


def strings_in(folder):
    """Each string of the source with its file. An f-string is whole, and docstrings are left out."""
    for path in sorted(folder.rglob("*.py")):
        file = path.relative_to(SOURCE).as_posix()
        nodes = list(ast.walk(ast.parse(path.read_text(encoding="utf-8"))))
        docstrings = {node.value for node in nodes if isinstance(node, ast.Expr)}
        for node in nodes:
            if isinstance(node, ast.JoinedStr):
                yield file, "_".join(_text(part) for part in node.values)
            elif _text(node) and node not in docstrings:
                yield file, _text(node)


def _text(node):
    return node.value if isinstance(node, ast.Constant) and isinstance(node.value, str) else ""


@pytest.mark.slow
def test_sql_is_in_the_store_alone():
    files = {file for file, text in strings_in(SOURCE) if _SQL.search(" ".join(text.split()))}
    assert {"store/records.py", "store/links.py"} <= files
    assert {file for file in files if not file.startswith(("store/", *_OTHERS_DATABASES))} == set()


def test_no_query_looks_inside_serialised_fields():
    inside = re.compile(r"\bfields\)? (NOT )?(I?LIKE|GLOB|~)|(INSTR|STRPOS)\((\w+\.)?fields", re.IGNORECASE)
    # An import finds its file's records by one scan. It is rare, and a link would cost every imported record a row.
    allowed = {("store/restore.py", f" AND r.fields {test} ? ESCAPE '!'") for test in ("LIKE", "NOT LIKE")}
    assert {found for found in strings_in(SOURCE / "store") if inside.search(found[1])} == allowed


def test_the_store_names_no_kind():
    words = KINDS.keys() - {"error", "session"}  # these two are columns as well
    quoted = re.compile("|".join(f"'{kind}'" for kind in KINDS))
    assert [(file, text) for file, text in strings_in(SOURCE / "store") if text in words or quoted.search(text)] == []
