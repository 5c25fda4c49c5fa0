"""Calls for the tests of jobs. A job's process must be able to import them."""

import os
import signal
import subprocess
import sys
import time
import warnings
from pathlib import Path

import psutil

from fastnoise.errors import DataError, FastnoiseWarning
from slurm_cluster import wait_until

CALLER = """
import functools, pathlib, sys
sys.path.insert(0, {tests!r})
import job_cases
from fastnoise.parallel.jobs import Local, Slurm, run_jobs
folder = pathlib.Path({folder!r})
run_jobs({{"a": functools.partial(job_cases.linger, folder)}}, {executor}, folder / "logs")
"""


def start_caller(folder, executor):
    code = CALLER.format(tests=os.path.dirname(__file__), folder=str(folder), executor=executor)
    return subprocess.Popen([sys.executable, "-c", code], stderr=subprocess.DEVNULL)


def linger(folder):
    """Start a child, note both ids, and wait to be stopped."""
    child = subprocess.Popen(["sleep", "600"])
    try:
        (folder / "draft").write_text(f"{os.getpid()} {child.pid}")
        (folder / "draft").rename(folder / "pids")
        time.sleep(600)
    finally:
        (folder / "cleaned").touch()


def save_slowly(folder):
    """When it is stopped, signal the caller again, and only then finish the clean-up."""
    try:
        (folder / "pids").touch()
        time.sleep(600)
    finally:
        os.kill(os.getppid(), signal.SIGINT)
        time.sleep(0.5)
        (folder / "cleaned").touch()


def ignore_stop(folder):
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    linger(folder)


def lingering(folder):
    wait_until((folder / "pids").exists)
    return [int(pid) for pid in (folder / "pids").read_text().split()]


def alive(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def assert_gone(pids):
    wait_until(lambda: not any(map(alive, pids)), seconds=20)


def fail_after_the_other_starts(folder):
    lingering(folder)
    raise DataError("a bad line.", "corpus.lv", 7)


def die():
    os.kill(os.getpid(), signal.SIGKILL)


def chatter():
    print("noise on stdout")
    warnings.warn("mind this", FastnoiseWarning, stacklevel=1)
    return sys.stdin.read()


def meet(folder, name, other):
    Path(folder, name).touch()
    return wait_until(Path(folder, other).exists)
