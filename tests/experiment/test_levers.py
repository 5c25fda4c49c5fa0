"""Each lever of a recipe, on the toy corpus with real Marian."""

import json
import shutil

import pytest
import yaml

from experiment_cases import PAIR, copy_example, scores, write_config
from fastnoise.errors import UsageError
from fastnoise.experiment.config import load_config
from fastnoise.experiment.placement import place
from fastnoise.experiment.run import describe
from fastnoise.parallel.jobs import Local
from marian_cases import lines, sentencepiece, stand_in

pytestmark = pytest.mark.slow
REAL = '{ noisy = "typed.lv", clean = "dev.lv", reference = "dev.en" }'
CONFIG = f"""version = 1
seeds = [1, 2]
{PAIR}
real_test.typed = {REAL}

[training]
preset = "toy"
marian = {{ after = "20u", valid-freq = 10 }}

[systems.hardened]
start_from = "baseline"
types = "latinize,ocr.toml=2"
always = "lowercase"
edits_per_line = 2
subword_sampling = 0.3
schedule = [{{ noisy_share = 0.8, until = 10 }}, {{ noisy_share = 0.1 }}]

[evaluation]
types = "latinize,ocr.toml"
variants = 1
resamples = 100
"""
PLAIN = f'version = 1\n{PAIR}\n[training]\npreset = "toy"\nmarian.after = "2u"\n'


@pytest.fixture(scope="module")
def folder(cli, tmp_path_factory):
    folder = tmp_path_factory.mktemp("levers")
    config = write_config(folder, CONFIG)
    (folder / "ocr.toml").write_text(
        'format = 1\n[letters]\nl = { "1" = 0.5, "€" = 0.5 }\n', "utf-8"
    )
    cli("noise", folder / "dev.lv", "--lang=lv", "--types=latinize", "-o", folder / "typed.lv")
    cli("experiment", config, "-o", folder / "out")
    return folder


def test_a_system_goes_on_from_another_through_its_schedule(folder):
    model = folder / "out/lv-en/systems/hardened/model"
    settings = json.loads((model / "model.json").read_text())["settings"]
    assert settings["first model"]
    assert settings["sentencepiece-alphas"] == [0.3, 0]
    ((until, early),) = settings["lead-in"]
    assert (until, "share:0.8" in early, "share:0.1" in settings["data"]) == (10, True, True)
    assert all(part in early for part in ("ocr.toml@", "always:lowercase", "edits:2"))
    assert yaml.safe_load((model / "model.npz.progress.yml").read_text())["batches"] == 20


def test_all_share_one_vocabulary_that_spells_the_corpus_and_its_noise(folder):
    (path,) = (folder / "out/lv-en/vocabularies").glob("*.spm")
    model = sentencepiece(path)
    for line in [*lines(folder / "train.lv"), "ĀĒĢ € 1"]:
        assert model.unk_id() not in model.encode(line)


def test_the_report_gives_each_seed_the_mean_and_real_text_apart(folder):
    for place_, noise in ((folder / "out", "ocr.toml"), (folder / "out/real/typed", "typed")):
        key = ("hardened", noise, "10nt-ter")
        each = [scores(place_ / f"seed-{seed}")[key] for seed in (1, 2)]
        assert scores(place_)[key] == pytest.approx(sum(each) / 2, abs=1e-5)
    assert "Real test text: typed" in (folder / "out/results.md").read_text("utf-8")


def test_a_user_s_model_is_scored_and_hardened(cli, folder):
    model = "out/lv-en/systems/baseline/model"
    config = folder / "harden.toml"
    config.write_text(
        f'{PLAIN}[systems.baseline]\nmodel = "{model}"\n[systems.more]\nstart_from = "{model}"\n'
        'types = "latinize,ocr.toml"\nnoisy_share = 0.25\n'
        '[evaluation]\ntypes = "latinize"\nvariants = 1\nresamples = 100\n'
    )
    cli("experiment", config, "-o", folder / "hardened")
    clean, mixed = (
        lines(folder / it) for it in ("train.lv", "hardened/lv-en/systems/more/train.src")
    )
    assert len(mixed) == pytest.approx(len(clean) / 0.75, abs=1)
    key = ("baseline", "latinize", "10nt-ter")
    assert scores(folder / "hardened")[key] == scores(folder / "out/seed-1")[key]


@pytest.mark.parametrize(
    ("name", "trainings"), [("robust/harden", 1), ("study/search", 13), ("study/french", 8)]
)
def test_every_example_that_hardens_a_model_passes_a_dry_run(folder, tmp_path, name, trainings):
    for place_ in ("model", "base/en-fr/systems/baseline/model"):
        shutil.copytree(folder / "out/lv-en/systems/baseline/model", tmp_path / place_)
    shutil.copy(folder / "ocr.toml", tmp_path / "rocs.toml")
    plan = describe(load_config(copy_example(name, tmp_path)), tmp_path / "out", Local(2))
    assert "\n".join(plan).count(" train -c train.yml") == trainings


def test_a_corpus_without_a_frequent_word_can_be_prepared(cli, tmp_path):
    config = write_config(tmp_path, f'{PLAIN}[systems.mix]\ntypes = "latinize"\n')
    words = [f"{a}{b}{c}" for a in "āēīūo" for b in "bcdfg" for c in "klmnp"]
    for side in ("lv", "en"):
        (tmp_path / f"train.{side}").write_text("\n".join(words), "utf-8")
    cli("experiment", config, "-o", tmp_path / "out", "--until", "prepare")
    assert len(lines(tmp_path / "out/lv-en/systems/mix/train.src")) == 2 * len(words)


def test_devices_are_checked_against_the_machine_and_may_be_shared(tmp_path, monkeypatch):
    stand_in(tmp_path / "nvidia-smi", "print('GPU 0: A (UUID: GPU-a)')")
    monkeypatch.setenv("PATH", str(tmp_path), prepend=":")
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)

    def placed(devices):
        config = load_config(write_config(tmp_path, f"{PLAIN}[resources]\ndevices = {devices}"))
        return place(config, Local(8), tmp_path)

    assert placed([0, 0, 0, 0]).executor.parallel == 4
    with pytest.raises(UsageError, match="there is no GPU 3"):
        placed([3])
