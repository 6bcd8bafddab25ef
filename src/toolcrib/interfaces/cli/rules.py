"""`toolcrib rules`."""

import argparse

from toolcrib.interfaces.cli.common import add_common_flags, open_terminal, print_rows


def add_rules(parser: argparse.ArgumentParser) -> None:
    add_common_flags(parser)
    parser.set_defaults(run=_rules)


def _rules(args: argparse.Namespace) -> None:
    with open_terminal(args) as terminal:
        rows = terminal.view("rules")
    print_rows(args, rows, ("id", "whose", "created_at", "text"), 'No rules yet. Tell your agent "From now on, …".')
