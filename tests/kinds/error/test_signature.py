import json
import re
from collections import defaultdict
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from toolcrib.kinds.error.identity import sight
from toolcrib.kinds.error.sample import SAMPLE_CHARS
from toolcrib.kinds.error.signature import read_failure

RECORDED = [
    json.loads(line) for line in Path(__file__).with_name("recorded.jsonl").read_text(encoding="utf-8").splitlines()
]
# No word in these marks a failure, so plain text just above it can't be told from the message.
UNMARKED = ("make-c", "make-d", "silent-", "diff-", "py-exit-", "go-deadlock-c", "go-deadlock-d", "misc-f")
MARKED = [row for row in RECORDED if not row["cause"].startswith(UNMARKED)]


def key(output, command="run"):
    return sight(command, output).key


def traceback(function, code, message):
    return f'Traceback (most recent call last):\n  File "/a/b.py", line 3, in {function}\n    {code}\n{message}'


def test_no_two_recorded_causes_share_a_key():
    causes = defaultdict(set)
    for row in RECORDED:
        causes[key(row["output"], row["command"])].add(row["cause"])
    assert [found for found in causes.values() if len(found) > 1] == []


def test_every_recorded_cause_has_one_key():
    keys = defaultdict(set)
    for row in MARKED:
        keys[row["cause"]].add(key(row["output"], row["command"]))
    assert [cause for cause, found in keys.items() if len(found) > 1] == []


@given(st.sampled_from(MARKED), st.integers(0, 2000), st.sampled_from(["", "\x1b[31m", "\ufeff"]))
def test_progress_above_changes_nothing_and_the_sample_gives_the_same_key(row, count, mark):
    noise = "".join(f"[10:00:{step % 60:02}] Compiling part_{step}\n" for step in range(count))
    failure = read_failure(mark + noise + row["output"])
    assert failure.key == read_failure(row["output"]).key == read_failure(failure.sample).key
    assert len(failure.sample) <= SAMPLE_CHARS


@pytest.mark.parametrize(
    ("template", "first", "second"),
    [
        ("Error: listen EADDRINUSE: address already in use :::{}", 3000, 8080),
        ("dial tcp db:{}: connect: connection refused", 52311, 41000),
        ("Error: Port {} is already in use", 3000, 5173),
        ("OSError: cannot bind ('', {})", 8000, 8001),
        ("error: cannot open {}: No such file or directory", "/home/a/shop/x.db", r"C:\Users\Jo Doe\shop\x.db"),
        ("error: cannot read {}/config/app.yml", "/app", "/home/dev/src/shop"),
        ("error: cannot read {}/app.yml", "/app", "/home/dev/src/shop"),
        ("fatal: detected dubious ownership in repository at '{}'", "/home/a/shop", "/builds/b"),
        ("cat: {}: Is a directory", "/home/dev/shop", "/Users/dev/code/shop-feature"),
        ("{0}Error: Cannot find module 'x'\n{0}Require stack:\n{0}- /a/b.js", "", "10:00:07 "),
        ("{}Error: secret is not set", "", "@shop/web:build: "),
        ("{}Error: secret is not set", "", "2026-01-02 10:00:07 - "),
        ("error: could not apply {}... Add carts", "4028351", "9fc2a1b"),
        ("{}a.go:3:1: x is unused (unused)", "", "[lint:go] "),
        ("a.go:3:1: undefined: x\n{}", "?   \tshop/cmd\t[no test files]", "[test] ERROR task failed"),
        ("=== RUN   TestA\n    a_test.go:3: {}\n--- PASS: TestA (0s)\n--- FAIL: TestB (0s)", "got 4", "failed once"),
        ("{}_____ test_x _____\nE   KeyError: 'id'\nFAILED a.py::test_x", "", "a.py::test_x FAILED\n"),
        ('a.py:3: error: Missing type{}"List"  [type-arg]', " ", "\n"),
        ("ls: {}: No such file or directory", "build", "./build/"),
        ("! [rejected] {0} -> {0} (fetch first)", "main", "cart"),
        ('  File "a.py", line 3\n    print(f"{}")\n              ^\nSyntaxError: invalid syntax', "ab", "cd"),
        ("read tcp 10.0.0.1:{}->10.0.0.2:5432: read: connection reset by peer", 50312, 41000),
        ("error: job {} died", "c13b07b8ab444c8f", "13cb07b8ab444c8f"),
        ("error: no reply, elapsed={}", 0.48, 12),
        ("error: cannot lock /tmp/{}", "build-a8Kd02", "build-99xQzp"),
        ("{}: error: unknown type name 'u8'", "src/a.c:3:1", "../lib/b.c:90:14"),
        ('psql:{}/a.sql:3: ERROR:  relation "t" does not exist', "/home/a/shop", "/builds/b"),
        ("E1225 10:11:12.5 {} cache.go:7] couldn't get the API list", 412, 9001),
        ("web-{}  | Error: secret is not set", 1, 2),
        ("#12 {} error: cannot find crate", "0.512", "14.003"),
        ('{{"level":"error","ts":{},"msg":"bad token"}}', 1767225600.12, 1767229999.5),
        ("error: request failed (request_id={})", "req_8Hs7aQ", "req_Zk29Lm"),
        ("FAILED tests/a.py::test_x - KeyError: 'id'\n1 failed, {} passed in 0.2s", 3, 90),
        ("{}\nerror: no such service: web", "lint: 0 errors", "warning: cannot find cache"),
        ("{}\nfatal: not a git repository", "Checking for errors...", "Cache not found, rebuilding"),
        (traceback("load", "row['id']", "KeyError: 'id'\n{}"), "3 rows so far", "the report for May"),
        ("error: no such service: web\n{}", "Done in 3s", "Cleaning up"),
        ("{0}: error: one\n{0}: error: two", "a.c:1", "a.c:2"),
        ("{}", "a.c:1: error: one\nb.c:1: error: two", "b.c:1: error: two\na.c:1: error: one"),
        ("fatal: cannot clone https://bob:{}@example.com/a.git", "hunter2hunter2", "swordfish99"),
        (traceback("{}", "import yamlx", "ModuleNotFoundError: No module named 'yamlx'"), "a", "b"),
        (traceback("load", "{}", "KeyError: 'id'"), "x = row['id']", "return row['id']"),
    ],
)
def test_runs_of_one_failure(template, first, second):
    assert key(template.format(first)) == key(template.format(second))


@pytest.mark.parametrize(
    ("template", "first", "second"),
    [
        ("curl: (22) The requested URL returned error: {}", 403, 404),
        ("ERROR {} (HY000): connection failed", 2002, 2003),
        ("Error: connect ECONNREFUSED 127.0.0.1:{}", 5432, 6379),
        ("dial tcp db.example.com:{}: connect: connection refused", 5432, 6379),
        ("dial tcp [::1]:{}: connect: connection refused", 5432, 6379),
        ("curl: (7) Failed to connect to localhost port {} after 0 ms", 80, 443),
        ("error: cannot connect to redis://cache:{}/0", 6379, 6380),
        (traceback("f", "connect(('db', {}))", "ConnectionRefusedError: [Errno 111] Connection refused"), 5432, 6379),
        ('a.py:3: error: Missing type parameters for generic type\n"{}"  [type-arg]', "ParamType", "OrderedDict"),
        ('a.py:3: error: Missing type parameters for\n"{}"\n    x: T\n       ^', "ParamType", "OrderedDict"),
        ("E   Failed: DID NOT RAISE\nFAILED tests/{}.py::test_bad - Failed: DID NOT RAISE", "test_a", "test_b"),
        ("E   Failed: DID NOT RAISE\nFAILED tests/{}/test_a.py::test_bad", "api", "web"),
        ("_____ test_bad _____\nE   Failed: DID NOT RAISE\n\ntest_{}.py:4: Failed", "a", "b"),
        ("FAIL: test_bad (test_{}.Case.test_bad)\nAssertionError: KeyError not raised", "a", "b"),
        ("FAIL src/{}.test.js\n  ● throws\n    Received function did not throw", "a", "b"),
        ("--- FAIL: TestBad (0s)\n    {}_test.go:9: want an error", "a", "b"),
        ("=== RUN   TestA\n        Error:      \t{}\n--- FAIL: TestA (0s)", "Should be true", "Not equal"),
        ("[lint:go] a.go:3:1: {} (gosec)\n[lint:go] ERROR task failed", "G104: unhandled", "G304: inclusion"),
        ("error: server said code:{}", 1045, 1064),
        ("error: HRESULT {}", "0x80070005", "0x80070002"),
        ("error: exception {}", "0xc0000005", "0xc0000135"),
        ("Error: manifest for {} not found", "node:18", "node:22"),
        ("Error: manifest for example.com/a/b:{} not found", 11, 12),
        ("error: requires version {}", "1.2.3", "1.2.4"),
        ("error: cannot read /home/a/shop/{}/package.json", "packages/api", "packages/web"),
        ("mkdir: cannot create directory '/home/a/shop/{}': File exists", "out", "logs"),
        ("Error: Cannot GET /{}/list", "users", "orders"),
        ("AssertionError: expected {} to equal 1s", "2s", "3s"),
        ("E   assert ('a', {}) == ('a', 1)", 10, 20),
        ("{}\nfatal: Could not read from remote repository.", "Host key verification failed.", "Permission denied."),
        ("{}\nDeploying\nError: the stack did not come up", "error: no quota left", "error: bad template"),
        ("ERROR {}\n" + traceback("f", "g()", "RuntimeError: startup failed"), "no database", "bad config"),
        ("error: no {} here\nTry:\n1) reinstall\n2) reboot", "compiler", "linker"),
        ("Schema drift on {}\nmake: *** [Makefile:3: check] Error 1", "users", "orders"),
        ("some text\nmake: *** [Makefile:3: {}] Error 1", "lint", "test"),
        ("ValueError: " + "x " * 400 + "{}" + " y" * 400, "one", "two"),
        ("--- FAIL: Test" + "x" * 200 + "{}" + "y" * 200, "A", "B"),
        ("╷\n│ Error: Invalid reference\n│\n│ No variable named {}.\n╵", "region", "zone"),
        ("run.sh: line 3: {}: unbound variable\nexit status 1", "DEBUG", "INFO"),
        ("Cannot open config (/etc/{})\nexit status 1", "a", "b"),
        ("error: these are missing:\n- /srv/shop/{}.pem", "key", "cert"),
        ("AssertionError: differs\n  - cart\n  + {}", "card", "cars"),
        (" FAIL  a.test.ts > cart > {}\nAssertionError: expected 1 to be 2", "adds", "removes"),
        ("[ERROR]   CartTest.{}:12 expected: <1> but was: <2>", "adds", "removes"),
        ("error: linking with `cc` failed\n  |\n  = note: ld: cannot find -l{}", "ssl", "pq"),
        ('Undefined symbols for arm64:\n  "_{}", referenced from:\nld: symbol(s) not found', "a", "b"),
        ("==7== Invalid read of size 4\n==7==    at 0x1: {} (a.c:3)\n==7== ERROR SUMMARY: 1 errors", "f", "g"),
        ("Error: cannot load {}\nCaused by: java.io.IOException: closed", "cart", "user"),
        ("Last run had 2 errors\nSet {} first", "API_URL", "DB_URL"),
        ("error: cannot lock the cache\nBuilding shop\nSet {} first", "API_URL", "DB_URL"),
        ("ls: cannot access '/home/dev/{}': No such file or directory", "logs", "out"),
        ("/a/b.js:2\n{} = 2\n^\n\nTypeError: Assignment to constant variable.", "total", "price"),
        ("error: invalid duration {}", 5, 7),
        ("Ошибка: файл {} не найден", "а.txt", "б.txt"),
        (traceback("{}", "x[3]", "IndexError: list index out of range"), "first", "last"),
        (traceback("f", "{}", "AssertionError"), "assert ready", "assert done"),
        ("thread 'main' panicked at src/{}.rs:3:5:\ncalled `Option::unwrap()` on a `None` value", "a", "b"),
    ],
)
def test_look_alikes(template, first, second):
    assert key(template.format(first)) != key(template.format(second))


@pytest.mark.parametrize(
    "output", ["", "Killed", "Segmentation fault (core dumped)", "exit status 1", "Error: Permission denied"]
)
def test_output_that_says_little_belongs_to_its_command(output):
    assert key(output, "./server") != key(output, "./client")
    assert key(output, "cd /home/a/shop && ./server 2>&1") == key(output, "./server")
    assert key(output, "cd api && make") != key(output, "cd web && make")


def test_a_telling_message_is_the_same_from_any_command():
    output = "ModuleNotFoundError: No module named 'yamlx'"
    assert key(output, "pytest") == key(output, "python app.py")


def test_a_folder_that_may_be_the_checkout_belongs_to_its_command():
    keys = {key(f"cat: /home/dev/{name}: Is a directory", f"cat /home/dev/{name}") for name in ("api", "web")}
    assert len(keys) == 2


@pytest.mark.parametrize("noise", ["Compiling part {}", "INFO handled error {}", ""])
@pytest.mark.parametrize("above", [0, 10_000, 20_000])
def test_a_failure_is_found_anywhere_in_a_long_log(noise, above):
    failure = traceback("load", "x[3]", "IndexError: list index out of range")
    lines = [noise.format(number) for number in range(20_000)]
    assert key("\n".join([*lines[:above], failure, *lines[above:]])) == key(failure)


def test_lines_and_signature_leave_the_noise_out():
    failure = read_failure("Loading\n\x1b[1msrc/a.c:3:9: error: 'n' undeclared\x1b[0m\n 3 | n++;\n   | ^\nDone\n")
    assert failure.lines == ("src/a.c:3:9: error: 'n' undeclared",)
    assert failure.signature == "error: 'n' undeclared"


def test_a_refusal_that_names_no_port_takes_its_commands():
    output = "ConnectionRefusedError: [Errno 111] Connection refused"
    assert key(output, "./ping db 5432") != key(output, "./ping db 6379")
    assert key(output, "./ping db 51234") == key(output, "./ping db 40100")


@pytest.mark.parametrize("details", [3, 300])
def test_a_long_sample_keeps_its_locations_and_marks_its_gaps(details):
    source = "    total += price(row)\n" * 190
    errors = "".join(f"E   line {number} of the report differs\n" for number in range(details))
    output = f"_____ test_x _____\n{source}test_a.py:12:\n{source}{errors}\nshop/cart.py:88: ValueError\n1 failed"
    failure = read_failure(output)
    assert len(failure.sample) <= SAMPLE_CHARS
    assert failure.locations == ("shop/cart.py:88", "test_a.py:12")
    assert all(location in failure.sample for location in failure.locations)
    assert re.fullmatch(re.escape(failure.sample).replace(re.escape("[…]"), "(?s:.*)"), output)


PIECES = [
    "\n",
    "\r",
    " ",
    "    ",
    "error: ",
    "at ",
    "/a",
    "\\",
    ":1",
    "(",
    "'",
    "^",
    "|",
    "E   ",
    "_ ",
    "a.py",
    "\x1b[",
    "throw ",
    "ValueError: ",
    'File "a.py", line 1',
    "not ",
    "Building ",
    "10:00:07 - ",
]


@settings(max_examples=300)
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=4), max_size=60).map("".join))
def test_any_text_has_a_short_signature(output):
    assert re.fullmatch(r".{1,300}", read_failure(output).signature)
