# ruff: noqa: E501
import ast
import os
import shutil
from collections import defaultdict
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.programs import git, make_repository

MAP, FIND, SEARCH = "read_coder_map", "read_coder_find_symbol", "read_coder_search"
# Each defines `total` on line 2, calls it on line 4, and names it in a comment and a string.
SAMPLES = {
    "python": ("a.py", "# total\ndef total(a): return a\ndef run():\n    total(1)\n    return 'total(2)'\n"),
    "javascript": ("a.js", "// total\nconst total = (a) => a;\nfunction run() {\n  total(1);\n  return 'total(2)'; }\n"),
    "typescript": ("a.tsx", "// total\nexport function total(a: number) { return <b>{a}</b>; }\nfunction run() {\n  total(1);\n  return 'total(2)'; }\n"),
    "go": ("a.go", 'package a // total\nfunc total(a int) int { return a }\nfunc run() string {\n\ttotal(1)\n\treturn "total(2)"\n}\n'),
    "rust": ("a.rs", '// total\nfn total(a: i32) -> i32 { a }\nfn run() {\n    total(1);\n    let s = "total(2)"; }\n'),
    "java": ("A.java", 'class A { // total\n  int total(int a) { return a; }\n  String run() {\n    total(1);\n    return "total(2)"; } }\n'),
    "c": ("a.c", '// total\nstatic int *total(int a) { return 0; }\nchar *run(void) {\n  total(1);\n  return "total(2)"; }\n'),
    "cpp": ("a.cpp", '// total\nint Cart::total(int a) { return a; }\nauto run() {\n  total(1);\n  return "total(2)"; }\n'),
    "csharp": ("A.cs", 'class A { // total\n  int total(int a) => a;\n  string Run() {\n    total(1);\n    return "total(2)"; } }\n'),
    "ruby": ("a.rb", "# total\ndef total(a) = a\ndef run\n  total(1)\n  'total(2)'\nend\n"),
    "php": ("a.php", "<p>total</p><?php // total\nfunction total($a) { return $a; }\nfunction run() {\n  total(1);\n  return 'total(2)'; }\n"),
    "shell": ("deploy", "#!/bin/bash\ntotal() { echo 1; }\nrun() { # total\n  total 1\n  echo 'total 2'; }\n"),
}  # fmt: skip


@pytest.fixture
def write(project):
    def write(files):
        for name, text in files.items():
            (project / name).parent.mkdir(parents=True, exist_ok=True)
            (project / name).write_bytes(text.encode())

    return write


def places(found):
    return [(one["file"], one["line"]) for one in found]


def notices(answer):
    return " ".join(answer.get("notices", ()))


@pytest.mark.parametrize("saved", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n")], ids=["plain", "windows"])
def test_every_language(crib, write, saved):
    write({f"{language}/{name}": saved(text) for language, (name, text) in SAMPLES.items()})
    found, drawn = crib.call(FIND, name="total"), crib.call(MAP)["map"]
    paths = sorted(f"{language}/{name}" for language, (name, _) in SAMPLES.items())
    assert sorted(places(found["definitions"])) == [(path, 2) for path in paths]
    assert sorted(places(found["references"])) == [(path, 4) for path in paths]
    assert "by name, not by type" in notices(found)
    assert all(f"{path}\n" in drawn for path in paths) and drawn.count("total") == len(paths)
    for language, (name, _) in SAMPLES.items():
        matches = crib.call(SEARCH, pattern="total $A" if language == "shell" else "total($A)", language=language)
        assert places(matches["matches"]) == [(f"{language}/{name}", 4)], language


@pytest.mark.slow
def test_an_installed_package_reads_as_pythons_ast_does(crib, project):
    import tomlkit

    shutil.copytree(Path(tomlkit.__file__).parent, project / "tomlkit")
    defined, used, calls = defaultdict(set), defaultdict(set), set()
    for path in project.rglob("*.py"):
        file = path.relative_to(project).as_posix()
        for node in ast.walk(ast.parse(path.read_bytes())):
            match node:
                case ast.FunctionDef(name=name) | ast.AsyncFunctionDef(name=name) | ast.ClassDef(name=name):
                    defined[name].add((file, node.lineno))
                case ast.Attribute(attr=name):
                    used[name].add((file, node.end_lineno))
                case ast.Name(id=name) | ast.arg(arg=name) | ast.keyword(arg=name):
                    used[name].add((file, node.lineno))
                case ast.alias():
                    for name in (*node.name.split("."), node.asname):
                        used[name].add((file, node.lineno))
                case ast.ImportFrom(module=str(module)):
                    for name in module.split("."):
                        used[name].add((file, node.lineno))
                case ast.Call(func=ast.Name(id="isinstance"), args=[_, _]):
                    calls.add((file, node.lineno))
    assert len(defined) > 200 and len(calls) > 50
    for name, expected in defined.items():
        found = crib.call(FIND, name=name)
        assigned = [one for one in found["definitions"] if one["kind"] in ("variable", "field")]
        assert set(places(found["definitions"])) - set(places(assigned)) == expected, name
        assert set(places(found["references"] + assigned)) == used[name], name
    assert set(places(crib.call(SEARCH, pattern="isinstance($A, $B)", language="python")["matches"])) == calls


@pytest.fixture
def shop(write):
    write({"shop/money.py": "def round_cents(amount):\n    return amount\n"})
    for number in range(40):
        body = f"from shop.money import round_cents\n\ndef view_{chr(97 + number % 26)}{number}(request):\n    return round_cents(1)\n"
        write({f"shop/a{number}.py": body})


@pytest.mark.parametrize("budget", [100, 101, 250, 777, 8000])
def test_the_map_leads_with_what_is_used_most_and_keeps_its_budget(crib, shop, budget):
    drawn = crib.call(MAP, budget=budget)["map"]
    assert drawn.startswith("shop/money.py\n 1: def round_cents(amount)") and len(drawn) <= budget


def test_a_focus_comes_first(crib, shop, project):
    for focus in ("shop/a7.py", "view_h7", "`view_h7()`. ?", "./shop/a7.py:3", str(project / "shop/a7.py")):
        assert crib.call(MAP, focus=focus, budget=300)["map"].startswith("shop/a7.py\n")
    assert "zeppelin" in notices(crib.call(MAP, focus="zeppelin"))


def test_what_is_remembered_stands_beside_its_file_and_symbol(crib, shop):
    about_file = crib.call("write_memory_add", text="Finance audits shop/money.py every quarter.")["memory_id"]
    about_name = crib.call("write_memory_add", text="round_cents rounds half to even on purpose.")["memory_id"]
    crib.call("write_memory_add", text="The office closes on Fridays.")
    assert crib.call(MAP)["map"].startswith(f"shop/money.py\n remembered [{about_file}]: Finance audits")
    assert [one["id"] for one in crib.call(FIND, name="round_cents")["remembered"]] == [about_name, about_file]
    assert "remembered" not in crib.call(FIND, name="view_a0")


def test_an_edit_is_seen_at_once_even_with_the_same_size_and_time(crib, project, write):
    write({"a.py": "def old(): old()\n"})
    before = (project / "a.py").stat()
    assert crib.call(SEARCH, pattern="old()", language="python")["matches"] and "old" in crib.call(MAP)["map"]
    write({"a.py": "def new(): new()\n"})
    os.utime(project / "a.py", ns=(before.st_atime_ns, before.st_mtime_ns))
    assert not crib.call(SEARCH, pattern="old()", language="python")["matches"] and "new" in crib.call(MAP)["map"]
    (project / "a.py").rename(project / "b.py")
    assert places(crib.call(FIND, name="new")["definitions"]) == [("b.py", 1)]
    write({".gitignore": "b.py\n"})
    assert crib.call(FIND, name="new")["definitions"] == []


def test_the_files_are_those_that_git_lists(crib, project, write):
    make_repository(project)
    names = "a.py b.gen.py keep.gen.py build/a.py src/build/a.py top.py src/top.py out/a.py out/b.py src/x.py src/y/x.py private.py"
    write(dict.fromkeys(names.split(), "def here(): pass\n"))
    write({".gitignore": "*.gen.py\r\n!keep.gen.py\r\nbuild/\r\n/top.py\r\nout/**\r\n!out/b.py\r\n"})
    write({"src/.gitignore": "/x.py\n", ".git/info/exclude": "private.py\n"})
    listed = git(project, "ls-files", "--others", "--exclude-standard", "*.py").split()
    for path in (".", "src"):
        found = crib.call(FIND, name="here", path=path)["definitions"]
        assert sorted(one["file"] for one in found) == [name for name in listed if name.startswith(path.strip("."))]


def test_no_link_or_path_leads_out_of_the_project(make_crib, project, write, tmp_path_factory):
    crib = make_crib(mode="auto")
    outside = tmp_path_factory.mktemp("outside")
    (outside / "far.py").write_text("def far_away(): pass\n")
    write({"a.py": "def near(): pass\n"})
    (project / "folder").symlink_to(outside)
    (project / "file.py").symlink_to(outside / "far.py")
    (project / "loop").symlink_to(project)
    answer = crib.call(MAP)
    assert answer["files"] == 1 and "far_away" not in answer["map"] and "(links)" in notices(answer)
    for path in ("folder", "file.py", str(outside), ".."):
        for tool, arguments in (
            (MAP, {}),
            (FIND, {"name": "far_away"}),
            (SEARCH, {"pattern": "pass", "language": "py"}),
        ):
            assert "outside the project" in str(crib.refusal(tool, path=path, **arguments))


def test_a_qualified_name_picks_its_class(crib, write):
    write({"a.py": "class Cart:\n    def total(self): pass\nclass Bill:\n    def total(self): pass\n"})
    assert places(crib.call(FIND, name="Bill.total")["definitions"]) == [("a.py", 4)]
    assert "Close names: total" in notices(crib.call(FIND, name="totl"))


@pytest.mark.parametrize(
    ("name", "file", "line"),
    [("Cart::$items", "a.php", 2), ("$node", "a.js", 1), ("A::operator()", "a.cpp", 2), ("operator->", "a.cpp", 3)],
)
def test_a_name_is_found_as_its_language_writes_it(crib, write, name, file, line):
    write({"a.php": "<?php class Cart {\n  public $items; }\n", "a.js": "const $node = 1;\nconst node = 2;\n"})
    write({"a.cpp": "struct A {\n  int operator()(int a);\n  A* operator->();\n};\n"})
    assert places(crib.call(FIND, name=name)["definitions"]) == [(file, line)]


def test_a_map_without_room_for_names_counts_files_by_folder_and_opens_tests_last(crib, write):
    for folder, count in {"app/models": 20, "app/views": 10, "tests/models": 30, "tests/views": 20}.items():
        write({f"{folder}/part_{number}.py": "" for number in range(count)})
    expected = "80 other files, by folder:\n ./: tests 50, app 30\n app/: models 20, views 10"
    assert crib.call(MAP, budget=100)["map"] == expected


def test_definitions_nested_too_deep_are_left_out_with_a_notice(crib, write):
    write({"a.cpp": "struct A {\n" * 1200 + "};\n" * 1200})
    answer = crib.call(FIND, name="A")
    assert len(answer["definitions"]) == 100 and "in part" in notices(answer) and crib.call(MAP)["files_shown"] == 1


SCRAPS = [*"\n\r\f\u2028\ufeff'\"`()[]{}<>;:.,=#@$\\é😀", "", "/*", "?>", "class ", "struct ", "def ", "$A", "$$$"]
EDITS = st.lists(st.tuples(st.integers(0, 110), st.integers(0, 12), st.sampled_from(SCRAPS)), max_size=4)


def damaged(text, edits):
    for start, length, scrap in edits:
        text = text[:start] + scrap + text[start + length :]
    return text


@settings(max_examples=100)
@given(st.sampled_from(list(SAMPLES)), EDITS, EDITS)
def test_damaged_code_and_patterns_give_true_lines_or_a_refusal(crib, write, language, in_code, in_pattern):
    name, text = SAMPLES[language]
    write({name: (text := damaged(text, in_code))})
    lines = text.replace("\r\n", "\n").replace("\r", "\n").split("\n")
    assert len(crib.call(MAP, path=name, budget=100)["map"]) <= 100
    found = crib.call(FIND, name="total", path=name)
    assert all("total" in lines[line - 1] for _, line in places(found["definitions"] + found["references"]))
    answer = crib.reply(SEARCH, {"pattern": damaged("total($A)", in_pattern), "language": language, "path": name})
    assert not answer.is_error or answer.body["error"] == "invalid_arguments"


def test_what_was_not_read_whole_is_named(crib, write):
    write({"broken.py": "def ok(): pass\nclass ) (:\n", "min.js": "a();" * 5000, "wide.py": "x\0=\0"})
    said = notices(crib.call(MAP))
    assert "in part" in said and "broken.py" in said and "(minified): min.js" in said and "wide.py" in said


@pytest.mark.parametrize(
    ("tool", "arguments", "cause"),
    [
        (SEARCH, {"pattern": "f($A)", "language": "cobol"}, "no parser"),
        (SEARCH, {"pattern": "def (((", "language": "python"}, "pattern"),
        (SEARCH, {"pattern": " ", "language": "python"}, "pattern"),
        (FIND, {"name": "a + b"}, "not a name"),
        (MAP, {"path": "missing"}, "no file or folder"),
    ],
)
def test_bad_input_names_its_cause(crib, write, tool, arguments, cause):
    write({"a.py": "f(1)\n"})
    assert cause in str(crib.refusal(tool, **arguments))


def test_a_c_typedef_shows_its_name_and_not_its_members(crib, write):
    write({"a.c": "typedef struct {\n  int x;\n} Point;\n#define TWICE(a) \\\n  (2 * a)\n"})
    assert crib.call(MAP)["map"] == "a.c\n 3: typedef struct {…} Point\n 4: #define TWICE(a)"
