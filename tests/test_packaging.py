"""The ways in which users get toolcrib, each from a copy of the files that git holds."""

import os
import shutil
import sys
import zipfile

import pytest
import uv

from tests.support.programs import REPOSITORY, git, make_repository, missing, run

pytestmark = pytest.mark.slow

UV = uv.find_uv_bin()
SCRIPTS = "Scripts" if os.name == "nt" else "bin"


@pytest.fixture(scope="module")
def clone(tmp_path_factory):
    if not (REPOSITORY / ".git").exists():
        missing("the git repository")
    folder = make_repository(tmp_path_factory.mktemp("fresh clone é"))
    for name in git(REPOSITORY, "ls-files", "-z").split("\0")[:-1]:
        if (REPOSITORY / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(REPOSITORY / name, folder / name)
    git(folder, "add", "--force", ".")
    git(folder, "commit", "-qm", "Copy")
    return folder


def succeed(*command, **options):
    finished = run(*command, timeout=280, **options)
    assert finished.returncode == 0, finished.stdout + finished.stderr
    return finished


def test_the_wheel_holds_every_shipped_file(clone, tmp_path):
    succeed(UV, "build", "--out-dir", tmp_path, clone)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        packed = {name.removeprefix("toolcrib/_shipped/") for name in wheel.namelist()}
    assert set(git(clone, "ls-files", "data", "skills", "dashboard.html").splitlines()) <= packed


def test_an_install_from_git_without_extras_passes_doctor_and_names_what_is_missing(clone, tmp_path, request):
    succeed(UV, "venv", "--python", sys.executable, tmp_path / "env")
    succeed(UV, "pip", "install", "--python", tmp_path / "env", f"toolcrib @ git+{clone.as_uri()}")
    request.getfixturevalue("user")  # only now, since uv keeps its cache in the real one
    report = succeed(tmp_path / "env" / SCRIPTS / "toolcrib", "doctor", cwd=tmp_path).stdout
    assert "toolcrib[sensory] @ git+file:" in report
    assert not [module for module in ("memory", "trace", "session", "devops") if f"The {module} module" in report]


def test_the_launcher_sets_up_a_fresh_clone_and_keeps_stdout_for_the_protocol(clone, serve):
    server = serve(command=[sys.executable, "-S", clone / "scripts" / "tools-mcp-server.py"])
    assert "setting up" in server.stderr
    server.call("write_goal_registry_init", goal="Ship gift cards")
    again = succeed(sys.executable, "-S", clone / "scripts" / "trace.py", "error-status", "--json")
    assert ('"total"' in again.stdout, again.stderr) == (True, "")


def test_a_plugin_builds_in_its_data_folder_and_a_clone_in_its_own(tmp_path):
    def environment(root):
        plugin = {"CLAUDE_PLUGIN_ROOT": str(root), "CLAUDE_PLUGIN_DATA": str(tmp_path)}
        code = "import _launcher; print(_launcher.ENVIRONMENT)"
        return succeed(sys.executable, "-c", code, cwd=REPOSITORY / "scripts", env=plugin).stdout.strip()

    assert environment(REPOSITORY) == str(tmp_path / ".venv")
    assert environment(tmp_path / "another plugin") == str(REPOSITORY / ".venv")
