import sys

import psutil
import pytest

from marian_cases import DEV, TRAIN, have_ended, toy_training
from marian_runner import Feed, MarianError, Model, Validation, checkpoints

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
