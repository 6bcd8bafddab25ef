"""What a session's commands teach, with no store."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.shell_session import EDIT
from toolcrib.core.events import Command, FileEdit, Source
from toolcrib.core.shipped import load_data
from toolcrib.kinds.lesson.cures import Cure
from toolcrib.kinds.lesson.evidence import merged
from toolcrib.kinds.lesson.learning import Learner
from toolcrib.kinds.lesson.safeguards import misdirects, risks_added, risks_in, risks_of
from toolcrib.kinds.lesson.symptoms import read_symptom

SOURCE = Source(client="claude-code", session_id="one", cwd="/srv/shop")
REFUSED = "ConnectionError: connection refused"
RED = "FAILED tests/test_cart.py::test_total - assert 1 == 2"


def event(step):
    if step is EDIT:
        return FileEdit(path="app.py")
    command, error = (step, None) if isinstance(step, str) else step
    return Command(command=command, output=error or "done", exit_code=int(error is not None))


def learned(*steps, routines=False):
    """The cures that worked by themselves. Each event goes to a new learner, as it does in a hook."""
    cures, state = [], None
    for step in steps:
        learner = Learner(SOURCE, state)
        learner.feed(event(step))
        state = json.loads(json.dumps(learner.state))
        for finding in learner.findings():
            if finding["type"] == "mistaken":
                cures.remove(Cure.from_fields(finding["cure"]))
            elif finding["type"] == "tried" and finding["trial"]["verdict"] != "failed":
                cures += [Cure.from_fields(finding["cure"])] * finding["trial"]["sole_change"]
    return [cure for cure in cures if (cure.type == "routine") == routines]


@pytest.mark.parametrize(
    ("failed", "error", "cured"),
    [
        ("python app.py", "SyntaxError: invalid syntax", "python3 app.py"),
        ("pytest tests", "bash: pytest: command not found", "uv run pytest tests"),
        ("pytest -x", "ModuleNotFoundError: No module named 'shop'", ".venv/bin/python -m pytest -x"),
        ("npm test", "npm error This project uses pnpm", "pnpm test"),
        ("fd cart src", "zsh: command not found: fd", "fdfind cart src"),
        ("go build ./...", "cgo: C compiler not found", "CGO_ENABLED=0 go build ./..."),
        ("npm install", "npm error ERESOLVE could not resolve", "npm install --legacy-peer-deps"),
        ("go test ./...", "build constraints exclude all Go files", "go test -tags=unit ./..."),
        ("cargo build", "error: requires nightly", "cargo +nightly build"),
        ("lint --old src", "Error: unknown flag: --old", "lint src"),
        ("npm run test", 'npm error Missing script: "test"', "npm run test:unit"),
        ("npm test", "npm error Could not read package.json", "cd web && npm test"),
        ("cd web && npm test", "bash: cd: web: No such file or directory", "npm test"),
        ("cd web && npm test", "sh: 1: cd: can't cd to web", "cd apps/web && npm test"),
        ("pip install -e .[dev]", "zsh: no matches found: .[dev]", "pip install -e '.[dev]'"),
        ("pytest", "bash: pytest: command not found", "source .venv/bin/activate && pytest"),
        ("./serve --port 80", "Error: the port is taken", "./serve --port 8080"),
        ("./pack.sh", "Error: name a target", "./pack.sh release"),
        ("oldtool pack app", "Error: the format is too new", "newtool pack app"),
        ("make -j8 all", "Error: out of memory", "make -j2 all"),
        ("./check.sh", "", "MODE=local ./check.sh"),
        ("py app.py", "'py' is not recognized as an internal or external command", "python.exe app.py"),
    ],
)
def test_an_edit_is_learned_and_rewrites_the_command_as_the_agent_did(failed, error, cured):
    [cure] = learned((failed, error), "ls -la", f"{cured} 2>&1")
    assert cure.rewrite(failed, read_symptom(failed, error).named) == cured
    assert cure.rewrite(cured) is None
    assert not risks_of(cure)


@pytest.mark.parametrize(
    ("failed", "step"),
    [
        ("pytest", "docker compose up -d db"),
        ("python app.py", "pip install requests"),
        ("./tool run", "./tool prepare"),
        ("make test", "make deps"),
        ("./check.sh", "touch .ready"),
        ("npm run lint", "npm run format"),
    ],
)
def test_a_step_in_between_is_learned(failed, step):
    [cure] = learned((failed, REFUSED), "cat README.md", step, "git status", failed)
    assert cure.rewrite(failed) == f"{step} && {failed}"
    assert learned((failed, REFUSED), f"{step} && {failed}") == [cure]


@pytest.mark.parametrize(
    "later",
    [
        ["pytest --version"],
        ["pytest tests/test_cart.py --help"],
        ["which pytest"],
        ["pytest tests/test_cart.py"],
        ["pytest tests/test_user.py"],
        ["pytest tests/test_cart.py -k other"],
        ["pytest tests/test_cart.py -v"],
        ["pytest tests/test_cart.py | tail -5"],
        ["pytest tests/test_cart.py || true"],
        ["cat tests/test_cart.py"],
        ["ruff check tests/test_cart.py"],
        ["git stash && pytest tests/test_cart.py"],
        ["python --version", "pytest tests/test_cart.py"],
        [EDIT, "python -m pytest tests/test_cart.py"],
        ["make db", EDIT, "pytest tests/test_cart.py"],
        ["cat schema.sql | psql", "pytest tests/test_cart.py"],
        ["psql < schema.sql", "pytest tests/test_cart.py"],
        ["./generate > schema.json && pytest tests/test_cart.py"],
        ["sed -i s/1/2/ cart.py", "pytest tests/test_cart.py"],
        ["echo 'x = 2' > cart.py", "python -m pytest tests/test_cart.py"],
        [("python -m pytest tests/test_cart.py", RED)],
        [*(f"./other{number}" for number in range(9)), "python -m pytest tests/test_cart.py"],
    ],
    ids=str,
)
def test_what_is_no_cure(later):
    assert learned(("pytest tests/test_cart.py", RED), *later) == []


@pytest.mark.parametrize(
    ("failed", "later"),
    [
        ("make lint", "make test"),
        ("cargo test", "cargo test cart"),
        ("go test ./...", "go test ./cart"),
        ("tool capture", "tool status"),
        ("ls -l a", "ls -a"),
    ],
)
def test_turning_to_another_job_is_no_cure(failed, later):
    assert learned((failed, "a: No such file or directory"), later) == []


def test_a_cure_that_holds_a_secret_is_not_learned():
    assert learned(("./deploy", "API_TOKEN is not set"), f"API_TOKEN=ghp_{'a1B2' * 9} ./deploy") == []


def test_a_symptom_holds_no_secret_and_no_warning():
    token = f"ghp_{'a1B2' * 9}"
    key = "-----BEGIN PRIVATE KEY-----\n" + "MIIEvQIBADANBgkqhkiG9w0BAQEFAASC\n" * 3
    assert token[:8] not in read_symptom("deploy", f"Error: {'a/' * 190} {token} was refused").text
    assert "MIIE" not in read_symptom("deploy", key).text
    assert read_symptom("make", "a.c:1:2: warning: unused\na.c:3:4: note: here\nld: cannot find -lz\n---").text == (
        "ld: cannot find -lz"
    )


def test_a_run_of_one_symptom_crowds_out_no_other_and_a_second_reading_changes_nothing():
    rest = {"verdict": "passed", "sole_change": True, "offered": False}
    trials = [{"session": str(n), "at": f"{n:03}", "symptom": "common" if n > 4 else "rare"} | rest for n in range(200)]
    kept = merged([], trials)
    assert [trial["session"] for trial in kept] == ["3", "4", *map(str, range(170, 200))]
    assert merged(kept, trials) == kept


def test_the_checkouts_path_follows_the_project():
    [cure] = learned(("pytest", "No module named shop"), "PYTHONPATH=/srv/shop/src pytest")
    assert cure.rewrite("pytest -x", root="/home/b/shop") == "PYTHONPATH=/home/b/shop/src pytest -x"
    assert cure.rewrite("pytest -x", root="/home/b/x; reboot") is None


def test_quotes_are_no_cure_where_the_program_needs_the_files():
    quote = Cure("quoting", "*", new=("'",))
    assert quote.rewrite("ls *.md", ["*.md"]) is None
    assert quote.rewrite("grep -r x --include=*.md", ["--include=*.md"]) == "grep -r x '--include=*.md'"


def test_only_the_programs_place_is_rewritten():
    cure = Cure("program", "python", ("python",), ("python3",))
    command = "cd python && python -c 'print(\"python a\")' | grep python; python <<EOF\npython x\nEOF"
    assert cure.rewrite(command) == command.replace("python -c", "python3 -c").replace("python <<", "python3 <<")


@pytest.mark.parametrize(
    ("command", "routine"),
    [
        ("uv run pytest tests/test_cart.py -x 2>&1", "Test with `uv run pytest`."),
        ("cd /srv/shop/web && npm run build", "Build with `cd web && npm run build`."),
        ("go test -tags=unit ./...", "Test with `go test -tags=unit ./...`."),
        ("ruff check .", "Lint with `ruff check .`."),
        ("go test ./cart -run TestTotal", None),
        ("cd /srv/shopping && make test", None),
        ("mvn package -DskipTests", None),
        ("pytest --version", None),
        ("grep -r pytest .", None),
    ],
)
def test_the_projects_own_commands(command, routine):
    assert [cure.describe() for cure in learned(command, routines=True)] == [routine] * bool(routine)


@pytest.mark.parametrize("rule", load_data("lessons", "safeguards.toml")["added"], ids=lambda rule: rule["why"])
def test_each_safeguard_has_its_examples(rule):
    assert [command for command in rule["match"] if rule["why"] not in risks_in(command)] == []
    assert [command for command in rule["no_match"] if rule["why"] in risks_in(command)] == []


def test_dropping_a_check_or_moving_a_deletion_is_a_risk():
    [dropped], [aimed] = (load_data("lessons", "safeguards.toml")[side] for side in ("removed", "aimed"))
    assert all(risks_added(command, "make") for command in dropped["match"])
    assert not any(risks_added(command, "make") for command in dropped["no_match"])
    stay = Cure("folder", "cd", ("build",))
    assert all(misdirects(stay, f"cd build && {command}") for command in ["rm -r *", *aimed["match"]])
    assert not any(misdirects(stay, f"cd build && {command}") for command in aimed["no_match"])


VOCABULARY = "cd a && ; | ( ) python python3 pytest make -x --no -m X=1 'q \" $( <<E \n \0 > é & test ./..."
LINES = st.lists(st.sampled_from(VOCABULARY.split(" ")), max_size=7).map(" ".join)


@given(st.lists(st.tuples(LINES, st.sampled_from([None, "", REFUSED, "sh: cd: can't cd to a"])), max_size=6), LINES)
def test_any_commands_can_be_watched_and_rewritten(steps, other):
    for cure in learned(*steps):
        assert cure.describe()
        assert cure.rewrite(other) != other


@pytest.mark.parametrize(
    ("root", "folder", "routine"),
    [
        ("/srv/shop", "/srv/shop", ["pytest"]),
        ("/srv/my shop", '"/srv/my shop"', ["pytest"]),
        ("/srv/shop", "'/srv/shop/api'", ["cd api && pytest"]),
        (r"C:\code\shop", r"C:\code\shop\api\v2", ["cd api/v2 && pytest"]),
        ("/srv/shop", "/srv/shop2", []),
        ("/srv/shop", "/", []),
    ],
)
def test_a_routine_is_learned_however_its_folder_in_the_project_is_spelled(root, folder, routine):
    learner = Learner(SOURCE, root=root)
    learner.feed(event(f"cd {folder} && pytest"))
    assert [" ".join(each["cure"]["new"]) for each in learner.findings() if each["type"] == "tried"] == routine
