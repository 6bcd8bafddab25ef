"""Whether one server's memory and open files stay flat over many mixed calls.

python benchmarks/soak.py [CALLS]
"""

import random
import sys
import tempfile
from collections import Counter
from pathlib import Path

import psutil
from isolation import isolate

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

from tests.support.fuzz import generate, lay_files
from tests.support.records import fill
from tests.support.stdio import StdioServer
from toolcrib.core.inventory import inventory

WORDS = ["price", "cents", "deploy", "staging", "cache", "index", "worker", "retry", "login", "invoice", "queue"]


def everyday_call(chance: random.Random) -> tuple[str, dict]:
    text = " ".join(chance.sample(WORDS, 4))
    failure = f"KeyError: '{chance.choice(WORDS)}'"
    return chance.choice(
        [
            ("write_memory_add", {"text": text}),
            ("write_xtrace_log_error", {"command": "python app.py", "error_output": failure}),
            ("read_xtrace_search", {"keyword": failure}),
            ("read_session_brief", {}),
            ("read_session_hook", {"hook_event_name": "UserPromptSubmit", "prompt": text}),
            *[("read_memory_search", {"query": text})] * 3,
        ]
    )


def main() -> None:
    calls, chance, outcomes = int(sys.argv[1]) if sys.argv[1:] else 20_000, random.Random(0), Counter()
    # Not the renudges: one halt would turn the rest of the run into refusals.
    specs = [spec for spec in inventory().values() if not spec.compat and "renudge" not in spec.name]
    with tempfile.TemporaryDirectory() as home, tempfile.TemporaryDirectory() as project:
        lay_files(Path(project))
        with StdioServer(["--permissive", "--offline"], project, {"TOOLCRIB_HOME": home}) as server:
            fill(server)
            process = psutil.Process(server.process.pid)
            print("| Calls | Resident MB | Open files | Threads |\n| --- | --- | --- | --- |")
            for done in range(1, calls + 1):
                spec = chance.choice(specs)
                call = everyday_call(chance) if done % 4 else (spec.name, generate(spec.schema, chance))
                answer = server.reply(*call)
                outcomes[answer.body["error"] if answer.is_error else "ok"] += 1
                if done % (calls // 5) == 0:
                    files = process.num_handles() if sys.platform == "win32" else process.num_fds()
                    megabytes = process.memory_info().rss / 1e6
                    print(f"| {done:,} | {megabytes:.0f} | {files} | {process.num_threads()} |", flush=True)
    print(dict(outcomes))


if __name__ == "__main__":
    isolate()
    main()
