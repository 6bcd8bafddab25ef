import re
import string
import sys

import pytest

from tests.support.programs import git, make_repository, need, run
from toolcrib.kinds.error.signature import read_failure
from toolcrib.modules.coder.diagnosis import diagnose, load_rules

RULES = load_rules()


def rules_for(output):
    return [diagnosis.rule for diagnosis in diagnose(read_failure(output), None)]


def test_there_are_over_a_hundred_rules_with_their_own_ids():
    assert len({rule["id"] for rule in RULES}) == len(RULES) > 100


@pytest.mark.parametrize("rule", RULES, ids=lambda rule: rule["id"])
def test_a_rule_wins_on_its_examples_and_misses_the_others(rule):
    assert rule["match"] and rule["no_match"]
    for output in rule["match"]:
        assert rules_for(output)[:1] == [rule["id"]], output
    for output in rule["no_match"]:
        assert not any(regex.search(output) for regex in rule["regexes"]), output


@pytest.mark.parametrize("rule", RULES, ids=lambda rule: rule["id"])
def test_every_pattern_captures_what_the_answer_names(rule):
    used = {name for _, name, _, _ in string.Formatter().parse(rule["cause"] + rule["fix"]) if name}
    for regex in rule["regexes"]:
        assert used - {"package", "npm_package", "service"} <= regex.groupindex.keys(), regex.pattern


COMMANDS = {
    "py": [sys.executable], "js": ["node"], "mjs": ["node"], "ts": ["tsc", "--noEmit", "--strict"], "c": ["gcc"],
    "cpp": ["g++"], "rs": ["rustc", "--emit=metadata"], "go": ["go", "run"], "java": ["java"], "sh": ["bash"],
    "mk": ["make", "-f"],
}  # fmt: skip
SQLITE = "import sqlite3\nd = sqlite3.connect(':memory:')\nd.execute('create table t (a unique)')\n"
LISTEN = "const net = require('net'), s = net.createServer().listen(0, '127.0.0.1', () => { "


@pytest.mark.parametrize(
    ("extension", "code", "rule", "named"),
    [
        ("py", "import cv2", "python-missing-module", "opencv-python"),
        ("py", "import os\nos.environ['SHOP_URL']", "python-missing-environment", "SHOP_URL"),
        ("py", "try:\n    {}['a']\nexcept KeyError:\n    int('x1')", "python-number-text", "'x1'"),
        ("py", "open('absent.csv')", "missing-file", "absent.csv"),
        ("py", "def f(): f()\nf()", "endless-recursion", "base case"),
        ("py", SQLITE + "d.execute('insert into t values (1), (1)')", "sql-unique", "t.a"),
        ("js", "require('@shop/core/deep')", "node-missing-package", "npm install @shop/core`"),
        ("js", "let a; a.total", "node-undefined-property", "total"),
        (
            "js",
            LISTEN + "net.createServer().listen(s.address().port, '127.0.0.1') })",
            "port-in-use",
            r"lsof -i :\d{4,5}`",
        ),
        ("mjs", "import { nope } from 'node:fs'", "node-missing-export", "nope"),
        ("ts", "import a from './absent'; a()", "ts-missing-module", "./absent"),
        ("ts", "const a: string = 1", "ts-not-assignable", "number"),
        ("c", "int helper(void); int main(void) { return helper(); }", "c-undefined-reference", "helper"),
        ("cpp", "int main() { return count; }", "c-undeclared", "count"),
        ("rs", 'fn main() { let a: u32 = "x"; }', "rust-types", "u32"),
        ("rs", "fn main() { let v = vec![1]; drop(v); v.len(); }", "rust-moved", "`v`"),
        ("go", "package main\nfunc main() { helper() }", "go-undefined", "helper"),
        ("java", "class a { List<String> b; }", "java-symbol", "class List"),
        ("sh", "absent-program", "command-not-found", "absent-program"),
        ("mk", "all: absent.o", "make-no-rule", "absent.o"),
    ],
    ids=lambda value: value if re.fullmatch(r"[a-z]+-[a-z-]+", value) else "",
)
def test_real_failures_are_explained(crib, tmp_path, extension, code, rule, named):
    (tmp_path / f"a.{extension}").write_text(code + "\n", encoding="utf-8")
    program, *flags = COMMANDS[extension]
    done = run(need(program), *flags, f"a.{extension}", cwd=tmp_path)
    answer = crib.call("read_coder_debug", error=done.stdout + done.stderr)
    assert answer.get("rule") == rule, done.stdout + done.stderr
    assert re.search(named, answer["root_cause"] + answer["fix"])


def test_a_real_git_failure_is_explained(crib, tmp_path):
    make_repository(tmp_path, origin=str(tmp_path))
    git(tmp_path, "switch", "-q", "-c", "topic")
    done = run(need("git"), "-c", "push.autoSetupRemote=false", "push", cwd=tmp_path)
    assert "git push -u origin topic" in crib.call("read_coder_debug", error=done.stderr)["fix"]


TRACE = """Traceback (most recent call last):
  File "/app/main.py", line 9, in <module>
    show(row)
  File "/app/views.py", line 4, in show
    print(row["usr_name"])
KeyError: 'usr_name'
"""


def test_the_frames_and_the_code_point_at_the_fault(crib):
    code = 'row = {"user_name": 1}\nprint(row["usr_name"])'
    answer = crib.call("read_coder_debug", error=TRACE.replace("\n", "\r\n"), code_context=code)
    assert [frame["line"] for frame in answer["frames"]] == [9, 4]
    assert answer["location"]["function"] == "show"
    assert (answer["did_you_mean"], answer["code_lines"][0]["line"]) == ("user_name", 2)


def test_the_project_s_own_fix_comes_first(crib):
    logged = crib.call("write_xtrace_log_error", command="python main.py", error_output=TRACE)
    assert crib.call("read_coder_debug", error=TRACE)["source"] == "rule"
    crib.call("write_xtrace_resolve", id=logged["id"], root_cause="An old export", resolution="Export again")
    answer = crib.call("read_coder_debug", error=TRACE.replace("line 9", "line 12"))
    assert (answer["root_cause"], answer["fix"]) == ("An old export", "Export again")
    assert answer["known_error"]["id"] == logged["id"]
    assert answer["other_matches"][0]["rule"] == "python-key"
    assert crib.call("read_coder_debug", error=TRACE.replace("usr_name", "age"))["source"] == "rule"


@pytest.mark.parametrize("before", ["", "WARNING cache: Connection refused, going on without it\n"])
def test_an_unknown_error_has_no_root_cause(crib, before):
    answer = crib.call("read_coder_debug", error=before + "shop.errors.LedgerError: the books don't balance")
    assert (answer["root_cause"], answer["fix"]) == (None, None)
    assert "No rule" in answer["notices"][0]
