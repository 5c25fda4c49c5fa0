import gzip
import unicodedata
from collections import Counter

import pytest
import regex
from hypothesis import given, settings
from hypothesis import strategies as st

from fastnoise import DataError, Lexicon, Noiser
from fastnoise.corpus import Options, open_corpus
from fastnoise.noise import lexicon as lexicon_module
from fastnoise.noise.counting import WordCounter
from fastnoise.noise.languages import load_language
from noise_cases import one_edit_apart

pytestmark = pytest.mark.core


def expected_list(text, min_count):
    words = regex.findall(r"\p{L}[\p{L}\p{M}]*", unicodedata.normalize("NFC", text).lower())
    counts = [
        (-count, word.encode()) for word, count in Counter(words).items() if count >= min_count
    ]
    return b"".join(b"%s\t%d\n" % (word, -count) for count, word in sorted(counts))


@pytest.mark.slow
@pytest.mark.parametrize(("workers", "memory"), [(1, 1 << 30), (3, 1 << 30), (1, 1), (2, 200_000)])
def test_counts_equal_a_plain_count_whatever_the_memory(data, tmp_path, workers, memory):
    paths = [tmp_path / "news", tmp_path / "software"]
    for path, name in zip(paths, ["ud/text.lv", "lv-en-software/train.lv"], strict=True):
        unprotected = regex.sub(
            r"[^\p{L}\p{M}\n,]|(?<=\S),(?=\S)", " ", (data / name).read_text("utf-8")
        )
        path.write_text(unprotected, "utf-8")
    with WordCounter(load_language("lv"), workers, memory=memory) as counter:
        for path in paths:
            counter.add_corpus(open_corpus(path, Options(column=1)))
        found = b"".join(counter.ranked(2))
    expected = expected_list("".join(path.read_text("utf-8") for path in paths), 2)
    assert found.splitlines() == expected.splitlines()


def test_the_command_counts_one_column_and_its_list_gives_the_same_noise(cli, tmp_path):
    corpus, path = tmp_path / "corpus.tsv.gz", tmp_path / "words"
    corpus.write_bytes(
        gzip.compress("x\tZeme, zeme-ZEMI\r\ny\tzaļa zal\u0327a zemi zeme ko".encode())
    )
    cli("lexicon", corpus, "--lang", "lv", "--column", 2, "--min-count", 2, "-o", path)
    assert path.read_text("utf-8") == "zeme\t3\nzaļa\t2\nzemi\t2\n"
    assert Lexicon.count(corpus, "lv", min_count=2, column=2).digest == Lexicon.load(path).digest
    failed = cli("lexicon", corpus, "--lang", "lv", "-o", tmp_path / "none", check=False)
    assert (failed.returncode, b"--min-count" in failed.stderr) == (1, True)
    assert not (tmp_path / "none").exists()


@pytest.mark.parametrize(
    "text",
    [
        "zeme\nzaļa\n",
        "zeme 12\nzaļa\t3\n",
        "\ufeffZEME\r\n\r\n  Zal\u0327a  7 \r\nzeme",
        "zeme 5\nmp3 4\ne-pasts\nzaļa 1\n",
    ],
)
def test_word_lists_load_as_users_save_them(tmp_path, text):
    (tmp_path / "words").write_bytes(text.encode())
    lexicon = Lexicon.load(tmp_path / "words")
    assert lexicon.digest == Lexicon(["zeme", "zaļa"]).digest
    lexicon.save(tmp_path / "saved.zst")
    assert Lexicon.load(tmp_path / "saved.zst").digest == lexicon.digest


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"zeme\nBalta jura, zala zeme.\n", 'words, line 2: .*"word count"'),
        (b"12 zeme\n", 'words, line 1: .*"word count"'),
        ("zeme\nzaļa\n".encode("cp1257"), "words, line 2: .*UTF-8"),
        (b"\n\n", "words: .*no words"),
    ],
)
def test_what_is_no_word_list_is_refused(tmp_path, content, message):
    (tmp_path / "words").write_bytes(content)
    with pytest.raises(DataError, match=message):
        Lexicon.load(tmp_path / "words")


def test_a_lexicon_has_a_limit(monkeypatch):
    monkeypatch.setattr(lexicon_module, "WORD_LIMIT", 2)
    with pytest.raises(DataError, match="limit of 2 words"):
        Lexicon(["aa", "bb", "cc"])


def test_a_bad_line_of_a_corpus_is_named_or_skipped(tmp_path):
    (tmp_path / "corpus").write_bytes(b"zeme\nza\xefa\nzemi\n")
    with pytest.raises(DataError, match=r"corpus, line 2: .*UTF-8"):
        Lexicon.count(tmp_path / "corpus", "lv")
    assert len(Lexicon.count(tmp_path / "corpus", "lv", min_count=1, skip_bad=True)) == 2


@pytest.mark.slow
@settings(max_examples=300)
@given(
    st.lists(st.text("abā", min_size=1, max_size=5), min_size=1, max_size=30),
    st.text("abā", min_size=3, max_size=5),
)
def test_the_index_finds_just_the_words_one_edit_away(words, word):
    near = {other for other in words if one_edit_apart(word, other)}
    noiser = Noiser("lv", "sample-substitute", lexicon=Lexicon(words))
    assert set(noiser.batch([word] * 600)) == (near or {word})


@pytest.mark.slow
@given(st.binary(max_size=300) | st.text(max_size=300).map(str.encode))
def test_any_bytes_are_counted_into_a_list_that_loads(tmp_path, content):
    (tmp_path / "corpus").write_bytes(b"zeme\n" * 60 + content)
    counted = Lexicon.count(tmp_path / "corpus", "lv", min_count=1, column=0, skip_bad=True)
    counted.save(tmp_path / "words")
    assert Lexicon.load(tmp_path / "words").digest == counted.digest
