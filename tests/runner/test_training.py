import gzip
import shutil

import pytest

from marian_cases import DEV, TRAIN, lines, need_marian, toy_training
from marian_runner import (
    PRESETS,
    Devices,
    MarianError,
    MarianWarning,
    SettingsChangedError,
    Training,
    Update,
    Validation,
    checkpoints,
    learn_vocabulary,
    read_log,
)
from marian_runner.process import check_options

pytestmark = pytest.mark.slow


def test_marian_accepts_the_paper_preset(tmp_path):
    need_marian()
    training = Training(
        tmp_path, TRAIN, tmp_path / "v.spm", PRESETS["paper"].training, DEV, Devices(gpus=(0, 1))
    )
    seen = check_options("train", training.config)
    assert (seen["workspace"], seen["mini-batch-fit"]) == (9000, True)
    assert (seen["optimizer-delay"], seen["early-stopping"]) == (4, 10)
    assert (seen["valid-metrics"][0], seen["devices"]) == ("bleu", [0, 1])
    assert (seen["dim-emb"], seen["enc-depth"], seen["dec-depth"]) == (512, 6, 6)


@pytest.mark.parametrize("name", PRESETS)
def test_marian_accepts_every_preset(name):
    need_marian()
    assert check_options("train", PRESETS[name].training)["type"] == "transformer"
    assert "beam-size" in check_options("decode", PRESETS[name].decoding)


def test_a_tiny_corpus_gives_a_vocabulary_however_large_the_wish(tmp_path):
    need_marian()
    files = [tmp_path / "my source", tmp_path / "my target"]

    def learn(pairs):
        for file, origin in zip(files, TRAIN, strict=True):
            file.write_text("\n".join(lines(origin)[:pairs]) + "\n", encoding="utf-8")
        learn_vocabulary(files, tmp_path / "v.spm", 32000)

    with pytest.raises(MarianError, match="more than 50 training pairs"):
        learn(50)
    learn(51)
    assert toy_training(tmp_path / "m", tmp_path / "v.spm", data=files).run().files


def test_progress_is_live_and_the_log_gives_the_same(tmp_path, vocabulary):
    events = []
    toy_training(tmp_path, vocabulary, {"disp-freq": 5}, valid=DEV).run(events.append)
    assert [e.updates for e in events if isinstance(e, Update)] == [5, 10]
    assert {e.metric for e in events if isinstance(e, Validation)} == {"bleu", "ce-mean-words"}
    assert set(read_log(tmp_path / "train.log")) == set(events)


def test_one_seed_gives_one_model(tmp_path, vocabulary):
    def weights(name, seed):
        return toy_training(tmp_path / name, vocabulary, {"seed": seed}).run().files[0].read_bytes()

    assert weights("a", 1) == weights("b", 1) != weights("c", 2)


def test_an_interrupted_run_resumes_and_a_finished_one_rests(tmp_path, vocabulary):
    def interrupt(event):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        toy_training(tmp_path, vocabulary, {"after": "100000u"}).run(interrupt)
    stopped = checkpoints.updates(tmp_path)
    assert stopped >= 50

    events = []
    training = toy_training(tmp_path, vocabulary, {"after": f"{stopped + 60}u"})
    training.run(events.append)
    assert events[0].updates > stopped
    assert checkpoints.updates(tmp_path) == stopped + 60

    log = (tmp_path / "train.log").read_bytes()
    training.run()
    assert (tmp_path / "train.log").read_bytes() == log


@pytest.mark.parametrize(
    ("options", "changes", "named"),
    [
        ({"learn-rate": 0.5}, {}, "learn-rate"),
        ({}, {"data": DEV}, "data"),
        ({"after": "999u"}, {}, "after"),
        ({"after": "9e"}, {}, "after"),
        ({"after": "0.1Kt"}, {}, "after"),
    ],
)
def test_other_settings_never_resume(trained, vocabulary, options, changes, named):
    before = (trained / "model.json").read_bytes()
    with pytest.raises(SettingsChangedError, match=rf"\({named}\)"):
        toy_training(trained, vocabulary, options, valid=DEV, **changes).run()
    assert (trained / "model.json").read_bytes() == before


def test_half_a_checkpoint_is_refused(trained, vocabulary, tmp_path):
    folder = shutil.copytree(trained, tmp_path / "copy")
    (folder / "model.npz").write_bytes((folder / "model.npz").read_bytes()[:5000])
    with pytest.raises(MarianError, match="is truncated"):
        toy_training(folder, vocabulary, {"after": "1100u"}, valid=DEV).run()


@pytest.mark.parametrize("cut", ["model.npz", "model.npz.optimizer.npz", "model.npz.progress.yml"])
def test_a_kill_while_saving_costs_only_that_checkpoint(tmp_path, vocabulary, cut):
    def interrupt(event):
        raise KeyboardInterrupt

    def train(after, progress=None):
        toy_training(tmp_path, vocabulary, {"after": after, "save-freq": 100000}).run(progress)

    train("10u")
    with pytest.raises(KeyboardInterrupt):
        train("100000u", interrupt)
    (tmp_path / cut).write_bytes(b"")
    with pytest.warns(MarianWarning, match="resumes from the previous checkpoint"):
        train("20u")
    assert checkpoints.updates(tmp_path) == 20
    assert not (tmp_path / "spare").exists()


def test_the_spare_checkpoint_follows_training(tmp_path, vocabulary):
    def interrupt(event):
        if checkpoints.updates(tmp_path / "spare") >= 100:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        toy_training(tmp_path, vocabulary, {"after": "5000u", "save-freq": 50}).run(interrupt)


@pytest.mark.parametrize("shown_every", [5, 1000])
def test_divergence_fails_whether_or_not_the_log_shows_it(tmp_path, vocabulary, shown_every):
    options = {"learn-rate": 1e30, "lr-warmup": 0, "disp-freq": shown_every}
    with pytest.raises(MarianError, match="diverged"):
        toy_training(tmp_path, vocabulary, options).run()


def test_a_corpus_of_over_long_pairs_fails(tmp_path, vocabulary):
    with pytest.raises(MarianError, match="raise max-length"):
        toy_training(tmp_path, vocabulary, {"max-length": 2}).run()


def test_a_missing_gpu_is_named(tmp_path, vocabulary):
    with pytest.raises(MarianError, match="no usable GPU"):
        toy_training(tmp_path, vocabulary, devices=Devices(gpus=(63,))).run()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"no-such-option": 1}, "no-such-option"),
        ({"type": "nonsense"}, "Unknown model type: nonsense"),
        ({"quiet": True}, "'quiet' is set for you"),
    ],
)
def test_a_wrong_option_is_named(tmp_path, vocabulary, options, message):
    with pytest.raises(MarianError, match=message):
        toy_training(tmp_path, vocabulary, options).run()


def test_a_pre_norm_transformer_gets_a_warning(tmp_path, vocabulary):
    with pytest.warns(MarianWarning, match="pre-norm"):
        toy_training(tmp_path, vocabulary, {"transformer-preprocess": "n"}).run()


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"s": b"a\nb", "t": b"a\nb\n"}, "s, line 2: Marian would drop"),
        ({"s": b"a\n", "t": b"a\nb\n"}, "has 1 lines and .* has 2 lines"),
        ({"s": b"", "t": b""}, "is empty"),
        ({"s.gz": gzip.compress(b"a\n" * 99)[:-6], "t": b"a\n" * 99}, "truncated or damaged"),
        ({"tsv": b"a\tb\na\tb\tc\n"}, "line 2: a row needs exactly 2"),
        ({"tsv": b"a\tb\na\n"}, "line 2: a row needs exactly 2"),
        ({"tsv": b"a\t\n"}, "line 1: a row needs exactly 2"),
    ],
)
def test_damaged_data_is_refused_before_training(tmp_path, vocabulary, files, message):
    for name, content in files.items():
        (tmp_path / name).write_bytes(content)
    with pytest.raises(MarianError, match=message):
        toy_training(tmp_path / "m", vocabulary, data=[tmp_path / name for name in files]).run()
    assert not (tmp_path / "m").exists()


def test_a_log_with_nul_bytes_and_a_resume_gives_one_curve(tmp_path):
    update = "[2026-01-01 00:00:00] Ep. 1 : Up. {} : Sen. 1,520 : Cost {} : Time 5.92s\n"
    valid = "[2026-01-01 00:00:00] [valid] Ep. 1 : Up. 20 : bleu : 12.5 : new best\n"
    text = update.format(10, 5) + update.format(20, 4) + "\0\0" + update.format(20, 3) + valid
    (tmp_path / "log").write_bytes(text.encode() + b"\xff\n" + update.format(30, 2).encode()[:-9])
    assert read_log(tmp_path / "log") == [
        Update(10, 5),
        Update(20, 3),
        Validation(20, "bleu", 12.5),
    ]
