"""How many relevant prompts the prompt hook serves, and how many unrelated ones, through a real server.

python benchmarks/prompts.py [benchmarks/prompts.json]
"""

import argparse
import json
import sys
import tempfile
from pathlib import Path
from uuid import uuid4

from isolation import isolate

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

from tests.support.stdio import StdioServer


def recalled(server: StdioServer, prompt: str) -> str:
    output = server.call(
        "read_session_hook", hook_event_name="UserPromptSubmit", session_id=str(uuid4()), prompt=prompt
    )
    return output.get("hookSpecificOutput", {}).get("additionalContext", "")


def measure(labelled: dict, env: dict[str, str]) -> str:
    with tempfile.TemporaryDirectory() as home, StdioServer([], home, env | {"TOOLCRIB_HOME": home}) as server:
        ids = [server.call("write_memory_add", text=note["text"])["memory_id"] for note in labelled["notes"]]
        server.call("read_memory_search", query="wait for the vectors")
        pairs = zip(ids, labelled["notes"], strict=True)
        served = [f"[{name}," in recalled(server, prompt) for name, note in pairs for prompt in note["prompts"]]
        intruded = [bool(recalled(server, prompt)) for prompt in labelled["unrelated"]]
    return f"{sum(served)} of {len(served)} | {sum(intruded)} of {len(intruded)}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="?", type=Path, default=Path(__file__).with_suffix(".json"))
    sets = json.loads(parser.parse_args().data.read_text(encoding="utf-8"))["sets"]
    print("| Set | Embedder | Relevant prompts served | Unrelated prompts served |\n| --- | --- | --- | --- |")
    for embedder, env in (("default", {}), ("none", {"TOOLCRIB_EMBEDDER": "none"})):
        for name, labelled in sets.items():
            print(f"| {name} | {embedder} | {measure(labelled, env)} |", flush=True)


if __name__ == "__main__":
    isolate()
    main()
