"""The serial share of a command: python -m bench.serial ARGUMENT...

Prints the CPU seconds in all, those that more cores could share, and the writing among these.
Shared is only what other threads than the main one spend in calls that let go of Python's lock.
"""

import os
import sys
import threading
import time
from collections import Counter
from collections.abc import Callable
from typing import Any

from fastnoise.cli.main import main
from fastnoise.corpus.io import ranges
from fastnoise.noise import counting
from fastnoise.noise.noiser import Noiser

_seconds: Counter[tuple[int, bool]] = Counter()


def timed(function: Callable[..., Any], writes: bool = False) -> Callable[..., Any]:
    def call(*arguments: Any) -> Any:
        start = time.thread_time()
        result = function(*arguments)
        if threading.current_thread() is not threading.main_thread():
            _seconds[threading.get_ident(), writes] += time.thread_time() - start
        return result

    return call


def with_timed_methods(kind: type) -> type:
    class Timed:
        def __init__(self, *arguments: Any) -> None:
            self._own = kind(*arguments)

        def __getattr__(self, name: str) -> Any:
            found = getattr(self._own, name)
            return timed(found) if callable(found) else found

    return Timed


if __name__ == "__main__":
    os.preadv, ranges.count_from_end = timed(os.preadv), timed(ranges.count_from_end)
    os.pwrite, os.posix_fadvise = timed(os.pwrite, True), timed(os.posix_fadvise, True)
    Noiser._block = timed(Noiser._block)
    counting.WordTable = with_timed_methods(counting.WordTable)
    counting.WordSums = with_timed_methods(counting.WordSums)
    try:
        main()
    except SystemExit as stop:
        writing = sum(each for (_, writes), each in _seconds.items() if writes)
        print(time.process_time(), _seconds.total(), writing)
        sys.exit(stop.code)
