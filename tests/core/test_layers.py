"""The import contracts hold, and notice when they are broken."""

import shutil
import sys

from tests.support.programs import REPOSITORY, run

_LINT = "import sys; from importlinter.cli import lint_imports; sys.exit(lint_imports(no_cache=True))"


def test_each_way_round_the_layers_is_caught(tmp_path):
    source = tmp_path / "toolcrib"
    shutil.copytree(REPOSITORY / "src/toolcrib", source, ignore=shutil.ignore_patterns("__pycache__"))
    shutil.copy(REPOSITORY / "pyproject.toml", tmp_path)
    breaches = {
        "store/breach.py": "import toolcrib.server.runtime",
        "core/breach.py": "import typing\nif typing.TYPE_CHECKING:\n    import toolcrib.store.clock",
        "recall/breach.py": "from toolcrib import WriteContext",
        "modules/art/breach.py": "def later():\n    import toolcrib.modules.lit.words",
        "unplaced/__init__.py": "",
    }
    for name, text in breaches.items():
        (source / name).parent.mkdir(exist_ok=True)
        (source / name).write_text(text, encoding="utf-8")
    linted = run(sys.executable, "-c", _LINT, cwd=tmp_path, env={"COLUMNS": "200"})
    assert linted.returncode == 1
    for finding in (
        "toolcrib.store.breach -> toolcrib.server.runtime",
        "toolcrib.core.breach -> toolcrib.store.clock",
        "toolcrib.recall.breach -> toolcrib (",
        "toolcrib.modules.art.breach -> toolcrib.modules.lit.words",
        "- toolcrib.unplaced",
    ):
        assert finding in linted.stdout
