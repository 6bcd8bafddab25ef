"""The tool that outlines a source file."""

import re
from collections import defaultdict
from typing import Annotated, Any

from toolcrib.context import ReadContext
from toolcrib.core.errors import ToolError
from toolcrib.core.shipped import load_data
from toolcrib.core.text import shortened, some_of
from toolcrib.core.tool import Arg, Result, tool
from toolcrib.modules.coder.review.flow import Flow
from toolcrib.modules.coder.source import Code, FilePath, Language, read_source
from toolcrib.modules.coder.syntax import kinds
from toolcrib.modules.coder.syntax.definitions import Definition, measure, read_definitions
from toolcrib.modules.coder.syntax.imports import read_imports
from toolcrib.modules.coder.syntax.names import name_pattern
from toolcrib.modules.coder.syntax.shapes import dotted
from toolcrib.modules.coder.syntax.tree import Node, Tree

_LEVELS = {
    "brief": ("brief", "summary", "short", "overview", "high", "basic", "simple"),
    "normal": ("normal", "beginner", "intermediate", "medium", "standard"),
    "detailed": ("detailed", "detail", "full", "deep", "advanced", "expert", "low"),
}
_CALLS_SHOWN = 40
_THROWS = ["raise_statement", "throw_statement", "throw_expression"]
_HOLDERS = {
    "export_statement",
    "decorated_definition",
    "variable_declarator",
    "lexical_declaration",
    "type_declaration",
    "template_declaration",
    "body_statement",
}


@tool(outside=True)
def read_coder_explain(
    ctx: ReadContext,
    code: Code = None,
    language: Language = None,
    level: Annotated[
        str,
        Arg(
            "brief: signatures only; normal: also docs and calls; detailed: also callers and complexity", max_length=40
        ),
    ] = "normal",
    file_path: FilePath = None,
) -> Result:
    """Outline one source file from its syntax tree: imports, definitions with signatures and lines, what each
    calls, and side effects (files, network, processes, database). Far shorter than reading the file."""
    depth = next((name for name, words in _LEVELS.items() if level.strip().lower() in words), None)
    if not depth:
        raise ToolError("invalid_arguments", f"There is no level {level!r}. Use brief, normal or detailed.")
    tree = read_source(ctx, code, file_path, language).tree
    outline = _Outline(tree)
    effects = outline.side_effects()
    result = {
        "language": tree.language,
        "syntax_errors": tree.errors()[:10],
        "imports": [
            {"module": one.module, "line": one.line} | ({"names": list(one.names)} if one.names else {})
            for one in read_imports(tree)
        ],
        "definitions": [outline.describe(definition, depth) for definition in outline.definitions],
        "calls": outline.calls_of(None),
        "side_effects": effects,
    }
    return {"summary": _summary(outline.definitions, result)} | result


class _Outline:
    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._flow = Flow(tree)
        self.definitions = read_definitions(tree)
        self._functions = {one.node: one for one in self.definitions if one.is_function}
        self._separate = set(self._functions)
        self._comment_ending_on = {
            node.end_line - node.text.endswith("\n"): node for node in tree.of_kind(kinds.COMMENTS)
        }
        self._calls: dict[Node | None, dict[str, None]] = defaultdict(dict)
        self._callers: dict[str, dict[str, None]] = defaultdict(dict)
        self._raises: dict[Node | None, dict[str, None]] = defaultdict(dict)
        for node, call in self._flow.calls.items():
            if name := dotted(*call.callee).removeprefix("?."):
                self._calls[self._function_around(node)][name] = None
                self._callers[re.sub(r"^(self|\$?this|cls|Self)\.", "", name)][self._place(node)] = None
        for node in tree.of_kind(_THROWS):
            if node.parts:
                self._raises[self._function_around(node)][dotted(node.parts[0]).removesuffix("()")] = None

    def _function_around(self, node: Node) -> Node | None:
        return next((outer for outer in node.ancestors() if outer in self._functions), None)

    def _place(self, node: Node) -> str:
        function = self._function_around(node)
        return self._functions[function].full_name if function else "(top level)"

    def calls_of(self, function: Node | None) -> list[str]:
        names = list(self._calls[function])
        return names[:_CALLS_SHOWN] + ([f"… and {len(names) - _CALLS_SHOWN} more"] if names[_CALLS_SHOWN:] else [])

    def describe(self, definition: Definition, depth: str) -> dict[str, Any]:
        node = definition.node
        facts: dict[str, Any] = {
            "name": definition.full_name,
            "kind": definition.kind,
            "line": node.line,
            "end_line": node.end_line,
            "signature": self._signature(node),
        }
        if depth != "brief":
            facts |= {"doc": self._doc(node), "calls": self.calls_of(node), "raises": list(self._raises[node])}
        if depth == "detailed" and definition.is_function:
            facts["parameters"] = definition.parameters
            facts["called_by"] = list(self._callers[definition.name])[:_CALLS_SHOWN]
            facts["complexity"] = measure(node, self._separate)[0]
        return {key: value for key, value in facts.items() if value}

    def _signature(self, node: Node) -> str:
        body = node.field("body")
        header = self._tree.text[node.start : body.start] if body else node.text.partition("\n")[0]
        for comment in reversed([child for child in node.children if child.kind in kinds.COMMENTS]):
            header = header[: comment.start - node.start] + header[comment.end - node.start :]
        header = " ".join(header[:2000].split()).rstrip(" :{;")
        return shortened(header, 300)

    def _doc(self, node: Node) -> str:
        """The first sentence of the docstring, or of the comment above."""
        body = node.field("body")
        first = next(iter(body.parts), None) if body and self._tree.language == "python" else None
        if first and first.kind == "expression_statement" and (string := first.child("string")):
            text = "".join(part.text for part in string.parts[1:-1])
        else:
            while node.parent and node.parent.kind in _HOLDERS and node.parent.line >= node.line - 3:
                node = node.parent
            line = node.line - 1
            comments: list[str] = []
            while (comment := self._comment_ending_on.get(line)) and len(comments) < 100:
                if self._tree.text[self._tree.text.rfind("\n", 0, comment.start) + 1 : comment.start].strip():
                    break
                comments.insert(0, comment.text.strip())
                line = comment.line - 1
            text = re.sub(
                r"(?m)^[ \t]*(?:/\*+|//+!?|#+(?!!)|\*(?!/))|\*/|</?summary>|^#!.*", "", "\n".join(comments)[:2000]
            )
        return " ".join(re.split(r"(?<=[.!?])\s|\n[ \t]*[\n@]", text.strip()[:2000])[0].split())[:200]

    def side_effects(self) -> list[dict[str, Any]]:
        effects = load_data("coder", "effects.toml")
        own = {definition.name for definition in self.definitions if definition.kind == "function"}
        uses = [
            (node, "calls", self._flow.names(*call.callee)) for node, call in self._flow.calls.items() if call.callee
        ]
        uses += [
            (node, "reads", self._flow.names(node))
            for node in self._tree.of_kind(kinds.SUBSCRIPTS | {"member_expression"})
        ]
        patterns = {
            (kind, use): name_pattern(facts[use])
            for kind, facts in effects.items()
            for use in ("calls", "reads")
            if use in facts
        }
        found = []
        for node, use, names in uses:
            kinds_used = (k for (k, u), pattern in patterns.items() if u == use and any(map(pattern.search, names)))
            if names[0] not in own and (kind := next(kinds_used, None)):
                found.append((node, kind, names[0].removeprefix("?.")))
        found += [(node, "console", "echo") for node in self._tree.of_kind(["echo_statement"])]
        found += [
            (node, "console", node.text)
            for node in self._tree.of_kind(["qualified_identifier"])
            if node.brief(12) in ("std::cout", "std::cerr")
        ]
        found += [(node, "process", "`…`") for node in self._tree.of_kind(["shell_command_expression"])]
        found += [
            (node, "global state", node.brief())
            for node in self._tree.of_kind(["global_statement", "global_declaration"])
        ]
        first: dict[tuple[str, str, str], int] = {}
        for node, kind, name in sorted(found, key=lambda effect: effect[0].start):
            first.setdefault((kind, name, self._place(node)), node.line)
        return [{"kind": kind, "call": name, "in": place, "line": line} for (kind, name, place), line in first.items()]


def _summary(definitions: list[Definition], result: Result) -> str:
    top = [f"{one.kind} {one.name}" for one in definitions if not one.owner]
    modules = list(dict.fromkeys(one["module"] for one in result["imports"]))
    effects = list(dict.fromkeys(effect["kind"] for effect in result["side_effects"]))
    return " ".join(
        [
            f"Defines {some_of(top, 8)}." if top else "Defines no function or type.",
            f"Imports {some_of(modules, 8)}." if modules else "Imports nothing.",
            f"Side effects: {some_of(effects, 8)}." if effects else "No known call with a side effect.",
        ]
    )
