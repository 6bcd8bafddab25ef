"""Search, start-up and memory as the store grows, through real servers."""

import json
import random
import shutil
import tempfile
import time
from collections import defaultdict
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from statistics import median

from quality import plain_words
from servers import TOOLCRIB, Call, Server, bare, toolcrib
from stores import Collection, fill
from synthetic import TAGS, sentences_of, synthetic_store

from toolcrib.store.purge import index_folder

SIZES = (1000, 10_000, 100_000, 1_000_000)
_QUESTIONS = 40
_STARTS = 5
_COPIED_SIZES = (1000, 10_000, 100_000)

Samples = defaultdict[str, defaultdict[str, list[float]]]  # by measure, then by size


def sized_stores(
    sets: dict[str, list[Collection]], work: Path, sizes: Sequence[int] = _COPIED_SIZES
) -> dict[int, list[str]]:
    """The texts of each store: conversation turns, made distinct by three words from the bug reports and a number.

    A memory has the vectors of its turn, which saves embedding them all and costs a search the same.
    """
    donors = [work / "stores" / f"conversations-{number}" for number in range(len(sets["conversations"]))]
    for donor, collection in zip(donors, sets["conversations"], strict=True):
        fill(donor, collection.texts)
    turns = [text for collection in sets["conversations"] for text in collection.texts]
    words = sorted({word for text in sets["bug reports"][0].texts for word in plain_words(text)})
    chance = random.Random(1)
    like = chance.choices(turns, k=max(_COPIED_SIZES))
    texts = [f"{turn} {' '.join(chance.choices(words, k=3))} {number}" for number, turn in enumerate(like)]
    for size in sizes:
        fill(work / "stores" / f"sized-{size}", texts[:size], donors, like[:size])
    return {size: texts[:size] for size in sizes}


def measure_speed(sets: dict[str, list[Collection]], work: Path) -> dict[str, dict[str, float]]:
    sentences = sentences_of(sets)
    questions = [text for collection in sets["conversations"] for text, _ in collection.questions]
    questions = random.Random(2).sample(questions, _QUESTIONS)
    reports = [text for text, _ in sets["bug reports"][0].questions]
    samples: Samples = defaultdict(lambda: defaultdict(list))
    with tempfile.TemporaryDirectory(dir=work) as copies:
        homes = {}
        for size in SIZES:
            home = synthetic_store(sentences, work, size)
            _first_indexing(home, str(size), samples)
            homes[str(size)] = shutil.copytree(home, Path(copies, str(size)))  # so the next run finds the same store
        _starts(homes, questions, samples)
        _calls(homes, questions, reports, samples)
    return {name: {size: median(values) for size, values in by_size.items()} for name, by_size in samples.items()}


def _first_indexing(home: Path, size: str, samples: Samples) -> None:
    """From no snapshot to the first full answer, and on until the snapshots are written."""
    shutil.rmtree(index_folder(home), ignore_errors=True)
    with toolcrib(home) as server:
        while "still being indexed" in server.call(TOOLCRIB.search("Is the index built?"))[0]:
            time.sleep(1)
        samples["indexing_s"][size].append(time.perf_counter() - server.started)
        while sum(path.suffix != ".part" for path in index_folder(home).glob("*")) < 2:
            server.call(TOOLCRIB.search("Are the snapshots written?"))
            time.sleep(0.5)
        samples["indexing_peak_mb"][size].append(server.peak_mb())


def _starts(homes: dict[str, Path], questions: list[str], samples: Samples) -> None:
    for question in questions[:_STARTS]:
        for size, home in homes.items():
            with bare() as server:
                samples["bare_start_s"][size].append(server.listed_s)
            with toolcrib(home) as server:
                _searched(server, TOOLCRIB.search(question))
                samples["first_search_s"][size].append(time.perf_counter() - server.started)
                samples["listed_s"][size].append(server.listed_s)


def _calls(homes: dict[str, Path], questions: list[str], reports: list[str], samples: Samples) -> None:
    """The sizes take turns, so that a change in the machine's load falls on all alike."""
    with ExitStack() as stack:
        servers = {size: stack.enter_context(toolcrib(home)) for size, home in homes.items()}
        writers = {size: stack.enter_context(toolcrib(home)) for size, home in homes.items()}
        for server in (*servers.values(), *writers.values()):
            server.call(TOOLCRIB.search("Is the model loaded?"))
        time.sleep(2)
        searches = {
            "search_ms": [{"query": text} for text in questions],
            "tagged_ms": [{"query": text, "tags": [TAGS[at % len(TAGS)]]} for at, text in enumerate(questions)],
            "dated_ms": [{"query": text, "since": f"2025-{at % 12 + 1:02}-01"} for at, text in enumerate(questions)],
            "misspelt_ms": [{"query": f"{text} kuberntes"} for text in questions],
            "report_ms": [{"query": text} for text in reports[: len(questions)]],
        }
        for name, arguments in searches.items():
            for each in arguments:
                for size, server in servers.items():
                    samples[name][size].append(_searched(server, ("read_memory_search", each)))
        for number, question in enumerate(questions):
            for size, server in servers.items():
                note = f"Release {number} of the scheduler was signed off by team {number}."
                samples["add_ms"][size].append(writers[size].call(TOOLCRIB.add(note))[1])
                samples["after_write_ms"][size].append(_searched(server, TOOLCRIB.search(question)))
                for name, event in (("session_start_ms", "SessionStart"), ("prompt_ms", "UserPromptSubmit")):
                    hook = {"hook_event_name": event, "session_id": f"s{number}", "prompt": question}
                    samples[name][size].append(server.call(("read_session_hook", hook))[1])
        for size, server in servers.items():
            samples["peak_mb"][size].append(server.peak_mb())


def _searched(server: Server, search: Call) -> float:
    """Its time. A degraded answer would be quick for the wrong reason."""
    reply, took = server.call(search)
    body = json.loads(reply)
    if body.get("notices") or not body["results"]:
        raise RuntimeError(f"Not a full search: {reply[:500]}")
    return took
