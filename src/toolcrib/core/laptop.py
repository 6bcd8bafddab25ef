"""What a team's server knows of the machine that a call comes from. It opens none of that machine's files.

The laptop states some facts with each request. The rest depend on which records turn up, so they are questions: the
call runs with a guess in place of each answer, the laptop answers, and the call runs again.
"""

import hashlib
import json
import math
from dataclasses import field
from typing import Any, TypeVar

from toolcrib.core.frozen import frozen

_Answer = TypeVar("_Answer")
_MOST_QUESTIONS = 2000


@frozen(kw_only=True)
class Laptop:
    root: str = ""  # the project's folder there, as the session spells it
    host: str = ""
    branch: str = ""
    commit: str = ""
    capturing: bool = False  # its settings let hooks keep prompts
    keeps_rules: bool = False  # and store the rules in them
    may_add_notes: bool = True
    has_history_to_learn: bool = False
    has_instructions: bool = False  # such as a CLAUDE.md
    seen_files: list[str] = field(default_factory=list)  # of those that the call's arguments name
    skills: list[list[str]] = field(default_factory=list)  # each with its name and description
    answers: dict[str, Any] = field(default_factory=dict)
    may_ask: bool = False  # it will answer questions, and repeat the call
    listens_until: float = math.inf  # on the server's monotonic clock; a hook waits only so long
    questions: dict[str, list[Any]] = field(default_factory=dict)

    def ask(self, guess: _Answer, *question: Any) -> _Answer:
        """A question is a name in knowledge/questions.py, followed by its arguments."""
        key = hashlib.sha256(json.dumps(question).encode()).hexdigest()[:16]
        if isinstance(answer := self.answers.get(key), type(guess)):
            return answer
        if self.may_ask and len(self.questions) < _MOST_QUESTIONS:
            self.questions[key] = list(question)
        return guess
