import gzip
import sys

import psutil
import pytest

from fastnoise.experiment.schedules import train_in_phases
from marian_cases import DEV, TRAIN, have_ended, lines, toy_training
from marian_runner import Feed, MarianError, Model, Validation, checkpoints

pytestmark = pytest.mark.slow
ROWS = f"""
import os, signal, sys
source, target = (open(path, "rb").read().splitlines() for path in {list(map(str, TRAIN))!r})
rows = b"".join(b"%s\\t%s\\n" % pair for pair in zip(source, target))
def write(data):
    sys.stdout.buffer.write(data)
    sys.stdout.flush()
"""


def feed(script):
    return Feed([sys.executable, "-c", ROWS + script], identity="toy")


def test_an_endless_feeder_ends_with_training_which_can_resume(tmp_path, vocabulary):
    before = set(psutil.Process().children(recursive=True))
    events = []
    for after in ("10u", "20u"):
        endless = feed("while True: write(rows)")
        toy_training(tmp_path, vocabulary, {"after": after}, data=endless, valid=DEV).run(
            events.append
        )
    assert checkpoints.updates(tmp_path) == 20
    assert {e.updates for e in events if isinstance(e, Validation)} == {10, 20}
    assert have_ended(set(psutil.Process().children(recursive=True)) - before)


RESUMABLE = """
start = int(sys.argv[-1].removeprefix("--start="))
print({name!r}, start, file=open({log!r}, "a"))
while True: write(rows)
"""


def resumable(log, name="feed"):
    return Feed(feed(RESUMABLE.format(name=name, log=str(log))).command, name, "--start")


def test_a_feed_starts_where_the_checkpoint_stopped(tmp_path, vocabulary):
    def train(after):
        options = {"after": after, "maxi-batch": 1}
        toy_training(tmp_path / "m", vocabulary, options, data=resumable(tmp_path / "log")).run()

    train("3u")
    earlier = {path: path.read_bytes() for path in (tmp_path / "m").glob("model.npz*")}
    train("5u")
    train("6u")
    for path, content in earlier.items():
        path.write_bytes(content)
    train("4u")
    assert lines(tmp_path / "log") == [f"feed {32 * updates}" for updates in (0, 3, 5, 3)]
    assert b"Restoring the corpus" not in (tmp_path / "m/train.log").read_bytes()


def test_only_the_last_feed_is_validated_and_can_give_the_best_checkpoint(tmp_path, vocabulary):
    events = []
    first, last = (resumable(tmp_path / "log", name) for name in ("first", "last"))
    options = {"after": "6u", "valid-freq": 2, "maxi-batch": 1}
    training = toy_training(tmp_path / "m", vocabulary, options, data=last, valid=DEV)
    for _ in range(2):  # the second time, nothing is left to do
        train_in_phases(training, [(3, first)], events.append)
    model = Model.open(tmp_path / "m")
    assert lines(tmp_path / "log") == ["first 0", "last 96"]
    assert {e.updates for e in events if isinstance(e, Validation)} == {4, 6}
    assert model.checkpoints[0].name == "model.npz.best-bleu.npz"


def test_compressed_validation_files_work_beside_a_feed(tmp_path, vocabulary):
    valid = [tmp_path / f"{path.name}.gz" for path in DEV]
    for path, plain in zip(valid, DEV, strict=True):
        path.write_bytes(gzip.compress(plain.read_bytes().replace(b"\n", b"\r\n")))
    toy_training(tmp_path / "m", vocabulary, data=feed("write(rows)"), valid=valid).run()
    rows = ["\t".join(pair) + "\n" for pair in zip(*map(lines, DEV), strict=True)]
    assert (tmp_path / "m/valid.tsv").read_bytes() == "".join(rows).encode()


def test_a_finite_feed_is_one_pass_and_keeps_its_last_row(tmp_path, vocabulary):
    toy_training(tmp_path, vocabulary, {"after": "0e"}, data=feed("write(rows[:-1])")).run()
    assert b"Seen 2,000 samples" in (tmp_path / "train.log").read_bytes()


@pytest.mark.parametrize(
    ("script", "message"),
    [
        ("write(rows); sys.exit('the disk is gone')", "status 1: the disk is gone"),
        ("write(rows[:-30]); os.kill(os.getpid(), signal.SIGTERM)", "failed with status"),
        ("sys.exit(3)", "status 3"),
        ("write(rows + b'one field\\n')", "line 2001: a row needs exactly 2"),
        ("pass", "printed nothing"),
    ],
)
def test_a_failed_feeder_fails_the_training(tmp_path, vocabulary, script, message):
    with pytest.raises(MarianError, match=message):
        toy_training(tmp_path, vocabulary, {"after": "100000u"}, data=feed(script)).run()
    with pytest.raises(MarianError, match="has not finished"):
        Model.open(tmp_path)
