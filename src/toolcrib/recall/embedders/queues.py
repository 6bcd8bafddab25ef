"""One scope's embedding queues. Kinds that a search waits for are kept apart from those that it doesn't."""

from collections import defaultdict
from collections.abc import Callable, Collection, Sequence

from toolcrib.core.errors import ToolError
from toolcrib.recall.embedders.queue import EmbeddingQueue
from toolcrib.recall.query import Notice, SearchedKind


class Queues:
    def __init__(self, kinds: Sequence[SearchedKind], new_queue: Callable[[frozenset[str]], EmbeddingQueue]) -> None:
        groups = defaultdict(set)
        for kind in kinds:
            groups[kind.embedded_later, kind.private].add(kind.name)
        # Those that are waited for come first.
        self._queues = [(new_queue(frozenset(names)), names, later) for (later, _), names in sorted(groups.items())]

    def __len__(self) -> int:
        return sum(len(queue) for queue, _, _ in self._queues)

    def refresh(self, everything: bool = False) -> None:
        for queue, _, _ in self._queues:
            queue.refresh(everything)

    def catch_up(self, kinds: Collection[str], wait_s: float, notice: Notice) -> int:
        """Work for a search of these kinds, and say how many records it must do without vectors."""
        left = 0
        for queue, names, later in self._queues:
            if not names.isdisjoint(kinds):
                try:
                    if later:
                        queue.refresh()
                    else:
                        queue.catch_up(wait_s)
                except ToolError as problem:
                    notice(problem.message)
                left += len(queue)
        return left

    def embed_lone_write(self, stopped: Callable[[], bool]) -> None:
        for queue, _, later in self._queues:
            if not later and queue.refresh() and len(queue) == 1:
                queue.work(stopped, wait_s=0)

    def work(self, stopped: Callable[[], bool]) -> bool:
        """Embed the most urgent batch, and say whether there was one."""
        self.refresh()
        return any(queue.work(stopped) for queue, _, _ in self._queues)
