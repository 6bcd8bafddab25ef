"""How the literature tools' cost grows with the text: CPU time for 1 MB over that for 100 KB.

Usage: python benchmarks/lit.py FILE_OR_FOLDER

The path holds at least 1 MB of English prose: one book, or a folder of .txt, .md and .rst files. The
100 KB time is the mean over the ten tenths of the same megabyte, so both sides read the same prose.
"""

import os
import sys
import tempfile
import time
from pathlib import Path

from isolation import isolate

from toolcrib.server.dispatch import dispatch
from toolcrib.server.runtime import Runtime

BOOK = 1_000_000
TOOLS = {
    "read_lit_analyze_text": "text",
    "read_lit_extract_concepts": "text",
    "read_lit_generate_study_guide": "content",
    "read_lit_analyze_philosophy": "text",
}


def read_book(path: Path) -> str:
    files = sorted(f for f in path.rglob("*") if f.suffix in (".txt", ".md", ".rst")) or [path]
    text = "\n\n".join(file.read_text(encoding="utf-8-sig") for file in files)
    if len(text) < BOOK:
        sys.exit(f"{path} has {len(text):,} characters; {BOOK:,} are needed.")
    return text[:BOOK]


def seconds(runtime: Runtime, name: str, text: str) -> float:
    started = time.process_time()
    reply = dispatch(runtime, name, {TOOLS[name]: text}, runtime.local_caller("api"))
    if reply.is_error or "is not English" in reply.text:
        sys.exit(reply.text[:500])
    return time.process_time() - started


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    book = read_book(Path(sys.argv[1]))
    tenths = [book[start : start + BOOK // 10] for start in range(0, BOOK, BOOK // 10)]
    with tempfile.TemporaryDirectory() as home:
        os.environ |= {"TOOLCRIB_HOME": home, "TOOLCRIB_EMBEDDER": "none"}
        runtime = Runtime.start({"mode": "auto"}, Path.cwd())
        seconds(runtime, "read_lit_analyze_text", book)  # loads the rules and models
        print("| Tool | CPU time for 1 MB | 1 MB over 100 KB |\n| --- | --- | --- |")
        for name in TOOLS:
            small = sum(seconds(runtime, name, tenth) for tenth in tenths[:5])
            large = seconds(runtime, name, book)
            small = (small + sum(seconds(runtime, name, tenth) for tenth in tenths[5:])) / 10
            print(f"| `{name}` | {large:.1f} s | {large / small:.1f}× |", flush=True)
        runtime.close()


if __name__ == "__main__":
    isolate()
    main()
