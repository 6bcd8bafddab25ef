"""Follows values through the variables of one file, so that a query built here is known where it runs."""

from __future__ import annotations

import re
from dataclasses import replace

from toolcrib.modules.coder.review.evaluator import Evaluator, operands
from toolcrib.modules.coder.review.value import (
    EXTERNAL,
    HARMLESS,
    HOLE,
    UNKNOWN,
    Value,
    joined,
)
from toolcrib.modules.coder.syntax import kinds
from toolcrib.modules.coder.syntax.shapes import (
    Call,
    Setting,
    dotted,
    read_parameters,
    read_settings,
)
from toolcrib.modules.coder.syntax.tree import Node, Tree

_ITERATIONS = {"for_statement", "for_in_statement", "for_in_clause", "range_clause", "enhanced_for_statement"}


class Flow(Evaluator):
    def __init__(self, tree: Tree) -> None:
        super().__init__(tree)
        self.settings = [s for node in tree.of_kind(kinds.ASSIGNMENTS | kinds.PAIRS) for s in read_settings(node)]
        self._bind_all()

    def _bind_all(self) -> None:
        for function in self.tree.of_kind(kinds.SCOPES):
            for name, parameter in read_parameters(function):
                self._scopes.bind(name.brief(), self._parameter(parameter, function), parameter)
        events: list[tuple[Node, Setting | Call | None]] = [
            *((s.node, s) for s in self.settings if s.node.kind in kinds.ASSIGNMENTS),
            *((node, call) for node, call in self.calls.items() if call.arguments),
            *((node, None) for node in self.tree.of_kind(["binary", "binary_expression"]) if node.child("<<")),
            *((over, None) for loop in self.tree.of_kind(_ITERATIONS) if (over := loop.field("right", "value"))),
            *(
                (node, None)
                for node in self.tree.of_kind(["as_pattern"])
                if node.parent and node.parent.kind == "with_item"
            ),
        ]
        # The top level first: a function sees the constants that are defined below it.
        events.sort(key=lambda event: (self._scopes.scope_of(event[0]) is not None, event[0].end))
        for node, event in events:
            if isinstance(event, Setting):
                self._assign(event)
            elif event:
                self._mutate(event)
            elif node.kind == "as_pattern":
                self._scopes.bind(node.parts[-1].brief(), self.value(node.parts[0]), node)
            elif node.parent and node.parent.kind in _ITERATIONS:
                if (target := node.parent.field("left", "name")) and target.kind != "object_pattern":
                    item = replace(self.value(node), origin="", items=None)
                    for part in target.parts or [target]:
                        self._scopes.bind(part.brief(), item, node)
            elif not (node.parent and node.parent.child("<<")):
                first, *rest = operands(node, {"<<"})
                self._extend(first, [self.value(part) for part in rest], node)
        self._values.clear()

    def _parameter(self, parameter: Node, function: Node) -> Value:
        declared = parameter.field("type")
        decorators = (
            function.parent.parts[:-1] if function.parent and function.parent.kind == "decorated_definition" else []
        )
        is_routed = any(re.match(self._rules["route_decorator"], d.brief()) for d in decorators)
        if self._is_numeric(declared, parameter, enforced=is_routed):
            return HARMLESS
        from_path = is_routed and any(
            re.search(rf"[<{{:]{re.escape(parameter.brief().partition(':')[0])}[>}}]", d.text) for d in decorators
        )
        if from_path and any(f"<int:{parameter.brief()}>" in d.text for d in decorators):
            return HARMLESS
        is_external = from_path or re.search(self._rules["external_parameter"], parameter.brief(200))
        return replace(EXTERNAL if is_external else UNKNOWN, origin=f"{dotted(declared)}()" if declared else "")

    def _assign(self, setting: Setting) -> None:
        node, value = setting.node, self.value(setting.value)
        declared = node.field("type") or (node.parent.field("type") if node.parent else None)
        if setting.target.kind in ("object_pattern", "array_pattern"):
            for name in setting.target.parts:
                self._scopes.bind(name.brief(), EXTERNAL if value.external else UNKNOWN, node)
        elif setting.operator != "=":
            self._extend(setting.target, [value], node)
        elif setting.target.kind in kinds.SUBSCRIPTS and setting.target.parts:
            self._extend(setting.target.parts[0], [value], node, as_item=True)
        else:
            if declared and declared.brief() not in ("var", "auto") and not value.origin:
                value = replace(value, origin=f"{dotted(declared)}()")
            self._scopes.bind(dotted(setting.target), HARMLESS if self._is_numeric(declared, node) else value, node)

    def _mutate(self, call: Call) -> None:
        name, receiver = dotted(*call.callee), call.receiver
        if receiver and self._is("appends", name):
            while (inner := self.calls.get(receiver)) and inner.receiver:
                receiver = inner.receiver
            self._extend(receiver, [self.value(part) for part in call.arguments], call.node, as_item=True)
        elif self.tree.language in ("c", "cpp", "go", "rust") and len(call.arguments) > 1:
            target, *rest = call.arguments
            if self._is("fills", name):
                rest = rest[1:] if name.endswith(("snprintf", "_s")) else rest if "printf" in name else rest[:1]
                self._scopes.bind(dotted(target), self._formatted(rest, call.node, 0), call.node)
            elif self._is("extends", name):
                self._extend(target, [self._formatted(rest[:1] if "cat" in name else rest, call.node, 0)], call.node)

    def _extend(self, target: Node, added: list[Value], at: Node, as_item: bool = False) -> None:
        name = dotted(target)
        held = self._scopes.look_up(name, at) or Value()
        if not (as_item and held.origin.endswith("()") and held.text == HOLE and "uilder" not in held.origin):
            self._scopes.bind(name, replace(joined([held, *added], at.line), origin=held.origin), at)
