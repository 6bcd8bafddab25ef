"""How many real prompts become a rule or get a nudge, and how many true rules are kept.

    python benchmarks/rules.py TRANSCRIPTS [--show]

TRANSCRIPTS is a folder of any client's sessions. With --show it prints what was caught, which is worth reading.
"""

import argparse
import time
from collections import Counter
from pathlib import Path

from toolcrib.clients import transcripts_at
from toolcrib.core.events import Prompt
from toolcrib.language.rules import read_prompt

LABELLED = Path(__file__).parent.parent / "tests" / "language" / "data"


def verdict(prompt: str) -> str:
    reading = read_prompt(prompt)
    return "rule" if reading.rules else "maybe" if reading.may_hold_one else "none"


def prompts_in(folder: Path) -> list[str]:
    """A fork's copy of a prompt counts once."""
    events = (event for transcript in transcripts_at(folder) for event in transcript.read(None))
    return list({event.id or event.text: event.text for event in events if isinstance(event, Prompt)}.values())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("transcripts", type=Path)
    parser.add_argument("--show", action="store_true")
    args = parser.parse_args()
    prompts, started = prompts_in(args.transcripts), time.process_time()
    verdicts = list(map(verdict, prompts))
    each_ms = 1000 * (time.process_time() - started) / max(1, len(prompts))
    counts = Counter(verdicts)
    print(f"{len(prompts)} real prompts: {counts['rule']} rules, {counts['maybe']} nudges, {each_ms:.2f} ms each")
    for prompt, found in zip(prompts, verdicts, strict=True):
        if args.show and found != "none":
            print(f"  {found}: {read_prompt(prompt).rules or prompt[:300]!r}")
    for file in sorted(LABELLED.glob("rules-*.txt")):
        lines = [line.split(" | ", 1) for line in file.read_text(encoding="utf-8").splitlines() if line[0] != "#"]
        judged = [(label, verdict(prompt.replace("\\n", "\n")), prompt) for label, prompt in lines]
        for label in dict.fromkeys(label for label, *_ in judged):
            print(f"{file.stem}, labelled {label}: {dict(Counter(got for each, got, _ in judged if each == label))}")
        for label, got, prompt in judged:
            if args.show and label != got:
                print(f"  {label}, taken for {got}: {prompt}")


if __name__ == "__main__":
    main()
