"""Work on blocks in threads, with results in order and a bound on those in flight."""

import os
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import contextmanager
from operator import call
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
    room = threading.Semaphore(2 * workers)
    stopped = threading.Event()
    slots: SimpleQueue[SimpleQueue[tuple[Result] | BaseException | None]] = SimpleQueue()

    def work() -> None:
        while room.acquire() and not stopped.is_set():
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
        while (outcome := slots.get().get()) is not None:
            if isinstance(outcome, BaseException):
                raise outcome
            yield outcome[0]
            room.release()
    finally:
        stopped.set()
        room.release(workers)


@contextmanager
def in_background(workers: int) -> Iterator[Callable[[Callable[[], None]], None]]:
    """Give a function that starts a task. None outlives the body, and any error is raised."""
    if workers == 1:
        yield call
        return
    from concurrent.futures import Future, ThreadPoolExecutor  # which are slow to load

    running: deque[Future[None]] = deque()

    def start(task: Callable[[], None]) -> None:
        running.append(pool.submit(task))
        while running and (len(running) > 2 * workers or running[0].done()):
            running.popleft().result()

    with ThreadPoolExecutor(workers) as pool:
        yield start
        for each in running:
            each.result()
