import importlib.util
import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

from evaluate_cases import small_sets
from fastnoise import FastnoiseError, UsageError
from fastnoise.evaluate import Marian, evaluate
from fastnoise.evaluate.systems.opus_mt import normaliser
from marian_cases import as_opus_mt, stand_in
from marian_runner import PRESETS, Devices, Model, Training, learn_vocabulary
from support import EXAMPLES, require

pytestmark = pytest.mark.slow
CORPUS = [EXAMPLES / "corpus.lv", EXAMPLES / "corpus.en"]


def train(folder, updates, **more):
    toy = PRESETS["toy"]
    options = {**toy.training, "after": f"{updates}u", **more}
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

    assert " 0 from the cache" in run()
    worst = json.loads((tmp_path / "out" / "results.json").read_bytes())["examples"][0]
    lines = small_sets(types="latinize").inputs
    assert Model.open(folder).translate(lines)[lines.index(worst["source"])] == worst["translation"]
    assert "m: 0 lines translated" in run()
    train(folder, 90)
    assert " 0 from the cache" in run()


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


@pytest.mark.filterwarnings("ignore:.*pre-norm")
def test_a_pre_norm_model_is_refused_by_the_options_in_its_own_file(folder):
    other = folder.with_name("foreign")
    train(other, 2, **{"transformer-preprocess": "n", "transformer-postprocess": "da"})
    for name in ("model.json", "train.yml", "model.npz.yml"):
        (other / name).unlink(missing_ok=True)
    with pytest.raises(UsageError, match="pre-norm"):
        Marian(other)


SCRIPT = r"""#!/bin/bash
# s/a/b/g is only a comment
touch ran
sed -e 's/“/"/g' -e 's/。 */. /g' \
    -e "s/’/\'/g" -e 's/…/\.\.\./g' -e 's/？/\?/g' |
perl -C -pe 's/(?!\n)\p{C}/ /g;' |
perl -CIOE -pe 's/[\x{2060}\x{feff}]//g' |\
sed 's/  */ /g;s/^ *//g;s/ *$//g' |
${SPMENCODE} --model $2
"""


def test_opus_mt_s_normalisation_is_what_its_script_does(tmp_path):
    require(shutil.which("perl"), "needs perl")
    lines = ["  “Jūra’s”  a…\u200bb\tc ", "好。  好？", "a\u2060b \\1 & a"]
    (tmp_path / "preprocess.sh").write_text(SCRIPT, "utf-8")
    ours = list(map(normaliser(tmp_path / "preprocess.sh"), lines))
    assert not Path("ran").exists()
    (tmp_path / "spm").write_text("#!/bin/sh\ncat")
    (tmp_path / "spm").chmod(0o755)
    env = os.environ | {"SPMENCODE": "./spm", "LC_ALL": "C.UTF-8"}
    text = "".join(f"{line}\n" for line in lines).encode()
    theirs = subprocess.check_output(["bash", "preprocess.sh"], input=text, cwd=tmp_path, env=env)
    assert ours == theirs.decode().splitlines()


def test_an_opus_mt_folder_is_normalised_or_refused(folder, tmp_path):
    shutil.copy(folder.with_name("vocabulary.spm"), folder / "vocab.spm")
    opus = as_opus_mt(folder, tmp_path / "opus")
    expected = Marian(opus).translate(["Balta jūra."])
    before = Marian(opus).fingerprint(None)
    (opus / "preprocess.sh").write_text("sed 's/Zaļa zeme/Balta jūra/g' | spm_encode --model x")
    assert Marian(opus).translate(["Zaļa zeme."]) == expected
    assert Marian(opus).fingerprint(None) != before
    (opus / "preprocess.sh").write_text("$MOSES/tokenizer.perl -l lv")
    with pytest.raises(UsageError, match="never run"):
        Marian(opus)
