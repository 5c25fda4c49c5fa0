"""Inputs that are read ahead, each by a thread of its own.

That moves decompression off the workers. It also prevents a deadlock between several pipes:
one program may feed them all, and it cannot write to the pipe that we wait for while another
is full. So while we wait for one input, the other pipes are buffered far past the usual limit.
"""

import threading
from collections import deque
from collections.abc import Iterator

from fastnoise.corpus.io.source import Progress, Read, Source, open_pieces, reader_of

_USUAL_BYTES = 4 << 20
MOST_BYTES = 64 << 20


class _Lane:
    """The queue of pieces read from one input."""

    def __init__(self, source: Source) -> None:
        self.is_pipe = source.is_pipe
        self.pieces: deque[bytes] = deque()
        self.held = 0
        self.unreported = 0
        self.ended = False
        self.error: BaseException | None = None


class ReadAhead:
    """Reader threads for inputs that are read in step. Only one consumer may read at a time."""

    def __init__(self, progress: Progress | None) -> None:
        self._progress = progress
        self._lanes: list[_Lane] = []
        self._changed = threading.Condition()
        self._waiting = False
        self._closed = False

    def add(self, source: Source) -> Read:
        """Start reading an input. The thread also opens it, since opening a FIFO blocks."""
        lane = _Lane(source)
        self._lanes.append(lane)
        threading.Thread(target=self._fill, args=(lane, source), name="reader", daemon=True).start()
        return reader_of(self._take(lane))

    def is_jammed(self) -> bool:
        """Whether a pipe is so far ahead that the others must be passed on as they come."""
        return any(lane.held > MOST_BYTES // 2 for lane in self._lanes)

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self._changed.notify_all()

    def _fill(self, lane: _Lane, source: Source) -> None:
        sizes: list[int] = []

        def has_room() -> bool:
            limit = MOST_BYTES if self._waiting and lane.is_pipe else _USUAL_BYTES
            return self._closed or lane.held < limit

        try:
            with open_pieces(source, sizes.append) as pieces:
                for piece in pieces:
                    with self._changed:
                        lane.pieces.append(piece)
                        lane.held += len(piece)
                        lane.unreported += sum(sizes)
                        sizes.clear()
                        self._changed.notify_all()
                        self._changed.wait_for(has_room)
                        if self._closed:
                            return
        except BaseException as error:
            lane.error = error
        finally:
            with self._changed:
                lane.unreported += sum(sizes)
                lane.ended = True
                self._changed.notify_all()

    def _take(self, lane: _Lane) -> Iterator[bytes]:
        while True:
            with self._changed:
                self._waiting = True
                self._changed.notify_all()
                self._changed.wait_for(lambda: lane.pieces or lane.ended)
                self._waiting = False
                piece = lane.pieces.popleft() if lane.pieces else b""
                lane.held -= len(piece)
                size, lane.unreported = lane.unreported, 0
            if self._progress:
                self._progress(size)
            if piece:
                yield piece
            elif lane.error:
                raise lane.error
            else:
                return
