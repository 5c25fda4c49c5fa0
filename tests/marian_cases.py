"""Real Marian on the toy corpus, and a stand-in for failures that are hard to provoke."""

import sys
import time
from pathlib import Path

import psutil
import pytest

from marian_runner import PRESETS, Devices, MarianError, Training
from marian_runner.process import find_marian
from support import require

EXAMPLES = Path(__file__).parent.parent / "examples"
TOY = EXAMPLES / "toy"
TRAIN = [TOY / "train.lv", TOY / "train.en"]
DEV = [TOY / "dev.lv", TOY / "dev.en"]
CPU = Devices(threads=1)


def need_marian():
    try:
        find_marian()
    except MarianError as error:
        require(False, str(error))


def lines(path):
    return Path(path).read_text(encoding="utf-8").splitlines()


def toy_training(folder, vocabulary, options=(), **changes):
    preset = PRESETS["toy"]
    arguments = {"data": TRAIN, "devices": CPU, "decoding": preset.decoding} | changes
    options = {**preset.training, "after": "10u", **dict(options)}
    return Training(folder, vocabulary=vocabulary, options=options, **arguments)


def stand_in(path, body):
    """An executable Python script."""
    if sys.platform == "win32":
        pytest.skip("needs scripts that run as programs")
    path.write_text(f"#!{sys.executable}\nimport os, signal, sys, time\n{body}\n", encoding="utf-8")
    path.chmod(0o755)
    return str(path)


def wait_for(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.05)
    return result


def has_logged(folder, text):
    log = folder / "train.log"
    return log.exists() and text.encode() in log.read_bytes()


def have_ended(processes):
    def running(process):
        try:
            return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    return not any(map(running, processes))
