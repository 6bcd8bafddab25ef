"""Reads a compose file as Compose does, and remembers the line of each value."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, ClassVar, NamedTuple

import yaml

from toolcrib.core.errors import ToolError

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
_DOLLAR = re.compile(
    r"\$(?:(\$)|([A-Za-z_]\w*)|\{([A-Za-z_]\w*)(?:(:?[-?+])((?:[^{}]|\{[^{}]*\})*))?\}|(\{))", re.ASCII
)
_VARIABLE_CHARS = 10_000


class Problem(NamedTuple):
    place: Place
    rule: str
    message: str
    fix: str
    severity: str = "error"  # an error is what `docker compose config` refuses
    line: int = 0  # if the place doesn't tell it


class Filled(str):
    """Text in which variables stood. They have their defaults, and `is_known` says whether each had one."""

    written: str
    is_known: bool


def is_unknown(value: Any) -> bool:
    return isinstance(value, Filled) and not value.is_known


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


def merged(base: Any, over: Any) -> Any:
    if isinstance(base, dict) and isinstance(over, dict):
        return base | {key: merged(base.get(key), value) for key, value in over.items()}
    if isinstance(base, list) and isinstance(over, list):  # its own first, so that their places hold
        return over + [item for item in base if item not in over]
    return base if over is None else over


class _Loader(yaml.BaseLoader):
    yaml_implicit_resolvers: ClassVar[dict[Any, Any]] = {  # type: ignore[misc]
        None: [(name, re.compile(rf"(?:{pattern})\Z")) for name, pattern in _CORE_TYPES.items()]
    }
    depth = 0

    def compose_node(self, parent: Any, index: Any) -> Any:
        if not self.check_event(yaml.AliasEvent):  # Compose lets an anchor's name be used again
            self.anchors.pop(self.peek_event().anchor, None)  # type: ignore[no-untyped-call]
        return super().compose_node(parent, index)

    def fetch_flow_collection_start(self, TokenClass: Any) -> None:
        if self.flow_level > _DEEPEST:
            raise RecursionError
        super().fetch_flow_collection_start(TokenClass)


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
        # PyYAML alone refuses a tab after a value or a colon.
        text = re.sub(r"(?m)(?<=[^\s])[ \t]++(?=#|$)|(?<=:)\t++", lambda gap: " " * len(gap[0]), text)
        try:
            for node in yaml.compose_all(text, _Loader):
                file.content = merged(file.content, file._value(node, ()))
        except yaml.YAMLError as problem:
            mark, said = (
                getattr(problem, "problem_mark", None),
                getattr(problem, "problem", "it holds a control character"),
            )
            if "quoted scalar" in str(getattr(problem, "context", "")) or "expected ':'" in said:
                mark = getattr(problem, "context_mark", mark)
            fix = "Indent with spaces, not tabs." if "\\t" in said else "Check the indentation and the quotes here."
            fix += " Quote a value that holds `: ` or begins with `*`, `&` or `{`." * ("\\t" not in said)
            file = cls(
                problems=[
                    Problem((), "yaml", f"This is not YAML: {said[:200]}.", fix, line=mark.line + 1 if mark else 1)
                ]
            )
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
        if node.tag == "int":
            return int(text, 0) if text.lstrip("+-")[:2] in ("0x", "0o") else int(text.replace("_", ""))
        if node.tag == "float":
            return float(text)
        return (
            {"null": None, "bool": text.lower() == "true"}[node.tag]
            if node.tag in ("null", "bool")
            else self._filled(text, place)
        )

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
        if "$" not in text:
            return text
        unknown = []

        def fill(found: re.Match[str]) -> str:
            escaped, bare, name, sign, default, broken = found.groups()
            if broken:
                fix = "Write ${NAME} or ${NAME:-default}, and $$ for a dollar sign that Compose should leave alone."
                self.problems.append(Problem(place, "interpolation", f"{named(place)} has a malformed ${{…}}.", fix))
            elif escaped or (sign and sign.endswith("-")):
                return escaped or _DOLLAR.sub(fill, default)
            elif sign and sign.endswith("?"):
                self.required.add(name)
            unknown.append(bare or name)
            return found[0]

        filled = Filled(_DOLLAR.sub(fill, text[:_VARIABLE_CHARS]) if len(text) <= _VARIABLE_CHARS else text)
        filled.written, filled.is_known = text, not unknown and len(text) <= _VARIABLE_CHARS
        return filled
