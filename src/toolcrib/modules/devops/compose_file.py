"""Reads a compose file as Compose does, and remembers the line of each value."""

import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, ClassVar, NamedTuple

import yaml
from yaml.composer import Composer

from toolcrib.core.errors import ToolError
from toolcrib.modules.devops.compose_variables import Interpolation

Place = tuple[str | int, ...]

_MOST_VALUES = 100_000  # once aliases are expanded
_DEEPEST = 50
_CORE_TYPES = {  # YAML 1.2's: to PyYAML's 1.1, `no` is false and `22:22` a number
    "null": r"~|null|Null|NULL|",
    "bool": r"true|True|TRUE|false|False|FALSE",
    "int": r"[-+]?(?:[0-9][0-9_]{0,18}|0o[0-7]{1,18}|0x[0-9a-fA-F]{1,15})",
    "float": r"[-+]?(?:[0-9]{1,30}\.[0-9]*|\.[0-9]+|[0-9]{1,30}(?=[eE]))(?:[eE][-+]?[0-9]{1,2})?",
    "merge": r"<<",
}


class Problem(NamedTuple):
    place: Place
    rule: str
    message: str
    fix: str
    severity: str = "error"  # an error is what `docker compose config` refuses
    line: int = 0  # if the place doesn't tell it


def named(place: Place) -> str:
    return "".join(f"[{part}]" if isinstance(part, int) else f".{part[:80]}" for part in place)[1:] or "The file"


def mapping(value: Any, *keys: str) -> dict[str, Any]:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value if isinstance(value, dict) else {}


def entries(value: Any) -> Iterator[tuple[str | int, Any]]:
    """A list's items by their index, a mapping's keys by themselves, or one value."""
    if isinstance(value, list):
        yield from enumerate(value)
    elif isinstance(value, dict):
        yield from ((key, key) for key in value)
    elif value is not None:
        yield 0, value


def merged(base: Any, over: Any, base_first: bool = False) -> Any:
    """Lists are joined. The items of the file that is being checked must come first, so that their places hold."""
    if isinstance(base, dict) and isinstance(over, dict):
        return base | {key: merged(base.get(key), value, base_first) for key, value in over.items()}
    if isinstance(base, list) and isinstance(over, list):
        first, second = (base, over) if base_first else (over, base)
        present = set(map(json.dumps, first))
        return first + [item for item in second if json.dumps(item) not in present]
    return base if over is None else over


def without(content: Any, places: Iterable[Place]) -> Any:
    if not isinstance(content, dict) or not (places := set(places)):
        return content
    below: dict[str | int, list[Place]] = {}
    for place in places:
        below.setdefault(place[0], []).append(place[1:])
    return {key: without(value, below.get(key, ())) for key, value in content.items() if (key,) not in places}


class _Loader(Composer, yaml.CBaseLoader):
    """Compose's parser is a port of libyaml. Python builds the nodes, since deep nesting would overflow C's stack."""

    yaml_implicit_resolvers: ClassVar[dict[Any, Any]] = {  # type: ignore[misc]
        None: [(name, re.compile(rf"(?:{pattern})\Z")) for name, pattern in _CORE_TYPES.items()]
    }

    def __init__(self, text: str) -> None:
        yaml.CBaseLoader.__init__(self, text)
        Composer.__init__(self)

    def compose_node(self, parent: Any, index: Any) -> Any:
        if not self.check_event(yaml.AliasEvent):  # Compose lets an anchor's name be used again
            self.anchors.pop(self.peek_event().anchor, None)  # type: ignore[union-attr]
        return super().compose_node(parent, index)


def _not_yaml(text: str, problem: yaml.YAMLError) -> Problem:
    if not isinstance(problem, yaml.MarkedYAMLError):
        line = text.encode()[: getattr(problem, "position", 0)].count(b"\n") + 1
        return Problem((), "yaml", "This is not YAML: it holds a control character.", "Remove it.", line=line)
    said = str(problem.problem)[:200]
    is_unclosed = "quoted scalar" in str(problem.context) or "expected ':'" in said
    mark = problem.context_mark if is_unclosed else problem.problem_mark
    row = mark.line if mark else 0
    fix = "Check the indentation and the quotes here. Quote a value that holds `: ` or begins with `*`, `&` or `{`."
    above, here = ["", *text.split("\n")[: row + 1]][-2:]
    if re.match(r"[ -]*\t", here):
        fix = "Indent with spaces, not tabs."
    elif here.startswith("```"):
        fix = "Remove the lines of the Markdown fence."
    elif "\xa0" in above + here:
        fix = "Replace the no-break space (U+00A0) on this line or the one above with a plain space."
    return Problem((), "yaml", f"This is not YAML: {said}.", fix, line=row + 1)


@dataclass
class ComposeFile:
    content: Any = None
    lines: dict[Place, int] = field(default_factory=dict)
    problems: list[Problem] = field(default_factory=list)
    required: set[str] = field(default_factory=set)  # the variables without which Compose stops
    replaces: set[Place] = field(default_factory=set)  # where it has `!reset` or `!override`
    _values: int = 0

    @classmethod
    def read(cls, text: str) -> "ComposeFile":
        file = cls()
        try:
            for number, node in enumerate(yaml.compose_all(text, _Loader)):
                document = file._value(node, ())
                if number and not (isinstance(document, dict) and isinstance(file.content, dict)):
                    file._refuse(node, "yaml", "One of the file's documents is no mapping.", "Remove the stray `---`.")
                file.content = merged(file.content, document)
        except yaml.YAMLError as problem:
            file = cls(problems=[_not_yaml(text, problem)])
        except RecursionError as problem:
            raise ToolError("too_large", f"The file nests deeper than {_DEEPEST} levels, or in a circle.") from problem
        return file

    def line_of(self, place: Place) -> int:
        return next((self.lines[place[:end]] for end in range(len(place), 0, -1) if place[:end] in self.lines), 1)

    def _value(self, node: yaml.Node, place: Place) -> Any:
        self._values += 1
        if len(place) > _DEEPEST:
            raise RecursionError
        if self._values > _MOST_VALUES:
            raise ToolError("too_large", f"With its aliases, the file has over {_MOST_VALUES:,} values.")
        if isinstance(node, yaml.MappingNode):
            return self._mapping(node, place)
        if isinstance(node, yaml.SequenceNode):
            self.lines |= {(*place, at): item.start_mark.line + 1 for at, item in enumerate(node.value)}
            return [self._value(item, (*place, at)) for at, item in enumerate(node.value)]
        text = node.value
        if node.tag in _CORE_TYPES and re.fullmatch(_CORE_TYPES[node.tag], text):  # a tag may also be written out
            match node.tag:
                case "int":
                    return int(text, 0) if text.lstrip("+-")[:2] in ("0x", "0o") else int(text.replace("_", ""))
                case "float":
                    return float(text)
                case "bool":
                    return text.lower() == "true"
                case "null":
                    return None
        return self._filled(text, place) if "$" in text else text

    def _mapping(self, node: yaml.MappingNode, place: Place) -> dict[str, Any]:
        found: dict[str, Any] = {}
        for key, value in node.value:
            if key.tag == "merge":
                for source in reversed(value.value) if isinstance(value, yaml.SequenceNode) else [value]:
                    if isinstance(inherited := self._value(source, place), dict):
                        found |= inherited
                    else:
                        self._refuse(key, "yaml", "`<<` merges mappings only.", "Point it at a mapping's anchor.")
        own: dict[str, int] = {}
        for key, value in node.value:
            name, line = key.value if isinstance(key.value, str) else "?", key.start_mark.line + 1
            if name in own:
                self._refuse(
                    key, "duplicate-key", f"'{name[:80]}' is already set on line {own[name]}.", "Join the two."
                )
            elif key.tag in ("int", "float", "bool", "null") or not isinstance(key.value, str):
                self._refuse(key, "wrong-type", f"A key of {named(place)} is not text.", "Put it in quotes.")
            own[name] = line
            if value.tag in ("!reset", "!override"):
                self.replaces.add((*place, name))
            if key.tag != "merge" and value.tag != "!reset":
                self.lines[*place, name] = line
                found[name] = self._value(value, (*place, name))
        return found

    def _refuse(self, node: yaml.Node, rule: str, message: str, fix: str) -> None:
        self.problems.append(Problem((), rule, message, fix, line=node.start_mark.line + 1))

    def _filled(self, text: str, place: Place) -> str:
        interpolation = Interpolation(text)
        self.required |= interpolation.required
        if interpolation.is_malformed:
            fix = "Write ${NAME} or ${NAME:-default}, and $$ for a dollar sign that Compose should leave alone."
            self.problems.append(Problem(place, "interpolation", f"{named(place)} has a malformed ${{…}}.", fix))
        return interpolation.result
