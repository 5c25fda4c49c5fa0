import importlib.util
import json
import shutil

import pytest

from evaluate_cases import small_sets
from fastnoise import FastnoiseError
from fastnoise.evaluate import Marian, evaluate
from marian_cases import stand_in
from marian_runner import PRESETS, Devices, Model, Training, learn_vocabulary
from support import EXAMPLES, require

pytestmark = pytest.mark.slow
CORPUS = [EXAMPLES / "corpus.lv", EXAMPLES / "corpus.en"]


def train(folder, updates):
    toy = PRESETS["toy"]
    options = {**toy.training, "after": f"{updates}u"}
    vocabulary = folder.parent / "vocabulary.spm"
    Training(folder, CORPUS, vocabulary, options, (), Devices(threads=1), toy.decoding).run()


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    require(importlib.util.find_spec("pymarian") or shutil.which("marian"), "needs Marian")
    root = tmp_path_factory.mktemp("marian")
    for path in CORPUS:
        (root / path.name).write_bytes(path.read_bytes() * 2)  # SentencePiece wants over 100 lines
    learn_vocabulary([root / path.name for path in CORPUS], root / "vocabulary.spm", 150)
    train(root / "my model", 80)
    return root


@pytest.fixture
def folder(trained, tmp_path):
    return shutil.copytree(trained, tmp_path / "copy") / "my model"


def test_one_option_evaluates_a_model_until_it_is_trained_further(cli, folder, tmp_path):
    def run():
        arguments = ("--types", "latinize", "--marian", f"m={folder}", "-o", tmp_path / "out")
        return cli("evaluate", CORPUS[0], "--lang", "lv", *arguments).stderr.decode()

    assert " 0 kept" in run()
    worst = json.loads((tmp_path / "out" / "results.json").read_bytes())["examples"][0]
    lines = small_sets(types="latinize").inputs
    assert Model.open(folder).translate(lines)[lines.index(worst["source"])] == worst["translation"]
    assert "m: 0 lines translated" in run()
    train(folder, 90)
    assert " 0 kept" in run()


def test_the_cpu_can_be_chosen_beside_a_gpu_that_does_not_work(folder, tmp_path, monkeypatch):
    stand_in(tmp_path / "nvidia-smi", "[print(f'GPU {n}: A100') for n in range(64)]")
    monkeypatch.setenv("PATH", str(tmp_path), prepend=":")
    with pytest.raises(FastnoiseError, match="no usable GPU"):
        Marian(folder).translate(["jūra"], lambda _: None)
    assert len(Marian(folder, cpu=True).translate(["jūra"], lambda _: None)) == 1


def test_options_that_add_to_the_translation_are_refused(folder):
    with pytest.raises(FastnoiseError, match="'alignment'"):
        Marian(folder, options={"alignment": "soft"})


def test_a_failing_decoder_is_named(folder):
    with pytest.raises(FastnoiseError, match=r"system 'm' failed: .*no-such-option"):
        evaluate(small_sets(), {"m": Marian(folder, options={"no-such-option": 1})})
