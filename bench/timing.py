"""Timing whole processes side by side."""

import os
import subprocess
import tempfile
import time
from statistics import median
from typing import NamedTuple


class Timing(NamedTuple):
    wall: float
    cpu: float
    memory: float
    """The peak of the largest process, in MB."""


def run_once(command: list[str]) -> Timing:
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


def measure(commands: dict[str, list[str]], runs: int = 3) -> dict[str, Timing]:
    """Run the commands in turn, so that all meet the same load, and return their medians."""
    rounds = [{name: run_once(command) for name, command in commands.items()} for _ in range(runs)]
    return {
        name: Timing(*map(median, zip(*(each[name] for each in rounds), strict=True)))
        for name in commands
    }
