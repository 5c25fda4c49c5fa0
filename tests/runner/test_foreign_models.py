"""Folders laid out as OPUS-MT, Firefox and Marian's examples have them, around the toy model."""

import shutil

import pytest

from marian_cases import CPU, DEV, TOY, as_opus_mt, lines, sentencepiece, stand_in, toy_training
from marian_runner import MarianError, MarianWarning, Model, SettingsChangedError

pytestmark = pytest.mark.slow
SOURCE = lines(TOY / "test.lv")[:20]
ECHO = "open('output.txt', 'wb').write(open('input.txt', 'rb').read())"


@pytest.fixture(scope="module")
def expected(trained):
    return Model.open(trained / "model.npz").translate(SOURCE, devices=CPU)


def write(root, files):
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(content, encoding="utf-8")


def test_an_opus_mt_folder_gets_its_two_subword_models(trained, tmp_path, expected):
    model = Model.open(as_opus_mt(trained, tmp_path / "opus"))
    assert model.translate([*SOURCE, ""], devices=CPU) == [*expected, ""]
    before = model.fingerprint
    with (tmp_path / "opus/source.spm").open("ab") as file:
        file.write(b"x")
    assert model.fingerprint != before


def test_a_model_of_several_target_languages_needs_its_tag(trained, tmp_path):
    echo = stand_in(tmp_path / "echo", ECHO)
    several = Model.open(as_opus_mt(trained, tmp_path / "two", [">>eng<<", ">>deu<<"]))
    with pytest.raises(MarianError, match="a tag such as >>eng<<"):
        several.translate(["pūce"], executable=echo)
    assert several.translate([">>deu<< pūce"], executable=echo) == [">>deu<< pūce"]
    one = Model.open(as_opus_mt(trained, tmp_path / "one", [">>eng<<"]))
    assert one.translate(["pūce"], executable=echo) == [">>eng<< pūce"]


def test_a_firefox_config_gives_the_translation_alone(trained, tmp_path, expected):
    for name in ("model.npz", "vocab.spm"):
        shutil.copy(trained / name, tmp_path)
    config = "models: [model.npz]\nvocabs: [vocab.spm, vocab.spm]\nbeam-size: 1\nalignment: soft\n"
    config += "word-scores: true\nssplit-mode: paragraph\nmax-length-break: 128\nquiet: true\n"
    write(tmp_path, {"config.bergamot.yml": config + "gemm-precision: float32\n"})
    assert Model.open(tmp_path).translate(SOURCE, devices=CPU) == expected

    write(tmp_path, {"config.8bit.yml": config + "gemm-precision: int8shiftAlphaAll\n"})
    with pytest.raises(MarianError, match="only in browsermt's fork"):
        Model.open(tmp_path / "config.8bit.yml").translate(SOURCE, devices=CPU)


def test_paths_start_where_the_training_was_started(trained, tmp_path, monkeypatch):
    config = "models: [model/model.npz]\nvocabs: [data/vocab.spm, data/vocab.spm]\nbeam-size: 1\n"
    config += "shortlist: [data/lex.s2t, 200, 200]\n"
    pieces = sentencepiece(trained / "vocab.spm")
    shortlist = "".join(
        f"{piece} {piece} 1\n" for piece in map(pieces.id_to_piece, range(len(pieces)))
    )
    write(tmp_path, {"model/model.npz.decoder.yml": config, "data/lex.s2t": shortlist})
    shutil.copy(trained / "model.npz", tmp_path / "model")
    shutil.copy(trained / "vocab.spm", tmp_path / "data")
    model = Model.open(tmp_path / "model")
    assert model.files[1:] == [tmp_path / "data/vocab.spm", tmp_path / "data/lex.s2t"]
    assert model.translate(SOURCE[:1], devices=CPU) == lines(TOY / "test.en")[:1]

    monkeypatch.chdir(tmp_path / "data")
    given = model.config(CPU, {"shortlist": ["lex.s2t", 50, 50]})["shortlist"]
    assert given == [str(tmp_path / "data/lex.s2t"), 50, 50]
    with pytest.raises(MarianError, match=r"'shortlist' names .*gone, which is not a file"):
        model.config(CPU, {"shortlist": ["gone"]})


def test_files_of_one_name_in_two_folders_stay_apart(tmp_path):
    names = ["a/model.npz", "b/model.npz", "lv/v.spm", "en/v.spm"]
    config = "models: [a/model.npz, b/model.npz]\nvocabs: [lv/v.spm, en/v.spm]"
    write(tmp_path, {**dict.fromkeys([*names, "a/v.spm"], ""), "a/decoder.yml": config})
    assert Model.open(tmp_path / "a").files == [tmp_path / name for name in names]


LISTED = {"decoder.yml": "models: [m.npz]\nvocabs: [v.yml, v.yml]", "m.npz": ""}


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"model.enlv.intgemm.alphas.bin": "", "vocab.enlv.spm": ""}, "quantised Firefox model"),
        ({"config.json": "{}", "source.spm": ""}, "for the transformers library"),
        ({**LISTED, "v.yml": "ko@@: 2\n", "source.bpe": ""}, "holds subwords"),
        ({**LISTED, "v.yml": "▁ko: 2\n"}, "holds subwords"),
        ({**LISTED, "v.yml": "▁ko: 2\n", "source.spm": ""}, "target.spm, which is missing"),
        ({"decoder.yml": "models: []\nvocabs: []"}, "lists models and vocabs"),
    ],
)
def test_a_folder_that_would_translate_wrongly_is_refused(tmp_path, files, message):
    write(tmp_path, files)
    with pytest.raises(MarianError, match=message):
        Model.open(tmp_path)


def test_a_vocabulary_of_words_gets_a_warning(tmp_path):
    write(tmp_path, {**LISTED, "v.yml": "koks: 2\n"})
    with pytest.warns(MarianWarning, match="unsegmented"):
        Model.open(tmp_path)


def test_training_goes_on_from_an_opus_mt_model_in_its_own_shape(trained, tmp_path, expected):
    start = Model.open(as_opus_mt(trained, tmp_path / "opus"))
    options = {"dim-emb": 8, "output-omit-bias": True, "learn-rate": 1e-6}
    toy_training(tmp_path / "m", start, options, valid=DEV).run()
    assert "▁" in (tmp_path / "m/valid.tsv").read_text(encoding="utf-8")
    assert (tmp_path / "m/model.npz").read_bytes() != start.checkpoints[0].read_bytes()

    start.checkpoints[0].write_bytes(b"another model")
    with pytest.raises(SettingsChangedError, match="first model"):
        toy_training(tmp_path / "m", start, options, valid=DEV).run()
    shutil.rmtree(tmp_path / "opus")
    assert Model.open(tmp_path / "m").translate(SOURCE, devices=CPU) == expected


def test_a_relative_pretrained_model_is_found_and_followed(trained, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(trained / "model.npz", "first.npz")
    training = toy_training(
        tmp_path / "m", trained / "vocab.spm", {"pretrained-model": "first.npz"}
    )
    training.run()
    assert f"model {tmp_path}/first.npz".encode() in (tmp_path / "m/train.log").read_bytes()
    shutil.copy(tmp_path / "m/model.npz", "first.npz")
    with pytest.raises(SettingsChangedError, match="pretrained-model"):
        training.run()
