import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from toolcrib.core.events import Command
from toolcrib.kinds.error.outcome import outcome
from toolcrib.kinds.error.shell import parse

TRACEBACK = "Traceback (most recent call last):\n  File \"a.py\", line 3, in <module>\n    f()\nKeyError: 'id'\n"
RED = "FAILED tests/test_a.py::test_x - KeyError: 'id'\n1 failed, 2 passed in 0.12s\n"
GREEN = "3 passed in 0.12s\n"
BROKEN_PTH = (
    "Error processing line 1 of /lib/a.pth:\n\n  Traceback (most recent call last):\n"
    '    File "/lib/site.py", line 169, in addpackage\n      exec(line)\n  KeyError: 1\n\nRemainder of file ignored\n'
)


def judged(command, output, exit_code=0, **flags):
    return outcome(Command(command=command, output=output, exit_code=exit_code, **flags))


@pytest.mark.parametrize("hide", ["{} 2>&1 | tail -5", "{} || true", "{}; echo done", "cd a && {} |& tee log\nls"])
@pytest.mark.parametrize(
    ("command", "output"),
    [
        ("pytest -k diff", RED),
        ("python a.py", TRACEBACK),
        ("python3 - <<'EOF'\ncat x\nEOF\npython3 a.py", TRACEBACK.replace("\n", "\r\n")),
        ("go test ./...", "--- FAIL: TestCart (0.01s)\nFAIL\tshop\t0.2s\nok  \tshop/api\t0.1s"),
        ("mise run lint", "[lint:go] a.go:3:1: x is unused (unused)"),
        ("cargo build", "\x1b[1;31merror[E0425]\x1b[0m: cannot find value `x`"),
        ("npx tsc", "src/a.ts(3,1): error TS2304: Cannot find name 'x'."),
        ("npm test", "Tests:       1 failed, 4 passed, 5 total"),
        ("ruf check", "bash: line 1: ruf: command not found"),
        ("python -m pytest", "/usr/bin/python: No module named pytest"),
        ("git log nope", "fatal: ambiguous argument 'nope'"),
        ("cat a.log", "cat: a.log: No such file or directory"),
    ],
)
def test_a_failure_is_seen_without_its_exit_code(command, output, hide):
    assert judged(hide.format(command), output) == "failed"
    assert judged(command, output, None) == "failed"


@pytest.mark.parametrize("exit_code", [0, None])
@pytest.mark.parametrize(
    "command",
    [
        "cat build.log | tail -50",
        "sleep 5; tail -n 50 server.log",
        'grep -rh "Error" logs | sort | head',
        "git -C api --no-pager show HEAD | head -40",
        "docker compose logs web 2>&1 | tail",
        "gh run view 12 --log-failed | tail",
        "for f in *.log; do echo $f; sed -n 1,9p $f; done",
        "Get-Content build.log | Select-Object -Last 9",
        "cat <<'EOF'\npytest | tail\nEOF",
    ],
)
def test_printing_a_failure_is_no_failure(command, exit_code):
    assert judged(command, f"{TRACEBACK}bash: ruf: command not found\n{RED}", exit_code) == "passed"


@pytest.mark.parametrize(
    ("command", "output", "exit_code", "expected"),
    [
        ("python a.py", TRACEBACK, 0, "passed"),  # it caught the exception
        ("./test.sh", RED, 0, "failed"),
        ("pytest > out.txt 2>&1; tail out.txt", RED, 0, "failed"),
        ("make; cat old.log", TRACEBACK, 0, "unknown"),
        ("pytest -s | tail -99", TRACEBACK + RED + GREEN, 0, "passed"),
        ("pytest a; pytest b", RED + GREEN, 0, "failed"),
        ("go test -v | tail", "Error: unknown flag\n--- PASS: TestFlag (0s)\nok  \tshop\t1s", 0, "passed"),
        ("python3 a.py 2>&1 | tail -20", "12 rows\n" + BROKEN_PTH, 0, "passed"),
        ("python a.py || python3 a.py", TRACEBACK + "12 rows", 0, "passed"),
        ('./check; echo "exit: $?"', "drift\nexit: 3", 0, "failed"),
        ('./check; echo "exit: $?"', "error: slow\nexit: 0", 0, "passed"),
        ("pytest | grep cart", "", 0, "unknown"),
        ("pytest | head -2", "collected 9 items\n\n", 0, "unknown"),
        ("make 2>/dev/null || true", "", 0, "unknown"),
        ("go build ./... 2>&1 | head", "", 0, "passed"),
        ("pytest | grep -c x", RED, 1, "failed"),
        ("grep -r Error src", "", 1, "unknown"),
        ("git config --get core.hooksPath", "", 1, "unknown"),
        ("pytest", RED, 130, "unknown"),
        ("./deploy", "no such stage", None, "unknown"),
        ("./deploy", "", 3, "failed"),
    ],
)
def test_outcomes(command, output, exit_code, expected):
    assert judged(command, output, exit_code) == expected


@pytest.mark.parametrize("exit_code", [0, 1, None])
def test_an_unfinished_command_neither_passed_nor_failed(exit_code):
    assert judged("pytest", GREEN, exit_code, unfinished=True) == "unknown"


def test_most_recorded_failures_show_in_their_output():
    rows = [json.loads(line) for line in Path(__file__).with_name("everyday.jsonl").read_bytes().splitlines()]
    seen = [judged(row["command"], row["output"], None) for row in rows]
    assert seen.count("passed") < 0.1 * len(rows)


def test_a_line_is_split_into_its_programs():
    found = parse("A=1 timeout 5 /usr/bin/make 'a;b' $(ls | wc) >log 2>&1 && x \\\n y # z | w\n(cat <f) | tail")
    assert [(each.argv, each.joint, each.output_to, each.is_piped) for each in found] == [
        (("make", "a;b", "$(ls | wc)"), "&&", "log", False),
        (("x", "y"), "\n", "", False),
        (("cat",), "|", "", False),
        (("tail",), "", "", True),
    ]


@given(st.lists(st.sampled_from([*"|&;<>()$'\"\\#\n ", "<<E", "E", "head", "git", "-C", "-²"])).map("".join))
def test_any_command_line_is_judged(command):
    assert {judged(command, "", code) for code in (0, None)} <= {"passed", "unknown"}
