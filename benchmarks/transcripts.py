"""The CPU time and memory of reading one long transcript of each client, against a bare parse of its lines.

python benchmarks/transcripts.py PATH... [--megabytes 200]

The transcripts under each PATH are written one after another, and again, until the file has that size.
"""

import argparse
import json
import sys
import tempfile
import time
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from itertools import cycle
from multiprocessing import get_context
from pathlib import Path
from resource import RUSAGE_SELF, getrusage

from toolcrib.clients import client_named, transcript_of, transcripts_at


def peak_megabytes() -> float:
    return getrusage(RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


def measure(client: str, file: Path) -> str:
    transcript, before = transcript_of(client, str(file), ""), peak_megabytes()
    assert transcript
    started = time.process_time()
    for _ in transcript.read():
        pass
    read, grown = time.process_time() - started, peak_megabytes() - before
    started = time.process_time()
    with file.open("rb") as lines:
        for line in lines:
            with suppress(ValueError):
                json.loads(line)
    ratio = read / (time.process_time() - started)
    return f"{ratio:.1f} times | {grown:.0f} MB"


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("paths", nargs="+", type=Path)
    parser.add_argument("--megabytes", type=int, default=200)
    args = parser.parse_args()
    files = defaultdict(list)
    for transcript in (each for path in args.paths for each in transcripts_at(path) if each.path.suffix == ".jsonl"):
        files[transcript.client].append(transcript.path)
    print("| Client | Sessions | CPU time, against `json.loads` | Growth of peak memory |\n| --- | --- | --- | --- |")
    for client, sources in files.items():
        with tempfile.TemporaryDirectory() as folder, ProcessPoolExecutor(1, get_context("spawn")) as fresh:
            with (long := Path(folder, "long.jsonl")).open("wb") as stream:
                for source in cycle(sources):
                    if stream.tell() >= args.megabytes * 10**6:
                        break
                    with source.open("rb") as lines:
                        stream.writelines(lines)
                    stream.write(b"\n")
            figures = fresh.submit(measure, client, long).result()
            print(f"| {client_named(client).title} | {len(sources)} | {figures} |")


if __name__ == "__main__":
    main()
