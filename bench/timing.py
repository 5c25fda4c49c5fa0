"""Timing whole processes side by side."""

import os
import subprocess
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from statistics import median
from typing import NamedTuple, TypeAlias, TypeVar

Command: TypeAlias = Sequence[object] | Callable[[], object]
"""A program with its arguments, or a function to time in this process."""
Name = TypeVar("Name")


class Timing(NamedTuple):
    wall: float
    cpu: float
    memory: float
    """The peak of the largest process, in MB."""


def run_once(command: Command) -> Timing:
    if callable(command):
        start, used = time.perf_counter(), time.process_time()
        command()
        return Timing(time.perf_counter() - start, time.process_time() - used, 0)
    # A child inherits its parent's peak memory, so the small GNU time must be the parent.
    with tempfile.NamedTemporaryFile("r") as peak, tempfile.TemporaryFile() as errors:
        start = time.perf_counter()
        process = subprocess.Popen(
            ["time", "-f", "%M", "-o", peak.name, *map(str, command)],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=errors,
        )
        _, status, usage = os.wait4(process.pid, 0)
        wall = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode:
            errors.seek(0)
            raise SystemExit(f"{command} failed:\n{errors.read().decode()}")
        return Timing(wall, usage.ru_utime + usage.ru_stime, int(peak.read()) * 1024 / 1e6)


def take_turns(commands: Mapping[Name, Command], runs: int) -> dict[Name, list[Timing]]:
    """Run the commands in turn, so that all meet the same load."""
    rounds = [[run_once(command) for command in commands.values()] for _ in range(runs)]
    return dict(zip(commands, map(list, zip(*rounds, strict=True)), strict=True))


def measure(commands: Mapping[Name, Command], runs: int = 3) -> dict[Name, Timing]:
    """Return each command's medians."""
    return {name: medians(times) for name, times in take_turns(commands, runs).items()}


def medians(times: Sequence[Timing]) -> Timing:
    return Timing(*map(median, zip(*times, strict=True)))


def times_as_fast(ours: Sequence[Timing], theirs: Sequence[Timing]) -> float:
    """The median over the turns, since a machine's speed drifts less within one."""
    return median(other.cpu / own.cpu for own, other in zip(ours, theirs, strict=True))
