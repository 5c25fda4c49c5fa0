"""An output that is written by a thread of its own.

One program may read several of our pipes in step, as paste does. It takes no more from one until
it has a line from the next, so a write to one must never hold up the writes to the others.
"""

import threading
from collections import deque
from collections.abc import Callable, Iterator

from fastnoise.corpus.io.codecs import Bytes

_MOST_BYTES = 8 << 20


class WriteBehind:
    """Runs `drain` in a thread on the data that is `put`. A later call raises any error from it."""

    def __init__(self, drain: Callable[[Iterator[Bytes]], None]) -> None:
        self._pieces: deque[Bytes] = deque()
        self._held = 0
        self._ended = False
        self._error: BaseException | None = None
        self._changed = threading.Condition()
        self._thread = threading.Thread(target=self._run, args=(drain,), name="writer", daemon=True)
        self._thread.start()

    def put(self, data: Bytes) -> None:
        with self._changed:
            # Two pieces always fit, so the reader has the same lines from every pipe.
            self._changed.wait_for(
                lambda: self._error or len(self._pieces) < 2 or self._held < _MOST_BYTES
            )
            if self._error:
                raise self._error
            self._pieces.append(data)
            self._held += len(data)
            self._changed.notify_all()

    def end(self, *, discard: bool = False) -> None:
        with self._changed:
            self._ended = True
            if discard:
                self._pieces.clear()
            self._changed.notify_all()

    def join(self) -> None:
        self._thread.join()
        if self._error:
            raise self._error

    def _run(self, drain: Callable[[Iterator[Bytes]], None]) -> None:
        try:
            drain(self._taken())
        except BaseException as error:
            with self._changed:
                self._error = error
                self._changed.notify_all()

    def _taken(self) -> Iterator[Bytes]:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._pieces or self._ended)
                if not self._pieces:
                    return
                piece = self._pieces.popleft()
                self._held -= len(piece)
                self._changed.notify_all()
            yield piece
