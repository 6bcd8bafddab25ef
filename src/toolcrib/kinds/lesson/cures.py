"""A cure, and how it rewrites a command."""

import hashlib
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from toolcrib.core.errors import ToolError
from toolcrib.core.frozen import frozen
from toolcrib.core.patterns import lazy_pattern
from toolcrib.kinds.error.shell import Stage, parse, program_name
from toolcrib.kinds.lesson import CureType, StoredCure
from toolcrib.kinds.lesson.vocabulary import is_a, job_of, listed, task_of
from toolcrib.store.records import PURGED

ANY_PROGRAM = "*"
ROOT = "<project>"  # stands for the checkout, which is another folder in the next worktree or on the next machine
_LONGEST_CORRECTION = 500
_TASKS_FOR_ANY_TASK = 2
_CHECKOUT = lazy_pattern(r"(?:[A-Za-z]:)?[/\\].{3}")  # a relative path is portable as it is
_PLAIN_PATH = lazy_pattern(r"[\w./\\:@+-]+")

Edit = tuple[int, int, str]  # start, end, and what goes there


@frozen()
class Cure:
    """By its type, `old` and `new` are:

    program    a command's first words: `pytest`, `uv run pytest`
    variable   nothing, and the assignments to put before the program
    arguments  words after the program; with no `old`, flags to add
    quoting    nothing, and the quote to put round the word that the shell tried to expand
    folder     where a leading `cd` goes; either may be missing
    step       nothing, and a command to run first, with the operator that joins it on
    routine    nothing, and a command that does `task`: test, build or lint. It mends nothing
    """

    type: CureType
    task: str  # the program that it serves, with the subcommand where that matters
    old: tuple[str, ...] = ()
    new: tuple[str, ...] = ()
    position: int = 0  # how many words come before added flags; 0 puts them last

    @property
    def program(self) -> str:
        return self.task.partition(" ")[0]

    @property
    def is_whole(self) -> bool:
        """False once `toolcrib purge --matching` has taken some of its words."""
        return not any(PURGED in word for word in (*self.old, *self.new))

    @classmethod
    def from_fields(cls, stored: StoredCure) -> "Cure":
        return cls(stored["type"], stored["task"], tuple(stored["old"]), tuple(stored["new"]), stored["position"])

    def to_fields(self) -> StoredCure:
        return StoredCure(type=self.type, task=self.task, old=[*self.old], new=[*self.new], position=self.position)

    @property
    def key(self) -> str:
        return hashlib.sha256(ascii(self).encode()).hexdigest()[:24]

    def programs(self) -> set[str]:
        if self.type == "routine":
            return {f"routine:{self.task}"}
        return {self.program, *(programs_in(" ".join(self.new)) if self.type == "step" else ())}

    def describe(self) -> str:
        phrase = self._phrase()
        return f"{phrase[0].upper()}{phrase[1:]}."

    def _phrase(self) -> str:
        old, new = " ".join(self.old), " ".join(self.new)
        match self.type:
            case "variable":
                return f"set `{new}` for `{self.task}`"
            case "quoting":
                return "quote the argument that the shell expands"
            case "step":
                return f"run `{' '.join(self.new[:-1])}` first"
            case "routine":
                return f"{self.task} with `{new}`"
            case "folder" if not old:
                return f"run `{self.task}` in `{new}`"
            case "folder":
                return f"use `cd {new}` for `cd {old}`" if new else f"leave out `cd {old}`"
            case "arguments" if not (old and new):
                return f"add `{new}` to `{self.task}`" if new else f"leave `{old}` out of `{self.task}`"
            case "arguments":
                return f"give `{self.task}` `{new}` in place of `{old}`"
        return f"use `{new}` in place of `{old}`"

    def saying(self, text: str) -> "Cure":
        """The same cure with a person's words for `new`."""
        text = text.strip()
        stages = parse(text)
        needs_words = not (self.old and self.type in ("arguments", "folder"))
        is_one_line = text.isprintable() and len(text) <= _LONGEST_CORRECTION
        if self.type == "quoting":
            raise ToolError("invalid_arguments", "This lesson only adds quotes, and has no words to correct.")
        if not is_one_line or (not stages and (text or needs_words)):
            raise ToolError(
                "invalid_arguments",
                f"Give the new words on one line of at most {_LONGEST_CORRECTION} characters, with every quote closed.",
            )
        if self.type == "variable" and (len(stages) > 1 or stages[0].words):
            raise ToolError("invalid_arguments", "This lesson sets variables. Give them as NAME=value.")
        # Split as the learner splits, so that the cure is recognised when an agent runs it.
        words = [each for stage in stages for each in (*(w.text for w in stage.variables), *stage.texts, stage.joint)]
        new = [word for word in words if word]
        if "".join(text.split()) != "".join("".join(new).split()):  # it has a redirection or a comment
            new = text.split(" ")
        if self.type == "step" and new[-1] not in ("&", "&&", ";"):
            new.append("&&")
        return replace(self, new=tuple(new))

    def portable(self, root: str) -> "Cure":
        if not _CHECKOUT.match(root) or not any(root in word for word in (*self.old, *self.new)):
            return self
        inside = re.compile(rf"{re.escape(root)}(?![\w.-])")
        old, new = (tuple(inside.sub(ROOT, word) for word in words) for words in (self.old, self.new))
        return replace(self, old=old, new=new)

    def rewrite(self, command: str, named: Sequence[str] = (), root: str = "") -> str | None:
        """The command with the cure wherever it applies, or None if that is nowhere."""
        cure = self._rooted(root)
        edits = list(cure._edits(parse(command), named)) if cure and cure.type != "routine" else []
        for start, end, text in reversed(edits):
            command = command[:start] + text + command[end:]
        return command if edits else None

    def ahead_of(self, command: str, tasks: set[str], root: str) -> str | None:
        """Like `rewrite`, with no failure to go by: the command must do one of the tasks that needed the cure."""
        is_general = bool(self.old) or (len(tasks) >= _TASKS_FOR_ANY_TASK and self.type == "variable")
        return self.rewrite(command, root=root) if is_general or tasks & tasks_in(command) else None

    def is_in(self, command: str, root: str) -> bool:
        """Whether the command plainly holds the cure already. One that takes words out leaves no sign."""
        cure, stages = self._rooted(root), parse(command)
        if not (cure and cure.new) or cure.type in ("quoting", "folder", "routine") or cure.rewrite(command):
            return False
        if cure.type == "step":
            return cure._is_among(stages)
        if cure.type == "program":
            return any(_index(stage.texts, cure.new) == 0 for stage in stages)
        served = (
            [*(word.text for word in each.variables), *each.texts] for each in stages if each.program == cure.program
        )
        return any(_index(words, cure.new) is not None for words in served)

    def _is_among(self, stages: Sequence[Stage]) -> bool:
        return any(step.texts == stage.texts for step in parse(" ".join(self.new))[-1:] for stage in stages)

    def _rooted(self, root: str) -> "Cure | None":
        if not any(ROOT in word for word in (*self.old, *self.new)):
            return self
        old, new = (tuple(word.replace(ROOT, root) for word in words) for words in (self.old, self.new))
        return replace(self, old=old, new=new) if _PLAIN_PATH.fullmatch(root) else None

    def _edits(self, stages: Sequence[Stage], named: Sequence[str]) -> Iterator[Edit]:
        served = [stage for stage in stages if stage.words and self.program in (stage.program, ANY_PROGRAM)]
        if served and self.type == "folder":
            yield from self._change_folder(stages)
        elif served and self.type == "step":
            yield from self._add_step(stages)
        else:
            for stage in served:
                yield from self._edit_stage(stage, named)

    def _edit_stage(self, stage: Stage, named: Sequence[str]) -> Iterator[Edit]:
        words, texts, new = stage.words, stage.texts, " ".join(self.new)
        if self.type == "quoting":
            bare = (word for word in words[1:] if word.text in named and not {*word.text} & {*"'\"$`\\"})
            # `ls "*.md"` finds no more than `ls *.md` did, but `grep --include="*.md"` reads the pattern itself.
            needs_files = stage.program in listed("takes_files")
            patterns = (word for word in bare if not needs_files or word.text.startswith("-"))
            yield from ((word.start, word.end, f"{new}{word.text}{new}") for word in patterns)
        elif self.type == "variable":
            if not set(self.new) <= {word.text for word in stage.variables}:
                names = {assignment.partition("=")[0] for assignment in self.new}
                kept = [word.text for word in stage.variables if word.text.partition("=")[0] not in names]
                yield stage.start, words[0].start, " ".join([*kept, new, ""])
        elif self.type == "program":
            is_cured = len(self.new) > len(self.old) and _index(texts, self.new) == 0
            if self.old and _index(texts, self.old) == 0 and not is_cured:
                yield words[0].start, words[len(self.old) - 1].end, new
        elif not self.old:
            if task_of(texts) == self.task and _index(texts, self.new) is None:
                last = texts.index("--") if "--" in texts and "--" not in self.new else len(texts)
                end = words[min(self.position or last, last) - 1].end
                yield end, end, f" {new}"
        elif (at := _index(texts[1:], self.old)) is not None:
            start = words[at + 1].start if new else words[at].end
            yield start, words[at + len(self.old)].end, new

    def _change_folder(self, stages: Sequence[Stage]) -> Iterator[Edit]:
        first = stages[0]
        if folder_of(stages) != self.old:
            return
        if not self.old:
            yield 0, 0, f"cd {' '.join(self.new)} && "
        elif self.new:
            yield first.words[1].start, first.words[-1].end, " ".join(self.new)
        else:
            yield first.start, stages[1].start, ""

    def _add_step(self, stages: Sequence[Stage]) -> Iterator[Edit]:
        if len(self.new) < 2 or self._is_among(stages):
            return
        *words, joint = self.new
        # `cd app && server & test` would leave the test outside the folder.
        if folder_of(stages) and joint == "&":
            return
        start = stages[1].start if folder_of(stages) else 0
        yield start, start, " ".join(words) + ("; " if joint == ";" else f" {joint} ")


def folder_of(stages: Sequence[Stage]) -> tuple[str, ...]:
    """Where a leading `cd` goes."""
    leads = len(stages) > 1 and stages[0].joint in ("&&", ";", "\n") and is_a("changes_folder", stages[0].texts)
    return tuple(stages[0].texts[1:]) if leads else ()


def programs_in(command: str) -> set[str]:
    return {program_name(stage.words[0].text) for stage in parse(command) if stage.words}


def tasks_in(command: str) -> set[str]:
    stages = [stage for stage in parse(command) if stage.words]
    return {job_of([word for word in stage.texts if word not in listed("incidental")]) for stage in stages}


def _index(words: Sequence[str], run: tuple[str, ...]) -> int | None:
    return next((at for at in range(len(words)) if tuple(words[at : at + len(run)]) == run), None)
