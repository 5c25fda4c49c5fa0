"""Real Marian on the toy corpus, and a stand-in for failures that are hard to provoke."""

import json
import shutil
import sys
import time
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

import psutil
import pytest

from marian_runner import PRESETS, Devices, MarianError, Training
from marian_runner.process import find_marian
from support import EXAMPLES, require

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


def marian_wrapper(path, body):
    """Real Marian behind a script, which may look at `config` and call `marian()`."""
    head = (
        "import subprocess\nconfig = open(sys.argv[3]).read()\n"
        f"marian = lambda: subprocess.call({find_marian()!r} + sys.argv[1:])\n"
    )
    return stand_in(path, head + body)


def sentencepiece(path):
    require(find_spec("sentencepiece"), "needs the marian extra")
    return import_module("sentencepiece").SentencePieceProcessor(str(path))


def as_opus_mt(trained, folder, tags=()):
    """A trained model's folder as OPUS-MT ships it: Marian gets only a list of the pieces."""
    folder.mkdir(parents=True)
    model = sentencepiece(trained / "vocab.spm")
    pieces = [model.id_to_piece(number) for number in range(len(model))]
    pieces[len(pieces) - len(tags) :] = tags
    rows = (f"{json.dumps(piece, ensure_ascii=False)}: {n}\n" for n, piece in enumerate(pieces))
    (folder / "opus.vocab.yml").write_text("".join(rows), encoding="utf-8")
    for name in ("source.spm", "target.spm"):
        shutil.copy(trained / "vocab.spm", folder / name)
    shutil.copy(trained / "model.npz", folder / "opus.npz")
    (folder / "decoder.yml").write_text(
        "relative-paths: true\nmodels: [opus.npz]\nvocabs: [opus.vocab.yml, opus.vocab.yml]\n"
        "beam-size: 1\nworkspace: 64\n"
    )
    return folder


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
