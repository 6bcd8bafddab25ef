"""Measures recall, speed and the peers, prints the tables as Markdown, and redraws docs/benchmarks.svg.

python benchmarks/recall/run.py DATA WORK [--only quality,keywords,speed,peers]
"""

import argparse
import json
import sys
from functools import partial
from pathlib import Path
from typing import Any

from keywords import measure_keywords
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from quality import measure_product, measure_quality
from servers import TOOLCRIB, peers
from speed import SIZES, measure_speed
from stores import load_sets

PARTS = ("quality", "keywords", "speed", "peers")
PLOT = Path(__file__).parents[2] / "docs/benchmarks.svg"
OURS, OTHERS = "#1f6feb", "#8c959f"


def table(header: list[str], rows: list[list[str]]) -> str:
    return "\n".join(f"| {' | '.join(cells)} |" for cells in (header, ["---"] * len(header), *rows))


def quality_tables(results: dict[str, Any]) -> list[str]:
    rows = [[way, *(f"{share:.3f}" for share in shares.values())] for way, shares in results.items()]
    return [table(["Evidence in the top 10", *results["toolcrib"]], rows)]


def peers_tables(results: dict[str, Any]) -> list[str]:
    lines = {
        "Evidence in the top 10": ("recall", ".2f"),
        "Search, ms": ("search_ms", ".1f"),
        "Add, ms": ("add_ms", ".1f"),
        "Start to the first search, s": ("first_search_s", ".2f"),
        "Resident memory, MB": ("resident_mb", ".0f"),
    }
    ours, *others = results.values()
    rows = []
    for label, (key, form) in lines.items():
        lead = ours[key] / max(each[key] for each in others) if key == "recall" else None
        lead = lead or min(each[key] for each in others) / ours[key]
        rows.append([label, *(format(each[key], form) for each in results.values()), f"{lead:.1f}×"])
    return [table([f"{ours['memories']} memories", *results, "Lead over the better peer"], rows)]


def by_size(results: dict[str, Any], lines: dict[str, tuple[str, str]]) -> str:
    sizes = list(next(iter(results.values())))
    rows = [[label, *(format(results[key][size], form) for size in sizes)] for label, (key, form) in lines.items()]
    return table(["Memories", *(f"{int(size):,}" for size in sizes)], rows)


def keywords_tables(results: dict[str, Any]) -> list[str]:
    lines, ratios = {}, {}
    for name, label in (("question", "A question"), ("report", "A whole bug report")):
        ours, theirs = results[f"{name}_ms"], results[f"bm25s_{name}_ms"]
        ratios[name] = {size: ours[size] / theirs[size] for size in ours}
        lines[f"{label}: toolcrib, ms"] = f"{name}_ms", ".2f"
        lines[f"{label}: bm25s, ms"] = f"bm25s_{name}_ms", ".2f"
        lines[f"{label}: bm25s without picking the best, ms"] = f"scored_{name}_ms", ".2f"
        lines[f"{label}: toolcrib over bm25s"] = name, ".2f"
    return [by_size(results | ratios, lines)]


def speed_tables(results: dict[str, Any]) -> list[str]:
    lines = {
        "Search, ms": ("search_ms", ".1f"),
        "With a tag, ms": ("tagged_ms", ".1f"),
        "With a date, ms": ("dated_ms", ".1f"),
        "With a misspelt word, ms": ("misspelt_ms", ".1f"),
        "For a whole bug report, ms": ("report_ms", ".1f"),
        "Straight after another process's write, ms": ("after_write_ms", ".1f"),
        "Add, ms": ("add_ms", ".1f"),
        "The hook's look-up at a prompt, ms": ("prompt_ms", ".1f"),
        "The hook's look-up at a session's start, ms": ("session_start_ms", ".1f"),
        "Start to `tools/list`, s": ("listed_s", ".2f"),
        "Start to the first search, s": ("first_search_s", ".2f"),
        "A bare SDK server's start, s": ("bare_start_s", ".2f"),
        "Peak memory, MB": ("peak_mb", ".0f"),
        "With no snapshot: start to the first full search, s": ("indexing_s", ".1f"),
        "With no snapshot: peak memory, MB": ("indexing_peak_mb", ".0f"),
    }
    small, medium, large, huge = map(str, SIZES)
    ratios = [
        ("Search at 1,000,000 over search at 1,000", "search_ms", huge, "search_ms", small, "at most 3"),
        ("Search at 10,000 over search at 1,000", "search_ms", medium, "search_ms", small, "at most 1.5"),
        ("Start to `tools/list` over a bare start", "listed_s", medium, "bare_start_s", medium, "at most 1.1"),
        ("First search over a bare start, at 10,000", "first_search_s", medium, "bare_start_s", medium, "at most 1.8"),
        ("The same at 100,000", "first_search_s", large, "bare_start_s", large, "at most 3"),
    ]
    rows = [
        [label, f"{results[over][over_size] / results[under][under_size]:.2f}", target]
        for label, over, over_size, under, under_size, target in ratios
    ]
    return [by_size(results, lines), table(["Ratio", "Measured", "Target"], rows)]


def draw_bars(axes: Axes, products: dict[str, Any], key: str, title: str, form: str) -> None:
    names = [name.split()[0] for name in products]
    bars = axes.barh(names, [each[key] for each in products.values()], color=[OURS] + [OTHERS] * (len(names) - 1))
    axes.bar_label(bars, fmt=form, padding=3)
    axes.set(title=f"{title}\n{products['toolcrib']['memories']} memories", xmargin=0.2)
    axes.invert_yaxis()


def draw_growth(axes: Axes, results: dict[str, Any]) -> None:
    for part, key, label, style, colour in (
        ("speed", "search_ms", "toolcrib, a whole search", "o-", OURS),
        ("keywords", "bm25s_question_ms", "bm25s", "o--", OTHERS),
        ("keywords", "question_ms", "toolcrib's keyword stage", "o--", OURS),
    ):
        if times := results.get(part, {}).get(key):
            axes.loglog(list(map(int, times)), list(times.values()), style, color=colour, label=label)
    axes.set(title="Time as the store grows, ms", xlabel="memories")
    axes.set_xticks(SIZES, [f"{size:,}" for size in SIZES], fontsize="small")
    axes.yaxis.set_major_formatter("{x:g}")
    axes.set_ylim(top=10 * axes.get_ylim()[1])  # room for the legend
    axes.legend(frameon=False, fontsize="small", loc="upper left")


def draw(results: dict[str, Any], path: Path) -> None:
    panels = [partial(draw_growth, results=results)]
    if "peers" in results:
        bars = partial(draw_bars, products=results["peers"])
        panels.append(partial(bars, key="recall", title="Evidence in the top 10", form="%.2f"))
        panels.append(partial(bars, key="search_ms", title="Search, ms", form="%.1f"))
    figure = Figure(figsize=(1 + 3.6 * len(panels), 3.2), layout="constrained")
    for axes, panel in zip(figure.subplots(1, len(panels), squeeze=False)[0], panels, strict=True):
        panel(axes)
        axes.spines[["top", "right"]].set_visible(False)
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": "toolcrib"}):
        figure.savefig(path, metadata={"Date": None} if path.suffix == ".svg" else None)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder with conversations.json and bug-reports.json")
    parser.add_argument("work", type=Path, help="a folder for stores, peers and results, which a later run reuses")
    parser.add_argument("--only", default=",".join(PARTS), help="measure these parts; the others' last results stand")
    parser.add_argument("--peer-python", default="/usr/bin/python3", help="one that can load SQLite extensions")
    args = parser.parse_args()
    sets, work = load_sets(args.data), args.work.absolute()
    work.mkdir(parents=True, exist_ok=True)
    measures = {
        "quality": lambda: measure_quality(sets, work),
        "keywords": lambda: measure_keywords(sets, work),
        "peers": lambda: {
            product.name: measure_product(product, sets["conversations"][:2])
            for product in (TOOLCRIB, *peers(work, args.peer_python))
        },
        "speed": lambda: measure_speed(sets, work),
    }
    for part in filter(None, args.only.split(",")):
        print(f"Measuring {part}", file=sys.stderr)
        (work / f"{part}.json").write_text(json.dumps(measures[part](), indent=1), encoding="utf-8")
    results = {part: json.loads(path.read_bytes()) for part in PARTS if (path := work / f"{part}.json").exists()}
    tables = {"quality": quality_tables, "keywords": keywords_tables, "peers": peers_tables, "speed": speed_tables}
    print("\n\n".join(each for part, measured in results.items() for each in tables[part](measured)))
    if "speed" in results:
        draw(results, PLOT)


if __name__ == "__main__":
    main()
