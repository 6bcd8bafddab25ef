"""How a module declares a tool: one typed function with a docstring.

The name gives the permission, the signature gives the schema, and the docstring is what the model reads.
"""

from collections.abc import Callable
from typing import Any, TypeVar

from toolcrib.core.frozen import frozen

EXPECTED_VERSION = "expected_version"  # an argument of every tool that `edits`, which dispatch checks

Result = dict[str, Any]
_Function = TypeVar("_Function", bound=Callable[..., object])


@frozen()
class Arg:
    """Describes an argument, as in `Annotated[int, Arg("How many", minimum=1)]`."""

    description: str
    alias: str | None = None  # the name on the wire, where that is a Python keyword
    minimum: float | None = None
    maximum: float | None = None
    max_length: int | None = None  # characters of a string, items of a list; past it, `too_large`
    allow_blank: bool = False  # a required string is otherwise refused when blank


@frozen()
class Traits:
    everyday: bool = False
    outside: bool = False
    hook: bool = False
    forwards: bool = False
    compat: str | None = None
    stands_for: str | None = None
    uncapped_by: str | None = None
    says: str | None = None
    edits: str | None = None
    adds_to: str | None = None
    reads_file: str | None = None


def tool(
    *,
    everyday: bool = False,
    outside: bool = False,
    hook: bool = False,
    forwards: bool = False,
    compat: str | None = None,
    stands_for: str | None = None,
    uncapped_by: str | None = None,
    says: str | None = None,
    edits: str | None = None,
    adds_to: str | None = None,
    reads_file: str | None = None,
) -> Callable[[_Function], _Function]:
    """Mark a function as a tool.

    everyday: listed under `--compact`, and always loaded in Claude Code.
    outside: the reply holds content from the web or a file, so it is checked for planted instructions.
    hook: unlisted; its reply is a client's hook output, so nothing is added and a refusal is silent.
    forwards: returns the name and arguments of the tool to dispatch in its place.
    compat: an old name, served only under this `--compat`. It may return plain text or a list.
    stands_for: the tool whose permission, rules and halts this one shares.
    uncapped_by: the argument that lifts the reply cap when a caller sets it.

    The rest are for a call that waits as a proposal.
    says: what it would do, for a person, as in "Remember {text}". Arguments that it leaves out are listed after it.
    edits: the kind of the record that it overwrites, named by `id` or `goal_id`. Any change to that record makes the
        proposal stale. The tool also takes `expected_version`.
    adds_to: the same for a record that it only adds to. Only a change of status makes the proposal stale.
    reads_file: the argument that names a file or folder to import. A change to that makes the proposal stale.
    """
    traits = Traits(
        everyday, outside, hook, forwards, compat, stands_for, uncapped_by, says, edits, adds_to, reads_file
    )

    def mark(function: _Function) -> _Function:
        function.__dict__["tool_traits"] = traits
        return function

    return mark
