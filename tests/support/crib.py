import json
from dataclasses import dataclass, replace

from toolcrib.server.dispatch import dispatch
from toolcrib.server.runtime import Runtime


@dataclass
class Answer:
    text: str
    is_error: bool
    images: list[bytes]

    @property
    def body(self):
        return json.loads(self.text)


class Calls:
    """The ways a test calls a tool, given `reply(name, arguments)`."""

    def call(self, name, /, **arguments):
        answer = self.reply(name, arguments)
        assert not answer.is_error, answer.text
        return answer.body

    def refusal(self, name, /, **arguments):
        answer = self.reply(name, arguments)
        assert answer.is_error, answer.text
        return answer.body


class Crib(Calls):
    """The real dispatch path, in this process."""

    def __init__(self, cwd, flags):
        self.runtime = Runtime.start(flags, cwd)
        self.caller = self.runtime.local_caller("api")

    def reply(self, name, arguments, **caller_changes):
        reply = dispatch(self.runtime, name, arguments, replace(self.caller, **caller_changes))
        return Answer(reply.text, reply.is_error, list(reply.images))

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.runtime.close()
