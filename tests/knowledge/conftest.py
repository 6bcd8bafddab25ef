import pytest

from tests.support.programs import git


class Repo:
    def __init__(self, root):
        self.root = root
        self("init", "-q", "-b", "main")

    def __call__(self, *words):
        return git(self.root, *words).strip()

    def commit(self, *paths, message="Work"):
        """Adds some lines to each of these files, and commits all that has changed."""
        for path in paths:
            (file := self.root / path).parent.mkdir(parents=True, exist_ok=True)
            before = file.read_text() if file.exists() else ""
            file.write_text(before + "".join(f"{path} {message} {len(before)} {n}\n" for n in range(5)))
        self("add", "-A")
        self("commit", "-qm", message)


@pytest.fixture
def repo(project):
    repo = Repo(project)
    repo.commit("src/pay.py", "src/tax.py", "README.md")
    return repo


@pytest.fixture
def crib(repo, make_crib, user):
    return make_crib()


@pytest.fixture
def hook(crib):
    """What a hook of Claude Code tells the model."""

    def run(name, session="one", side="read", **payload):
        output = crib.call(f"{side}_session_hook", session_id=session, payload={"hook_event_name": name} | payload)
        return output.get("hookSpecificOutput", {}).get("additionalContext", "")

    return run


@pytest.fixture
def read(hook, project):
    def run(path, tool="Read", **more):
        return hook("PostToolUse", tool_name=tool, tool_input={"file_path": str(project / path)}, **more)

    return run
