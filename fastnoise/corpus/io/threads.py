"""Thread pools: an ordered map with a bounded number of items in flight, and background tasks."""

import os
import threading
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import contextmanager
from queue import SimpleQueue
from typing import TypeVar

from fastnoise.errors import UsageError

Item = TypeVar("Item")
Result = TypeVar("Result")

WORKER_LIMIT = 1024


def available_cores() -> int:
    """Return the number of cores that this process may use, within its container's quota."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    try:
        with open("/sys/fs/cgroup/cpu.max", encoding="ascii") as file:
            quota, period = map(int, file.read().split())
    except (OSError, ValueError):  # no such file, or the quota is "max"
        return cores or 1
    return min(cores or 1, -(-quota // period))


def ordered_map(
    function: Callable[[Item], Result], items: Iterable[Item], workers: int | None = None
) -> Generator[Result, None, None]:
    """Yield `function(item)` for each item, and raise any error at its place in the order.

    Each worker fetches its own item, so a block is still in that core's cache when the work
    starts, and the caller's thread stays free to take Ctrl-C while a read blocks.
    """
    workers = available_cores() if workers is None else workers
    if not 1 <= workers <= WORKER_LIMIT:
        raise UsageError(f"The number of workers must be from 1 to {WORKER_LIMIT}, not {workers}.")
    if workers == 1:
        yield from map(function, items)
        return

    iterator = iter(items)
    fetching = threading.Lock()
    room: SimpleQueue[bool] = SimpleQueue()  # a Semaphore costs several times as much
    stopped = threading.Event()
    slots: SimpleQueue[SimpleQueue[tuple[Result] | BaseException | None]] = SimpleQueue()

    def work() -> None:
        while room.get() and not stopped.is_set():
            slot: SimpleQueue[tuple[Result] | BaseException | None] = SimpleQueue()
            try:
                with fetching:
                    slots.put(slot)
                    try:
                        item = next(iterator)
                    except StopIteration:
                        slot.put(None)
                        return
                slot.put((function(item),))
            except BaseException as error:
                slot.put(error)
                return

    try:
        for _ in range(workers):
            threading.Thread(target=work, daemon=True).start()
            room.put(True)
            room.put(True)
        while (outcome := slots.get().get()) is not None:
            if isinstance(outcome, BaseException):
                raise outcome
            yield outcome[0]
            room.put(True)
    finally:
        stopped.set()
        for _ in range(workers):
            room.put(False)


Tasks = Iterable[Callable[[], None] | None]


def _run(tasks: Tasks) -> None:
    for task in filter(None, tasks):
        task()


@contextmanager
def in_background(workers: int) -> Iterator[Callable[[Tasks], None]]:
    """Yield a function that hands tasks to a free thread. On exit, wait and raise any error."""
    if workers == 1:
        yield _run
        return
    waiting: SimpleQueue[Tasks | None] = SimpleQueue()
    done: SimpleQueue[BaseException | None] = SimpleQueue()

    def work() -> None:
        while (tasks := waiting.get()) is not None:
            try:
                _run(tasks)
                done.put(None)
            except BaseException as error:
                done.put(error)
            del tasks

    def start(tasks: Tasks) -> None:
        if error := done.get():
            raise error
        waiting.put(tasks)

    threads = [threading.Thread(target=work, daemon=True) for _ in range(workers)]
    try:
        for thread in threads:
            thread.start()
            done.put(None)
        yield start
    finally:
        for _ in threads:
            waiting.put(None)
        for thread in filter(threading.Thread.is_alive, threads):
            thread.join()
    for _ in threads:
        if error := done.get():
            raise error
