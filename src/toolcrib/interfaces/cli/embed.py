"""`toolcrib embed`."""

import argparse
import sys

from tqdm import tqdm

from toolcrib.core.errors import ToolError
from toolcrib.interfaces.cli.common import add_common_flags, print_result
from toolcrib.recall.service import Recall
from toolcrib.server.runtime import Runtime


def add_embed(parser: argparse.ArgumentParser) -> None:
    add_common_flags(parser)
    parser.set_defaults(run=_embed)


def _embed(args: argparse.Namespace) -> int:
    with Runtime.start(vars(args)) as runtime:
        if (runtime.settings.embedder or "").strip().lower() == "none":
            raise ToolError("unsupported", "The embedder is `none`. Unset TOOLCRIB_EMBEDDER, or name a model.")
        embedded = _embed_with_bar(runtime.recall, quiet=args.json)
    print_result(args, {"embedded": embedded}, f"Every record has its vectors. Embedded now: {embedded:,}.")
    return 0


def _embed_with_bar(recall: Recall, quiet: bool) -> int:
    embedded = 0
    with tqdm(desc="Embedding", unit=" records", disable=quiet) as bar:

        def progress(done: int, total: int) -> None:
            nonlocal embedded
            bar.total = total
            bar.update(done - embedded)
            embedded = done

        def pausing(seconds: float) -> None:
            if not quiet:
                bar.write(f"The endpoint is busy. Waiting {seconds:.0f} s, as it asks.", sys.stderr)

        try:
            recall.embed_pending(progress, pausing)
        except KeyboardInterrupt:
            bar.close()
            print("toolcrib: stopped. What is done is kept; run it again to go on.", file=sys.stderr)
            raise
    return embedded
