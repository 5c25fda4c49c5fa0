import string

import pytest

from marian_cases import TRAIN, lines, marian_wrapper, need_marian, sentencepiece, toy_training
from marian_runner import PRESETS, MarianError, checkpoints, learn_vocabulary
from marian_runner.vocabulary import unspelt


@pytest.fixture(autouse=True)
def _marian():
    need_marian()


def test_the_rarest_characters_and_further_letters_get_pieces(tmp_path):
    files = [tmp_path / "source", TRAIN[1]]
    files[0].write_text("\n".join(["ĀĒĢ QX 5% € … ﬁ", *lines(TRAIN[0])[1:], ""]), encoding="utf-8")
    # As in a large corpus, SentencePiece sees only a sample.
    options = {**PRESETS["paper"].training, "sentencepiece-max-lines": 200}
    learn_vocabulary(files, tmp_path / "v.spm", 200, options=options, letters="ŽЖ=")
    model = sentencepiece(tmp_path / "v.spm")
    probe = "ĀĒĢQX5%€…ﬁŽЖ=" + string.ascii_letters + "ßя½"
    lacking = "".join(sorted(c for c in probe if model.unk_id() in model.encode(c)))
    assert not set(lacking) & set("ĀĒĢQX5%€…ﬁŽЖ=")
    assert unspelt(tmp_path / "v.spm", probe) == lacking != ""


def test_a_size_below_the_alphabet_s_is_explained(tmp_path):
    with pytest.raises(MarianError, match=r"20 pieces cannot cover \d+ different"):
        learn_vocabulary(TRAIN, tmp_path / "v.spm", 20)


def test_a_marian_that_cannot_compute_on_a_cpu_still_learns_one(tmp_path):
    body = "marian(); print('Error: You need to compile with MKL', flush=True); sys.exit(134)"
    learn_vocabulary(TRAIN, tmp_path / "v.spm", 99, executable=marian_wrapper(tmp_path / "m", body))
    assert len(sentencepiece(tmp_path / "v.spm")) == 99


@pytest.mark.slow
def test_a_marian_without_data_threads_trains_the_presets(tmp_path, vocabulary):
    # Today's Marian words its refusal of an unknown option as 1.10 does.
    body = "open(sys.argv[3], 'w').write(config.replace('data-threads', 'data-threads-x'))\n"
    old = marian_wrapper(tmp_path / "marian", body + "sys.exit(marian())")
    toy_training(tmp_path / "m", vocabulary, executable=old).run()
    assert checkpoints.updates(tmp_path / "m") == 10


def linked(folder, split):
    """The toy corpus with a link from each side's first unit, and one from its last."""
    pairs = list(zip(*map(lines, TRAIN), strict=True))[:100]
    links = [f"0-0 {len(split(s)) - 1}-{len(split(t)) - 1}" for s, t in pairs]
    rows = (f"{s}\t{t}\t{each}\n" for (s, t), each in zip(pairs, links, strict=True))
    (folder / "train.tsv").write_text("".join(rows), encoding="utf-8")
    (folder / "links").write_text("\n".join(links) + "\n")
    return [folder / "train.tsv"]


def test_links_between_words_are_refused_and_those_between_subwords_train(tmp_path, vocabulary):
    words = linked(tmp_path, str.split)
    for data, links in ((words, 2), (TRAIN, str(tmp_path / "links"))):
        with pytest.raises(MarianError, match="between words"):
            toy_training(tmp_path / "m", vocabulary, {"guided-alignment": links}, data=data).run()
    pieces = linked(tmp_path, sentencepiece(vocabulary).encode)
    toy_training(tmp_path / "m", vocabulary, {"guided-alignment": 2}, data=pieces).run()
    assert checkpoints.updates(tmp_path / "m") == 10
