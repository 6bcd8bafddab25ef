"""What every embedder provides."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TYPE_CHECKING, NamedTuple

from toolcrib.core.errors import ToolError

if TYPE_CHECKING:
    from toolcrib.recall.arrays import Array

# Sentences with nothing in common. How alike a model finds them is the zero of its scale.
_PROBES = (
    "The deployment failed because the certificate had expired.",
    "Simmer the onions in butter until they turn golden.",
    "My sister plays the cello in a youth orchestra.",
    "Glaciers carved these valleys long ago.",
    "Rename this variable and sort the imports.",
    "Who won the football match on Saturday?",
)
_LEAST_SPREAD = 0.05


class Embedding(NamedTuple):
    vector: Array  # of unit length, or all zeros
    words: Sequence[str] = ()  # the text's words that carry meaning, where the embedder sees inside a text
    word_vectors: Array | None = None


class Model(NamedTuple):
    key: str  # vectors are stored under it, and never compared with another key's
    dimensions: int
    baseline: float  # the cosine of unrelated texts
    tokens_per_word: Callable[[str], float] | None = None  # of an English model: how finely it must cut a text up


class Patience(NamedTuple):
    """How long the caller can wait for an embedder that is not in this process."""

    answer_s: float = 8.0  # for one answer
    per_text_s: float = 0.5  # and so much longer for each text in the request
    pause_s: float = 2.0  # between two tries
    tries: int = 3
    on_pause: Callable[[float], None] = lambda seconds: None


# A model server may need a minute to load its model, and gives up loading when its client hangs up.
IN_THE_BACKGROUND = Patience(answer_s=120)
UNTIL_DONE = Patience(answer_s=120, pause_s=900, tries=8)

patience: ContextVar[Patience] = ContextVar("patience", default=Patience())  # noqa: B039


@contextmanager
def waiting(allowed: Patience) -> Iterator[None]:
    """Sets the patience of this thread's calls."""
    token = patience.set(allowed)
    try:
        yield
    finally:
        patience.reset(token)


class TextRefused(ToolError):
    """The embedder works, but not on one of these texts."""


class Embedder(ABC):
    """Safe to share between threads. Every failure is a `ToolError` that says what to do."""

    name: str
    batch_size: int  # how many passages are worth embedding in one go
    local: bool
    is_loaded = False  # a model in this process, ready to answer

    def fetch(self) -> None:  # noqa: B027
        """Download whatever is missing. This may take any time."""

    @abstractmethod
    def model(self) -> Model:
        """Make ready, without downloading."""

    @abstractmethod
    def embed(self, texts: Sequence[str]) -> list[Embedding]: ...

    def readable(self, query: str) -> str:
        """The part of a query that the model can read."""
        return query

    def close(self) -> None:  # noqa: B027
        pass

    def _probed(self) -> Model:
        """Measure a model. Its key rests on what it answers, since a name may come to stand for another."""
        vectors = [embedding.vector for embedding in self.embed(_PROBES)]
        cosines = [float(one @ other) for at, one in enumerate(vectors) for other in vectors[:at]]
        baseline = max(sum(cosines) / len(cosines), 0.0)
        total = sum(vectors[1:], vectors[0])
        key = f"{self.name}#{len(total)}.{total.argmax()}.{total.argmin()}"
        return Model(key, len(total), baseline if baseline < 1 - _LEAST_SPREAD else 0.0)
