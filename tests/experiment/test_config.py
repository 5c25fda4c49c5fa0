import re

import pytest

from experiment_cases import PAIR, QUICK, copy_example, write_config
from fastnoise.errors import UsageError
from fastnoise.experiment.config import load_config
from fastnoise.experiment.placement import place
from fastnoise.experiment.run import describe
from fastnoise.experiment.systems import systems_of
from fastnoise.parallel.jobs import Local, Slurm
from marian_cases import TOY, need_marian

MARIAN = 'marian = { after = "10u" }'


@pytest.mark.slow
@pytest.mark.parametrize(
    ("text", "named"),
    [
        (QUICK.replace("version = 1", ""), "version: This key is required"),
        (QUICK.replace("version = 1", "version = 2"), "version: format 2 is newer"),
        (QUICK.replace("version = 1", "version = "), "is not valid TOML"),
        ("sed = 1\n" + QUICK, "sed: There is no such key"),
        ("seed = 0\n" + QUICK, "seed: Expected"),
        (QUICK.replace('"toy"', '"huge"'), "training.preset: "),
        (QUICK.replace("variants = 1", 'variants = "1"'), "evaluation.variants: "),
        (QUICK.replace('"latinize,', '"latinise,'), "evaluation.types: "),
        (QUICK.replace('"lv"', '"xx"'), "pairs[0].source: "),
        (QUICK.replace('"train.en"', '"gone.en"'), "pairs[0].train: "),
        (QUICK.replace('"dev.en"', '"train.en"'), "pairs[0].dev[1]: "),
        (QUICK.replace("dev = ", "real.clean = 'dev.lv'\ndev = "), "pairs[0].real.clean: "),
        (QUICK.replace("dev = ", "real.chat = 'train.lv'\ndev = "), "pairs[0].real.chat: "),
        (QUICK + PAIR, "pairs[1]: 'lv-en' is taken"),
        (QUICK + "[systems.mix]\ntyps = 'paper'", "systems.mix.typs: There is no such key"),
        (QUICK + "[systems.mix]\ntypes = 'typos'", "systems.mix.types: "),
        (QUICK + "[systems.mix]\ntypes = 'paper'\nprob = 7", "systems.mix.prob: "),
        (QUICK + "[systems.mix]\ntypes = 'paper'\ncopies = 101", "systems.mix.copies: "),
        (QUICK.replace('"en"', '"Japanese"'), "pairs[0].target: "),
        (QUICK + "[systems.mix]\nstart_from = 'gone'", "systems.mix.start_from: "),
        (QUICK + "[systems.a]\nstart_from = 'a'", "form a cycle"),
        (QUICK + "[systems.mix]\ntypes = 'gone.toml'", "systems.mix.types: "),
        ("seeds = [1, 1]\n" + QUICK, "seeds: "),
        (QUICK + "[systems.mix]\ncopies = 2", "systems.mix.types: "),
        (QUICK + "[systems.baseline]\ntypes = 'paper'", "systems.baseline.types: "),
        (QUICK + "[systems.Baseline]", "'Baseline' is taken"),
        (QUICK + "[systems.'../up']", "systems.../up: "),
        (QUICK.replace("after =", "aftr ="), "training.marian: Marian failed"),
        (QUICK.replace("after =", "model ="), "training.marian: Marian's option 'model'"),
        (QUICK + "[decoding.marian]\nbeam-sise = 2", "decoding.marian: Marian failed"),
        (QUICK.replace(MARIAN, 'stream = true\nmarian.after = "3e"'), "marian.after: "),
        (QUICK + "[resources]\nexecutable = 'no-such-marian'", "resources.executable: "),
    ],
    ids=lambda value: "" if "\n" in value else value,
)
def test_an_error_names_the_key(tmp_path, text, named):
    with pytest.raises(UsageError, match=re.escape(named)):
        load_config(write_config(tmp_path, text))


def test_a_bad_config_exits_with_2_before_any_work(cli, tmp_path):
    config = write_config(tmp_path, QUICK + "[systems.mix]\ntypes = 'typos'")
    assert cli("experiment", config, "-o", tmp_path / "out", check=False).returncode == 2
    assert not (tmp_path / "out").exists()


def test_a_config_saved_on_windows_with_capital_codes_reads_the_same(tmp_path):
    config = write_config(tmp_path, QUICK.replace(MARIAN, ""))
    expected = load_config(config)
    config.write_text(config.read_text().replace('"lv"', '"LV"').replace('"en"', '"En"'))
    config.write_bytes(b"\xef\xbb\xbf" + config.read_bytes().replace(b"\n", b"\r\n").rstrip())
    assert load_config(config) == expected


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "trainings"),
    [
        ("paper/types", 11),
        ("paper/mix", 6),
        ("software/types", 11),
        ("software/mix", 2),
        ("software/vocabulary", 5),
        ("study/base", 1),
        ("study/latvian", 5),
        ("robust/from-nothing", 2),
    ],
)
def test_every_example_passes_a_dry_run(tmp_path, name, trainings):
    need_marian()
    loaded = load_config(copy_example(name, tmp_path))
    plan = "\n".join(describe(loaded, tmp_path / "out", Local(2)))
    assert plan.count(" train -c train.yml") == trainings
    assert plan.count("workspace: 9000") == (trainings if "paper" in name else 0)
    assert next(iter(systems_of(loaded, loaded.pairs[0]))) == "baseline"


def resources(tmp_path, text):
    return load_config(write_config(tmp_path, QUICK.replace(MARIAN, "") + f"[resources]\n{text}"))


def test_jobs_side_by_side_get_different_gpus(tmp_path):
    placement = place(
        resources(tmp_path, "gpus = 2\ndevices = [0, 1, 4, 5, 7]"), Local(8), tmp_path
    )
    assert placement.executor == Local(2)
    with placement.claim() as first:
        with placement.claim() as second:
            assert (first.gpus, second.gpus) == ((0, 1), (4, 5))
        with placement.claim() as third:
            assert third == second


def test_slurm_is_asked_for_the_config_s_resources(tmp_path):
    placement = place(resources(tmp_path, "gpus = 2\nthreads = 3"), Slurm("gpu"), tmp_path)
    assert placement.executor == Slurm("gpu", gpus=2, cpus=3)
    assert placement.slots[0].gpus == (0, 1)


@pytest.mark.parametrize(
    ("executor", "gpus", "threads"),
    [
        (Slurm(cpus=8), (), 8),
        (Slurm(options=(("cpus-per-task", "6"),)), (), 6),
        (Slurm(gpus=2), (0, 1), 1),
        (Slurm(options=(("gres", "gpu:1"),)), (0,), 1),
        (Slurm(options=(("gpus-per-node", "a100:4"),)), (0, 1, 2, 3), 1),
    ],
)
def test_what_slurm_reserves_is_used(tmp_path, executor, gpus, threads):
    (devices,) = place(resources(tmp_path, "threads = 1"), executor, tmp_path).slots
    assert (devices.gpus, devices.threads) == (gpus, threads)


@pytest.mark.slow
@pytest.mark.parametrize(("own", "delay"), [("", 0.5), ("marian = { optimizer-delay = 3 }", 3)])
def test_the_paper_preset_has_one_batch_size_on_any_number_of_gpus(cli, tmp_path, own, delay):
    need_marian()
    text = (TOY / "experiment.toml").read_text().replace('"toy"', f'"paper"\n{own}')
    options = ["--dry-run", "--executor=slurm", "--gpus=8", "-o", tmp_path / "out"]
    plan = cli("experiment", write_config(tmp_path, text), *options).stdout.decode()
    assert set(re.findall(r"optimizer-delay: (.*)", plan)) == {str(delay)}


def test_too_few_gpus_are_refused_before_any_work(tmp_path):
    with pytest.raises(UsageError, match=r"resources\.gpus: each job needs 64"):
        place(resources(tmp_path, "gpus = 64"), Local(1), tmp_path)
