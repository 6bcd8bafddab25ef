"""Lets a process's threads take turns at something, in the order in which they asked."""

import threading
from collections import deque
from collections.abc import Hashable, Iterator
from contextlib import contextmanager


class Turns:
    """One queue for each key, kept only while it is in use. A plain lock would let its holder jump the queue."""

    def __init__(self) -> None:
        self._queues: dict[Hashable, deque[threading.Event]] = {}
        self._changing = threading.Lock()

    def is_taken(self, key: Hashable) -> bool:
        return key in self._queues

    @contextmanager
    def taken(self, key: Hashable, wait_s: float) -> Iterator[bool]:
        """Gives False if the turn did not come in time."""
        own = threading.Event()
        with self._changing:
            queue = self._queues.setdefault(key, deque())
            queue.append(own)
            queue[0].set()
        try:
            yield own.wait(wait_s)
        finally:
            with self._changing:
                queue.remove(own)
                if queue:
                    queue[0].set()
                else:
                    del self._queues[key]
