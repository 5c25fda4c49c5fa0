"""The example as it stands, with real Marian: locally, under Slurm, from a stream, with Moses."""

import json
from importlib.util import find_spec

import pytest

from experiment_cases import assert_mix_is_robust, scores, write_config
from fastnoise.evaluate import Marian
from marian_cases import TOY, lines, need_marian
from marian_runner import MarianError, Model
from slurm_cluster import slurm  # noqa: F401
from support import require

pytestmark = pytest.mark.slow
EXAMPLE = TOY / "experiment.toml"


@pytest.fixture(scope="module")
def local(cli, tmp_path_factory):
    need_marian()
    output = tmp_path_factory.mktemp("toy") / "my results"
    cli("experiment", EXAMPLE, "-o", output)
    return output


def test_the_augmented_system_is_better_on_latinized_input(local):
    assert_mix_is_robust(local)
    assert "Learning curves" in (local / "report.html").read_text(encoding="utf-8")


def test_the_mix_trains_on_each_pair_and_a_noisy_copy(local):
    source, target = (lines(local / f"lv-en/systems/mix/train.{side}") for side in ("src", "tgt"))
    assert source[::2] == lines(TOY / "train.lv") != source[1::2]
    assert target[::2] == target[1::2] == lines(TOY / "train.en")


def test_slurm_gives_the_results_of_a_local_run(cli, slurm, local, tmp_path):  # noqa: F811
    cli("experiment", EXAMPLE, "-o", tmp_path, "--executor", "slurm", "--partition", "main")
    assert (tmp_path / "results.csv").read_bytes() == (local / "results.csv").read_bytes()
    assert len(list((tmp_path / "jobs").rglob("*.out"))) == 4


def test_training_from_a_stream_writes_no_doubled_corpus(cli, tmp_path):
    text = EXAMPLE.read_text().replace("[training]", "[training]\nstream = true")
    cli("experiment", write_config(tmp_path / "a b", text), "-o", tmp_path / "c d")
    assert_mix_is_robust(tmp_path / "c d")
    assert not list((tmp_path / "c d").glob("lv-en/systems/*/train.src"))


def test_the_moses_pipeline_is_undone_before_bleu_and_travels_with_the_model(cli, tmp_path):
    require(find_spec("sacremoses"), "needs the moses extra")
    text = EXAMPLE.read_text() + '\n[preparation]\npipeline = "moses"\n'
    output = tmp_path / "out"
    cli("experiment", write_config(tmp_path, text), "-o", output)
    assert lines(output / "lv-en/data/train.tgt")[0] == "the grey squirrel sees the green snake ."
    assert_mix_is_robust(output)

    model = (output / "lv-en/systems/mix/model").rename(tmp_path / "moved")
    assert json.loads((model / "model.json").read_bytes())["moses"] == ["lv", "en"]
    options = ["--lang=lv", "--types=latinize", "--reference", TOY / "test.en"]
    cli("evaluate", TOY / "test.lv", *options, f"--marian=m={model}", "-o", tmp_path / "again")
    assert scores(tmp_path / "again")["m", "clean", "chrf"] > 90
    with pytest.raises(MarianError, match=r"fastnoise\.evaluate\.Marian"):
        Model.open(model).translate(["Mazā pūce redz lielo lapsu."])
    assert Marian(model).translate(lines(TOY / "test.lv")[:1]) == lines(TOY / "test.en")[:1]
