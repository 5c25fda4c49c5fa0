import json
import shutil

import pytest
import sacrebleu

from marian_cases import CPU, TOY, lines, stand_in
from marian_runner import Devices, MarianError, MarianWarning, Model

pytestmark = pytest.mark.slow
SOURCE, REFERENCE = lines(TOY / "test.lv"), lines(TOY / "test.en")
ECHO = "open('output.txt', 'wb').writelines(open('input.txt', 'rb').readlines()[{}])"


def test_a_model_in_a_path_with_spaces_translates_well(trained):
    seen = []
    output = Model.open(trained).translate(SOURCE, devices=CPU, progress=lambda *n: seen.append(n))
    assert sacrebleu.corpus_bleu(output, [REFERENCE]).score > 90
    assert seen[-1] == (100, 100)


def test_an_over_long_line_loses_no_other_line(trained):
    model = Model.open(trained)
    with pytest.warns(MarianWarning, match="first 40 subwords"):
        output = model.translate(
            [SOURCE[0], "pūce " * 3000, SOURCE[1]], devices=CPU, options={"max-length": 40}
        )
    assert output[1]
    assert output[::2] == model.translate(SOURCE[:2], devices=CPU)


def test_blank_and_repeated_lines_are_not_decoded_again(trained, tmp_path):
    echo = stand_in(tmp_path / "echo", ECHO.format(":"))
    seen = []
    output = Model.open(trained).translate(
        ["a", "", "b\nc\r", "a", " "], executable=echo, progress=lambda *n: seen.append(n)
    )
    assert output == ["a", "", "b c", "a", ""]
    assert seen[-1] == (2, 2)


def test_a_lost_line_is_an_error(trained, tmp_path):
    lossy = stand_in(tmp_path / "lossy", ECHO.format(":-1"))
    with pytest.raises(MarianError, match="returned 2 lines for 3"):
        Model.open(trained).translate(["a", "b", "c"], executable=lossy)


def test_a_missing_gpu_is_named(trained):
    with pytest.raises(MarianError, match="no usable GPU"):
        Model.open(trained).translate(SOURCE, devices=Devices(gpus=(63,)))


def test_the_best_checkpoint_is_the_default_and_another_can_be_named(trained):
    assert Model.open(trained).checkpoints == (trained / "model.npz.best-bleu.npz",)
    assert Model.open(trained / "model.npz").checkpoints == (trained / "model.npz",)


def test_the_fingerprint_follows_contents_and_not_the_place(trained, tmp_path):
    moved = shutil.copytree(trained, tmp_path / "moved")
    assert Model.open(moved).fingerprint == Model.open(trained).fingerprint
    with (moved / "vocab.spm").open("ab") as file:
        file.write(b"x")
    assert Model.open(moved).fingerprint != Model.open(trained).fingerprint


def test_a_folder_from_marian_alone_translates_after_a_move(trained, tmp_path):
    plain = shutil.copytree(trained, tmp_path / "plain")
    (plain / "model.json").unlink()
    config = plain / "model.npz.best-bleu.npz.decoder.yml"
    config.write_text(config.read_text().replace("- vocab.spm", "- /gone/vocab.spm"))
    output = Model.open(plain).translate(SOURCE, devices=CPU)
    assert sacrebleu.corpus_bleu(output, [REFERENCE]).score > 90


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({}, "must hold model.json or one"),
        ({"model.json": "{"}, "is damaged"),
        ({"model.json": json.dumps({"version": 2})}, "newer than this release"),
        ({"model.json": json.dumps({"version": 1, "settings": {}})}, "has not finished"),
        ({"decoder.yml": "beam-size: 1"}, "lists models and vocabs"),
        ({"decoder.yml": "models: [m.npz]\nvocabs: [v.spm]"}, "m.npz, which is missing"),
    ],
)
def test_a_folder_that_is_no_model_is_explained(tmp_path, files, message):
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    with pytest.raises(MarianError, match=message):
        Model.open(tmp_path)
