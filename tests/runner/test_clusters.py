"""What would waste a cluster without a word: wrong devices, a full disk, another batch size."""

import re
import shutil
import sys
from importlib.util import find_spec

import pytest
import yaml

from fastnoise import UsageError
from fastnoise.evaluate.systems.transformers_support import check_installed
from marian_cases import TRAIN, marian_wrapper, stand_in, toy_training
from marian_runner import Devices, MarianError, Model, checkpoints, process
from marian_runner.watch import LogWatch

pytestmark = pytest.mark.slow
ON_DISK = {"shuffle-in-ram": False, "after": "1e"}
WITHOUT_CUDA = """
import yaml
config = yaml.safe_load(open(sys.argv[3]))
if config.get("cpu-threads", 1) == 0:
    sys.exit("Error: CUDA support not compiled into marian")
"""
SMALL_DISK = """
import resource
resource.setrlimit(resource.RLIMIT_FSIZE, (2_000_000, 2_000_000))
sys.exit(subprocess.call({command!r} + sys.argv[1:], restore_signals=False))
"""


def test_a_marian_without_cuda_does_not_fall_back_on_one_thread(tmp_path, vocabulary, trained):
    """The stand-in has the default of such a build, which is 1."""
    options = {"devices": Devices(gpus=(0,)), "executable": stand_in(tmp_path / "m", WITHOUT_CUDA)}
    with pytest.raises(MarianError, match=r"no usable GPU.*built with CUDA"):
        toy_training(tmp_path / "model", vocabulary, **options).run()
    with pytest.raises(MarianError, match="no usable GPU"):
        Model.open(trained).translate(["a"], **options)


def test_the_shuffle_goes_to_tmpdir_or_the_model_s_folder(tmp_path, vocabulary, monkeypatch):
    monkeypatch.delenv("TMPDIR", raising=False)
    assert toy_training(tmp_path, vocabulary).config["tempdir"] == str(tmp_path)
    monkeypatch.setenv("TMPDIR", str(tmp_path / "gone"))
    with pytest.raises(MarianError, match="gone, is not a folder"):
        toy_training(tmp_path / "m", vocabulary, ON_DISK).run()
    (tmp_path / "gone").mkdir()
    toy_training(tmp_path / "m", vocabulary, ON_DISK).run()
    assert b"Seen 2,000 samples" in (tmp_path / "m/train.log").read_bytes()


def test_too_little_room_for_the_shuffle_is_refused(tmp_path, vocabulary, monkeypatch):
    usage = shutil.disk_usage(tmp_path)._replace(free=TRAIN[0].stat().st_size)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: usage)
    with pytest.raises(MarianError, match="to shuffle the corpus"):
        toy_training(tmp_path, vocabulary, ON_DISK).run()
    assert not (tmp_path / "train.log").exists()
    assert toy_training(tmp_path, vocabulary).run().files


def test_an_epoch_that_a_full_disk_cut_short_fails_and_a_rerun_too(tmp_path, vocabulary):
    """A column of weights, with many digits, makes the shuffled file larger than the limit."""
    sides = (path.read_bytes().splitlines() for path in TRAIN)
    rows = (b"%s\t%s\t1.%s\n" % (*pair, b"0" * 3000) for pair in zip(*sides, strict=True))
    (tmp_path / "corpus.tsv").write_bytes(b"".join(rows))
    limited = marian_wrapper(tmp_path / "marian", SMALL_DISK.format(command=process.find_marian()))
    options = ON_DISK | {"data-weighting": "2", "max-length": 200}
    training = toy_training(
        tmp_path / "m", vocabulary, options, data=[tmp_path / "corpus.tsv"], executable=limited
    )
    for _ in range(2):
        with pytest.raises(
            MarianError, match=r"An epoch had only 6\d\d pairs; expected at least 1,960"
        ):
            training.run()


def test_an_epoch_shorter_than_the_one_before_fails():
    watch = LogWatch({"tempdir": "."}, 0)
    for pairs in ("24,000", "23,900"):
        watch.read(f"[2026-12-25 16:30:59] Seen {pairs} samples")
    with pytest.raises(MarianError, match="only 8,459 pairs"):
        watch.read("[2026-12-25 16:30:59] Seen 8,459 samples")


def test_a_fitted_batch_stays_the_same_when_the_devices_change(tmp_path, vocabulary):
    """Marian treats CPU threads as it does GPUs."""
    fitted = {"mini-batch-fit": True, "sync-sgd": True, "workspace": 16, "disp-freq": 1}

    def train(name, after, threads, **more):
        options, devices = fitted | {"after": after}, Devices(threads=threads)
        toy_training(tmp_path / name, vocabulary, options, devices=devices, **more).run()
        return re.findall(
            r"Up\. (\d+) : Sen\. ([\d,]+)", (tmp_path / name / "train.log").read_text()
        )

    unbroken = train("one", "6u", 1)
    train("more", "3u", 1)
    assert train("more", "6u", 2) == unbroken
    assert yaml.safe_load((tmp_path / "more/train.yml").read_text())["optimizer-delay"] == 0.5
    assert train("sized", "6u", 2, batch_devices=1) == unbroken != train("two", "6u", 2)
    assert checkpoints.updates(tmp_path / "more") == 6


@pytest.mark.parametrize(
    "option", [{"fp16": True}, {"check-gradient-nan": True}, {"dynamic-gradient-scaling": [2]}]
)
def test_a_dropped_gradient_is_no_divergence_but_several_in_a_row_are(option):
    def read(watch, *costs):
        for cost in costs:
            watch.read(f"[2026-12-25 16:30:59] Ep. 2 : Up. 10 : Sen. 15,520 : Cost {cost} : Time")

    watch = LogWatch({"tempdir": ".", **option}, 0)
    read(watch, "nan", 4.2, "-nan", "nan", "inf", "nan", 4.1, "nan")
    with pytest.raises(MarianError, match="diverged"):
        read(watch, *["nan"] * 4)
    with pytest.raises(MarianError, match="diverged"):
        read(LogWatch({"tempdir": "."}, 0), "nan")


def test_a_gpu_too_new_for_pymarian_is_named(tmp_path):
    failing = stand_in(tmp_path / "pymarian", "sys.exit('Error: Cublas Error: 8 - prod.cpp:118')")
    with pytest.raises(MarianError, match=r"up to Hopper.*build Marian"):
        process.run([failing], tmp_path / "log")


@pytest.mark.parametrize(
    ("system", "machine", "python", "can_install"),
    [
        ("linux", "x86_64", (3, 12), True),
        ("linux", "x86_64", (3, 13), False),
        ("linux", "aarch64", (3, 12), False),
        ("darwin", "x86_64", (3, 12), False),
    ],
)
def test_no_message_advises_an_extra_that_cannot_be_installed(
    monkeypatch, system, machine, python, can_install
):
    with monkeypatch.context() as patch:
        patch.setattr(shutil, "which", lambda _: None)
        patch.setattr(
            "importlib.util.find_spec", lambda name: name != "_pymarian" and find_spec(name)
        )
        patch.setattr("platform.machine", lambda: machine)
        patch.setattr(sys, "platform", system)
        patch.setattr(sys, "version_info", python)
        with pytest.raises(MarianError) as marian:
            process.find_marian()
        with pytest.raises(UsageError) as torch:
            check_installed("no_such_package")
    assert ("pip install" in str(marian.value)) == can_install
    assert ("Intel Macs" in str(torch.value)) == (system == "darwin")
