"""The CPU time of a cold hook command, and of a server's start to its tool list, beside another installation's.

python benchmarks/start_up.py OTHER_PYTHON [ROUNDS]

OTHER_PYTHON has the toolcrib to compare with, such as an earlier release. It needs Linux or macOS.
"""

import json
import os
import resource
import statistics
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import psutil
from isolation import isolate

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

from benchmarks.hooks import events
from tests.support.programs import make_repository
from tests.support.stdio import StdioServer


def hook_seconds(fields, command, project, env):
    event = json.dumps({"session_id": "s1", "cwd": str(project), "transcript_path": str(project / "s1.jsonl")} | fields)
    hook, before = [*command, "hook", "claude-code"], sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    subprocess.run(hook, input=event.encode(), cwd=project, env=os.environ | env, capture_output=True, check=True)
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def server_seconds(command, project, env):
    with StdioServer([], project, env, command) as server:
        server.tools()
        return sum(psutil.Process(server.process.pid).cpu_times()[:4])


def main():
    pythons, rounds = [sys.executable, str(Path(sys.argv[1]).absolute())], int(sys.argv[2]) if sys.argv[2:] else 15
    hooks = events(1) | {"Prompt": {"hook_event_name": "UserPromptSubmit", "prompt": "continue"}}
    cases = {name: partial(hook_seconds, fields) for name, fields in hooks.items()} | {"Tool list": server_seconds}
    print("| Start | This, ms | The other, ms | Ratio |\n| --- | --- | --- | --- |")
    with tempfile.TemporaryDirectory() as folder:
        isolate()
        project = make_repository(Path(folder, "shop"))
        for name, seconds in cases.items():
            times = [[], []]
            for _ in range(rounds + 1):  # the first is not counted, since it may make the store
                for number, python in enumerate(pythons):
                    env = {"TOOLCRIB_HOME": f"{folder}/{number}", "TOOLCRIB_EMBEDDER": "none"}
                    times[number].append(seconds([python, "-m", "toolcrib"], project, env))
            ours, theirs = (statistics.median(each[1:]) for each in times)
            print(f"| {name} | {ours * 1000:.0f} | {theirs * 1000:.0f} | {ours / theirs:.2f} |", flush=True)


if __name__ == "__main__":
    main()
