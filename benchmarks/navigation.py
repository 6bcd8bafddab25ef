"""A repeated call of each repository tool against its first, through a real server, and whether an edit is seen.

python benchmarks/navigation.py [FOLDER] [--files 2000]

The project is a copy of the first Python files under FOLDER, which defaults to the installed packages.
"""

import argparse
import json
import shutil
import sys
import sysconfig
import tempfile
import time
from pathlib import Path
from statistics import median

from isolation import isolate

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

from tests.support.programs import make_repository
from tests.support.stdio import StdioServer

EDIT = "\ndef added_a_moment_ago(value):\n    return isinstance(value, dict)\n"
# A tool, its arguments, and those of a call that must show the edit.
CALLS = [
    ("read_coder_map", {}, {"focus": "added_a_moment_ago"}),
    ("read_coder_find_symbol", {"name": "parse"}, {"name": "added_a_moment_ago"}),
    ("read_coder_search", {"pattern": "isinstance($A, dict)", "language": "python"}, {}),
]


def copy_project(source: Path, project: Path, count: int) -> list[Path]:
    copies = []
    for path in sorted(source.rglob("*.py"))[:count]:
        copies.append(project / path.relative_to(source))
        copies[-1].parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(path, copies[-1])
    return copies


def timed(server: StdioServer, tool: str, arguments: dict) -> tuple[float, str]:
    start = time.perf_counter()
    answer = server.call(tool, **arguments)
    return time.perf_counter() - start, json.dumps(answer)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", nargs="?", type=Path, default=Path(sysconfig.get_path("purelib")))
    parser.add_argument("--files", type=int, default=2000)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        project = make_repository(Path(scratch, "project"))
        files = copy_project(options.folder, project / "src", options.files)
        print(f"{len(files):,} files, {sum(file.stat().st_size for file in files) / 1e6:.0f} MB\n")
        print("| Tool | First call | Repeated, as a share of the first | After an edit |\n" + "| --- " * 4 + "|")
        edited = project / "_edited.py"
        for tool, arguments, showing in CALLS:
            edited.write_text("import os\n")
            env = {"TOOLCRIB_HOME": str(Path(scratch, "home")), "TOOLCRIB_EMBEDDER": "none"}
            with StdioServer([], project, env) as server:
                server.call("write_memory_add", text=f"Leave parse() in {files[0].relative_to(project)} as it is.")
                server.call(tool, **arguments, path=edited.name)  # loading the module is no part of the first call
                first, _ = timed(server, tool, arguments)
                again = median(timed(server, tool, arguments)[0] for _ in range(5))
                edited.write_text(EDIT)
                after, _ = timed(server, tool, arguments)
                if edited.name not in timed(server, tool, arguments | showing)[1]:
                    sys.exit(f"{tool} did not show the edit.")
            print(f"| `{tool}` | {first:.1f} s | {again / first:.1%} | {after / first:.1%} |", flush=True)


if __name__ == "__main__":
    isolate()
    main()
