"""Finding Marian, running it so that it never outlives its parent, and explaining its exit."""

import importlib.util
import os
import platform
import re
import shutil
import signal
import subprocess
import sys
import tempfile
import time
import zipfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import yaml

from marian_runner.errors import MarianError
from marian_runner.log import new_lines
from marian_runner.options import Options, write_config

GRACE = 600.0  # seconds that a stopped Marian gets to write its checkpoint, which can be gigabytes
_POLL = 0.2
_NO_GPU = re.compile(r"curand error|CUDA error (35|100|101)\b|CUDA support not compiled", re.I)
_NEWER_GPU = re.compile(r"CUDA error 209\b|no kernel image|cublas error|curand error 20[14]", re.I)
_PYMARIAN = "pymarian is for Linux on x86-64, Python up to 3.12, and GPUs up to Hopper (sm_90)"
_BUILD = "build Marian (for Blackwell, with CUDA 12.8 or 12.9) and put 'marian' on the PATH"

Process = subprocess.Popen[bytes]


def find_marian(executable: str | None = None) -> list[str]:
    """The start of a command line: `executable`, else `marian` on the PATH, else pymarian."""
    if found := shutil.which(executable or "marian"):
        return [os.path.abspath(found)]
    if executable:
        raise MarianError(f"Marian's executable '{executable}' was not found or cannot be run.")
    if importlib.util.find_spec("_pymarian"):
        return [sys.executable, "-P", "-m", "pymarian"]
    if found := shutil.which("pymarian"):
        return [os.path.abspath(found)]
    if (sys.platform, platform.machine()) != ("linux", "x86_64") or sys.version_info >= (3, 13):
        raise MarianError(f"Marian was not found, and {_PYMARIAN}; {_BUILD}.")
    raise MarianError(
        "Marian was not found: put 'marian' on the PATH, or run pip install '.[marian]' "
        "in a clone of fastnoise."
    )


@contextmanager
def supervised(
    command: Sequence[str],
    *,
    group: bool = False,
    stops_children: bool = False,
    grace: float | None = None,
    **popen: Any,
) -> Iterator[Process]:
    """Start a process that ends with the block, or with this program if that is killed.

    It gets SIGTERM, and SIGKILL `grace` seconds later. With `group`, so do its descendants;
    but if it `stops_children` itself, they get only the SIGKILL.
    """
    grace = GRACE if grace is None else grace
    group = group and sys.platform != "win32"
    script = Path(__file__).with_name("watchdog.py")
    with subprocess.Popen(
        [sys.executable, "-I", "-S", str(script), str(grace)],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        bufsize=0,
        start_new_session=group,  # must survive a kill of our group, as the process does
    ) as watchdog:
        assert watchdog.stdin
        process = subprocess.Popen(command, start_new_session=group, **popen)
        try:
            ids = (
                -process.pid if it else process.pid for it in (group and not stops_children, group)
            )
            watchdog.stdin.write(b"%d %d" % tuple(ids))
            yield process
        finally:
            try:
                _stop(process, group, stops_children, grace)
            finally:
                if process.returncode is not None:
                    watchdog.kill()


def _stop(process: Process, group: bool, stops_children: bool, grace: float) -> None:
    # Marian ignores SIGINT, and writes a checkpoint on SIGTERM.
    _signal(process, group and not stops_children, hard=False)
    deadline = time.monotonic() + grace
    interruption = None
    while process.returncode is None and (left := deadline - time.monotonic()) > 0:
        try:
            with suppress(subprocess.TimeoutExpired):
                process.wait(left)
        except BaseException as error:  # a repeated signal must not cut the saving short
            interruption = error
    _signal(process, group, hard=True)
    process.wait()
    if interruption:
        raise interruption


def _signal(process: Process, group: bool, hard: bool) -> None:
    if group:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL if hard else signal.SIGTERM)
    elif hard:
        process.kill()
    else:
        process.terminate()


def follow(process: Process, tick: Callable[[], None]) -> None:
    """Call `tick` often until the process has ended, and once after that."""
    while process.returncode is None:
        with suppress(subprocess.TimeoutExpired):
            process.wait(_POLL)
        tick()


def run(command: Sequence[str], log: Path, tick: Callable[[], None] = lambda: None) -> None:
    """Run Marian in the folder of `log`, and write its messages to `log`."""
    with (
        log.open("wb") as sink,
        supervised(
            command, cwd=log.parent, stdin=subprocess.DEVNULL, stdout=sink, stderr=sink
        ) as process,
    ):
        follow(process, tick)
    check_exit(process, log)


def check_exit(process: Process, log: Path, offset: int = 0) -> None:
    """Raise the cause that Marian logged after `offset`, unless it exited with 0."""
    if process.returncode == 0:
        return
    with log.open("rb") as stream:
        stream.seek(offset)
        lines = new_lines(stream)
    errors = [line.partition("Error: ")[2].strip() for line in lines if "Error: " in line]
    if any(map(_NEWER_GPU.search, errors)) and "pymarian" in str(process.args):
        raise MarianError(
            f"Marian failed on the GPU ({errors[0]}). {_PYMARIAN}; for a newer GPU, {_BUILD}."
        )
    if any(map(_NO_GPU.search, errors)):
        raise MarianError(
            f"Marian found no usable GPU ({errors[0]}): check the driver, the device numbers and "
            "that Marian was built with CUDA, or ask for CPU threads instead."
        )
    if errors and "gemm-precision" in errors[0]:
        raise MarianError(
            "This quantised Firefox model runs only in browsermt's fork of Marian; put that "
            "'marian' on the PATH, or use the model's .npz file."
        )
    if errors:
        raise MarianError(f"Marian failed: {errors[0].rstrip('.')}.")
    code = process.returncode
    if code < 0 or code == 128 + 15:
        raise MarianError(f"Marian was stopped by signal {abs(code) % 128}.")
    last = next((line for line in reversed(lines) if line.strip()), "no message")
    raise MarianError(f"Marian exited with status {code}: {last.strip().rstrip('.')}.")


def check_options(mode: str, options: Options, executable: str | None = None) -> Options:
    """Have Marian read options for "train" or "decode", and return them with `task` expanded."""
    with tempfile.TemporaryDirectory(prefix="marian-") as scratch:
        folder = Path(scratch)
        if mode == "decode":  # it opens a model before it prints anything
            zipfile.ZipFile(folder / "empty.npz", "w").close()
            options = {**options, "models": ["empty.npz"], "vocabs": ["empty.npz"] * 2}
        write_config(folder / "config.yml", options)
        command = [*find_marian(executable), mode, "-c", "config.yml", "--dump-config", "expand"]
        run(command, folder / "dump.yml")
        return dict(yaml.safe_load((folder / "dump.yml").read_bytes()) or {})
