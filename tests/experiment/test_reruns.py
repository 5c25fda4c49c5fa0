import signal
import subprocess
import sys
from contextlib import contextmanager

import psutil
import pytest

from experiment_cases import PAIR, QUICK, scores, write_config
from marian_cases import has_logged, have_ended, lines, wait_for
from marian_runner import checkpoints

pytestmark = pytest.mark.slow
ENDLESS = QUICK.replace('"10u"', '"100000u"') + "[systems.baseline]\n"


def to_do(cli, config, output):
    plan = cli("experiment", config, "-o", output, "--dry-run").stdout.decode().splitlines()
    return [line.removeprefix("to do  lv-en: ") for line in plan if line.startswith("to do")][:-1]


@contextmanager
def training(config, output):
    """An experiment whose baseline is in training, and all of its processes."""
    command = [sys.executable, "-m", "fastnoise", "experiment", config, "-o", output]
    with subprocess.Popen(command, stderr=subprocess.PIPE) as process:
        try:
            wait_for(lambda: has_logged(output / "lv-en/systems/baseline/model", "Up. 50 "))
            children = psutil.Process(process.pid).children(recursive=True)
            yield process, children
            wait_for(lambda: have_ended(children), 30)
        finally:
            process.kill()


def test_a_dry_run_shows_marian_s_commands_and_writes_nothing(cli, tmp_path):
    config, output = write_config(tmp_path), tmp_path / "out"
    plan = cli("experiment", config, "-o", output, "--dry-run").stdout.decode()
    assert not output.exists()
    assert plan.count(" train -c train.yml") == plan.count(" decode -c decode.yml") == 2

    cli("experiment", config, "-o", output, "--until", "train")
    written = lines(output / "lv-en/systems/mix/model/train.yml")
    assert "\n".join(f"         #   {line}" for line in written) in plan


def test_a_rerun_does_only_what_is_missing_or_changed(cli, tmp_path):
    config, output = write_config(tmp_path), tmp_path / "out"
    systems = output / "lv-en/systems"
    cli("experiment", config, "-o", output)
    assert to_do(cli, config, output) == []

    (tmp_path / "train.lv").touch()
    (systems / "mix/test.outputs").write_text("damaged\n")
    assert to_do(cli, config, output) == ["decode mix"]

    write_config(tmp_path, QUICK + '[systems.mix]\ntypes = "latinize"\n')
    assert to_do(cli, config, output) == ["augment mix", "train mix", "decode mix"]
    baseline = (systems / "baseline/test.outputs").stat().st_mtime_ns
    old = (systems / "mix/model/model.npz").read_bytes()
    cli("experiment", config, "-o", output)
    assert (systems / "baseline/test.outputs").stat().st_mtime_ns == baseline
    assert (systems / "mix/model.old-1/model.npz").read_bytes() == old
    assert (systems / "mix/model/model.npz").read_bytes() != old

    (systems / "baseline/model/model.json").unlink()
    assert to_do(cli, config, output) == ["train baseline", "decode baseline"]

    (tmp_path / "dev.en").write_text("Other text.\n" * 100)
    assert to_do(cli, config, output)[0] == "prepare"


@pytest.mark.parametrize(("stop", "status"), [(signal.SIGINT, 130), (signal.SIGKILL, -9)])
def test_interrupted_training_leaves_no_process_and_resumes(cli, tmp_path, stop, status):
    config, output = write_config(tmp_path, ENDLESS), tmp_path / "out"
    with training(config, output) as (process, _):
        assert (
            b"Another run is using" in cli("experiment", config, "-o", output, check=False).stderr
        )
        process.send_signal(stop)
        assert process.wait(30) == status
    model = output / "lv-en/systems/baseline/model"
    stopped = checkpoints.updates(model)
    assert stopped >= 50

    write_config(tmp_path, ENDLESS.replace("100000u", f"{stopped + 5}u"))
    cli("experiment", config, "-o", output, "--until", "train")
    assert checkpoints.updates(model) == stopped + 5
    assert (model / "train.log").read_bytes().count(b"Up. 50 :") == 1


def test_a_killed_feeder_fails_the_experiment(tmp_path):
    config = write_config(tmp_path, ENDLESS + "stream = true\n")
    with training(config, tmp_path / "out") as (process, children):
        next(child for child in children if "stream" in child.cmdline()).kill()
        assert process.wait(120) == 1
        assert b"train baseline: The feeder" in process.stderr.read()
    assert not (tmp_path / "out/results.csv").exists()


def test_the_types_study_on_two_pairs_ends_in_a_recommendation_for_each(cli, tmp_path):
    text = 'study = "types"\n' + QUICK.replace("latinize,confuse-letters", "confuse-letters")
    output = tmp_path / "out"
    done = cli(
        "experiment", write_config(tmp_path, text + PAIR.replace('"lv"', '"lt"')), "-o", output
    )
    assert done.stdout.count(b"--types confuse-letters") == 2
    assert {system for system, _, _ in scores(output)} == {
        f"{pair}/{name}" for pair in ("lv-en", "lt-en") for name in ("baseline", "confuse-letters")
    }
    assert "BLEU matrix" in (output / "lt-en/report.html").read_text(encoding="utf-8")
