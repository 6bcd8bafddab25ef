"""The Dockerfile rules that need more than one command to decide. Their wording is in dockerfile.toml."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from toolcrib.core.inventory import did_you_mean
from toolcrib.core.shipped import load_data
from toolcrib.modules.devops.dockerfile_parser import KEYWORDS, VARIABLE, Dockerfile, Instruction, Stage
from toolcrib.store.secrets import secret_kinds


class Hit(NamedTuple):
    rule: str
    line: int
    subject: str = ""


Hits = Iterator[Hit]


def known(name: str) -> re.Pattern[str]:
    return re.compile(load_data("devops", "dockerfile.toml")["patterns"][name], re.IGNORECASE)


def structural_hits(dockerfile: Dockerfile) -> Hits:
    for instruction in dockerfile.instructions:
        yield from _syntax(instruction)
        yield from _secrets(instruction)
    for instruction in dockerfile.preamble:
        if instruction.keyword in KEYWORDS and instruction.keyword != "ARG":
            yield Hit("before-from", instruction.line, instruction.keyword)
            break
    if not dockerfile.stages:
        yield Hit("no-from", 1)
        return
    global_names = {name for each in dockerfile.preamble if each.keyword == "ARG" for name, _ in each.pairs}
    for index, stage in enumerate(dockerfile.stages):
        yield from _base(stage, dockerfile.stages[:index], global_names)
        yield from _stage_references(index, dockerfile.stages)
        yield from _argument_scope(stage, global_names)
        yield from _repeats(stage)
        yield from _cache_order(stage)
        yield from _scripts(stage)
        yield from _files(stage)
    yield from _final_image(dockerfile.stages[-1])


def _syntax(instruction: Instruction) -> Hits:
    keyword, line, words = instruction.keyword, instruction.line, instruction.words
    if keyword not in KEYWORDS:
        yield Hit("unknown-instruction", line, f"{keyword[:40]}.{did_you_mean(keyword[:40], list(KEYWORDS))}")
    elif not instruction.text or (keyword in ("COPY", "ADD") and len(words) < 2):
        yield Hit("missing-argument", line, keyword)
    elif instruction.unterminated:
        yield Hit("unterminated-heredoc", line, instruction.unterminated)
    elif keyword == "FROM" and len(words) != 1 and not (len(words) == 3 and words[1].upper() == "AS"):
        yield Hit("from-syntax", line)
    elif keyword in ("ENV", "LABEL") and any(value is None for _, value in instruction.pairs):
        yield Hit("pair-syntax", line, keyword)
    elif keyword == "ENV" and words[1:2] == ["="]:
        yield Hit("spaced-equals", line, words[0])
    elif instruction.exec_form is None and (keyword == "SHELL" or re.match(r"""\[\s*["'“‘]""", instruction.text)):
        if not re.match(r"\[ .*\s(?:-[a-z]{1,2}|!?==?|\])\s", instruction.text[:500]):  # the shell's own [ test ]
            yield Hit("broken-json", line, keyword)
    elif keyword == "EXPOSE":
        for port in words:
            numbers = re.fullmatch(r"([0-9]{1,5})(?:-([0-9]{1,5}))?(?:/(?:tcp|udp|sctp))?", port.lower())
            if "$" not in port and not (numbers and int(numbers[2] or numbers[1]) <= 65535):
                yield Hit("invalid-port", line, port)
    elif keyword in ("CMD", "ENTRYPOINT") and instruction.exec_form and "$" in instruction.text:
        has_shell = any(re.search(r"sh$|^-\w*c$", word) for word in words)
        if not has_shell:
            yield Hit("exec-form-variable", line, keyword)


def _secrets(instruction: Instruction) -> Hits:
    named = list(_secret_names(instruction))
    yield from named
    # These two kinds are told by the words around them, which in a script are mostly variables.
    kinds = secret_kinds("\n".join([instruction.text, *instruction.heredocs])) - {"password", "token"}
    if kinds and not named:
        yield Hit("secret-value", instruction.line, f"{instruction.keyword} ({', '.join(sorted(kinds))})")


def _secret_names(instruction: Instruction) -> Hits:
    if instruction.keyword in ("ENV", "ARG"):
        for name, value in instruction.pairs:
            if not known("secret_name").search(name[-100:]) or known("harmless_value").fullmatch(value or "?"):
                continue
            if value and not value.startswith("$"):
                yield Hit("secret-value", instruction.line, f"{instruction.keyword} {name}")
            elif value or instruction.keyword == "ARG":
                yield Hit("secret-argument", instruction.line, f"{instruction.keyword} {name}")


def _variables(text: str) -> list[str]:
    return [found[1] or found[2] for found in VARIABLE.finditer(text) if found[3] is None]


def _base(stage: Stage, earlier: list[Stage], global_names: set[str]) -> Hits:
    line = stage.opening.line
    if stage.name and any(other.name == stage.name for other in earlier):
        yield Hit("duplicate-stage", line, stage.name)
    for name in _variables(stage.base):
        if name not in global_names and not known("platform_argument").fullmatch(name):
            yield Hit("undeclared-from-argument", line, name)
    if not stage.parent and stage.base not in ("", "scratch") and (fault := base_fault(stage.base)):
        yield Hit(fault, line, stage.base)


def base_fault(image: str) -> str | None:
    """A digest pins an image, and doesn't make an old release young."""
    tagged, _, digest = image[:300].partition("@")
    name, _, tag = tagged.rpartition("/")[2].partition(":")
    is_official = re.fullmatch(
        r"(?:.*/library/|library/|docker\.io/|mirror\.gcr\.io/|(?:amd64|arm\w+|i386)/)?[^/]+", tagged
    )
    retired = load_data("devops", "dockerfile.toml")["retired"].get(name if is_official else tagged.rpartition(":")[0])
    if (retired and re.fullmatch(rf"(?:{retired})(?:[._u-].*)?", tag)) or known("retired_variant").search(tag):
        return "retired-base"
    return "unpinned-base" if tag in ("", "latest") and not digest and "$" not in image else None


def _stage_references(index: int, stages: list[Stage]) -> Hits:
    names = [stage.name for stage in stages]
    for instruction in stages[index].instructions:
        for source in instruction.flag("from"):
            if source.isascii() and source.isdigit():
                if len(source) > 9 or int(source) >= index:
                    yield Hit("stage-not-built", instruction.line, source)
            elif source.lower() == stages[index].name:
                yield Hit("stage-not-built", instruction.line, source)
            elif source.lower() not in names and not re.search("[:/@$]", source):
                yield Hit("stage-unknown", instruction.line, source)


def _argument_scope(stage: Stage, global_names: set[str]) -> Hits:
    hidden = global_names - {name for each in stage.inherited("ARG", "ENV") for name, _ in each.pairs}
    # The base image may well define the name itself, as python does PYTHON_VERSION and node NODE_VERSION.
    image = stage.lineage()[0].base.rpartition("/")[2].partition(":")[0]
    hidden.discard(f"{image.upper()}_VERSION")
    for instruction in stage.instructions:
        if instruction.keyword not in ("CMD", "ENTRYPOINT", "HEALTHCHECK", "ONBUILD"):
            assigned = set(re.findall(r"\b(\w+)=", instruction.text))
            for name in sorted(hidden.intersection(_variables(instruction.text)) - assigned):
                yield Hit("argument-out-of-scope", instruction.line, name)


def _repeats(stage: Stage) -> Hits:
    for keyword in ("CMD", "ENTRYPOINT", "HEALTHCHECK"):
        for instruction in [each for each in stage.instructions if each.keyword == keyword][:-1]:
            yield Hit("overridden", instruction.line, keyword)


def _cache_order(stage: Stage) -> Hits:
    copy, installed = None, set()
    for instruction in stage.instructions:
        whole_context = {".", "./", "*"} & set(instruction.words[:-1]) and not instruction.flag("from")
        if instruction.keyword in ("COPY", "ADD") and whole_context:
            copy = copy or instruction
        for command in instruction.commands:
            if known("dependency_install").match(command.text):
                installer = command.text.partition(" ")[0]
                if copy and installer not in installed and "type=cache" not in " ".join(instruction.flags):
                    yield Hit("copy-before-install", copy.line, command.text)
                    return
                installed.add(installer)


def _scripts(stage: Stage) -> Hits:
    shell = " ".join(each.text for each in stage.inherited("SHELL")[-1:])
    for instruction in stage.instructions:
        line, steps = instruction.line, instruction.commands
        for first, second in pairwise(steps):
            if second.after == "|" and re.match(r"(?:curl|wget) ", first.text):
                if known("interpreter").fullmatch(second.text[:200]):
                    yield Hit("download-and-run", line, second.text.partition(" ")[0])
                elif "pipefail" not in shell + instruction.script:
                    yield Hit("no-pipefail", line, first.text.partition(" ")[0])
        if re.search(r"""\b(?:ba)?sh (?:-c ["']?\$|<)\((?:curl|wget) """, instruction.script):
            yield Hit("download-and-run", line, "sh")
        stops = known("stops_on_error").search(f"{shell}\n{instruction.script}")
        if instruction.heredocs and sum(step.after == "\n" for step in steps) and not stops:
            yield Hit("heredoc-ignores-errors", line)
        if steps and re.match(r"(?:cd|export|source|\.) ", steps[-1].text) and len(steps) == 1:
            yield Hit("lost-shell-state", line, steps[-1].text.partition(" ")[0])


def _files(stage: Stage) -> Hits:
    has_folder = bool(stage.parent and stage.parent.inherited("WORKDIR"))
    for instruction in stage.instructions:
        line, (*sources, target) = instruction.line, instruction.words or [""]
        if instruction.keyword == "WORKDIR":
            if not has_folder and not re.match(r"""["']?(?:[/$\\]|[A-Za-z]:)""", instruction.text):
                yield Hit("relative-workdir", line, instruction.text)
            has_folder = True
        if instruction.keyword not in ("COPY", "ADD") or instruction.heredocs or instruction.flag("from"):
            continue
        if len(sources) > 1 and not target.endswith(("/", ".", "\\")) and "$" not in target:
            yield Hit("target-not-folder", line, target)
        for source in sources:
            if re.match(r"https?://|git@", source):
                if not instruction.flag("checksum") and not re.search(r"\.git(?:#|$)", source):
                    yield Hit("add-unverified", line)
            elif source == ".." or source.startswith("../"):
                yield Hit("outside-context", line, source)
            elif known("credential_file").search(source):
                yield Hit("credential-copied", line, source)
            elif instruction.keyword == "ADD" and not known("archive").search(source):
                yield Hit("add-for-copy", line, source)


def _final_image(stage: Stage) -> Hits:
    line, base = stage.opening.line, stage.lineage()[0].base
    users = stage.inherited("USER")
    if users and re.match(r"""["']?(?:root|0)["']?(?::|$)""", users[-1].text):
        yield Hit("root-user", users[-1].line)
    elif not users and not known("unprivileged_base").search(base):
        yield Hit("no-user", line)
    if stage.inherited("EXPOSE") and not stage.inherited("HEALTHCHECK"):
        yield Hit("no-healthcheck", line)
    entrypoint, command = (stage.inherited(keyword)[-1:] for keyword in ("ENTRYPOINT", "CMD"))
    for start in entrypoint or command:
        if start.exec_form is None and start.text and not re.search(r"^\[|(?:^|[;&] *)exec ", start.text):
            yield Hit("shell-form", start.line, start.keyword)
    if entrypoint and command and entrypoint[0].exec_form is None and command[0] in stage.instructions:
        yield Hit("cmd-ignored", command[0].line)
    if known("toolchain_base").match(base.rpartition("/")[2]):
        steps = (step for each in stage.inherited("RUN") for step in each.commands)
        if any(known("compile").match(step.text) for step in steps):
            yield Hit("toolchain-shipped", line, base)
