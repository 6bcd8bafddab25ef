"""A laptop's answers to what the team's server asks about its checkout. Nothing outside the project is looked at."""

from typing import Any

from toolcrib.context import ReadContext
from toolcrib.knowledge.checkout import ask_checkout
from toolcrib.knowledge.instructions import Instructions

# Each question, with its answer where git can't tell.
_OF_THE_CHECKOUT: dict[str, Any] = {
    "branch_label": "",
    "lost_files": [],
    "former_paths": [],
    "other_paths": [],
    "has_namesake": False,
}


def answers_to(ctx: ReadContext, questions: dict[str, list[Any]], client: str) -> dict[str, Any]:
    """A question that this version doesn't know is left open."""
    loaded, answers = Instructions(ctx, client), {}
    for key, (name, *arguments) in questions.items():
        if name == "file_saying":
            answers[key] = loaded.file_saying(*arguments)
        elif name in _OF_THE_CHECKOUT and not any(map(_climbs_out, arguments)):
            answers[key] = ask_checkout(ctx, _OF_THE_CHECKOUT[name], name, *arguments)
    return answers


def _climbs_out(argument: str | list[str]) -> bool:
    paths = argument if isinstance(argument, list) else [argument]
    return any(".." in path.replace("\\", "/").split("/") for path in paths)
