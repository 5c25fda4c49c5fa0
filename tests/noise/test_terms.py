"""A glossary's terms stay whole."""

import gzip
import json
import pickle
import unicodedata

import pytest
import regex
from hypothesis import given, settings
from hypothesis import strategies as st

from fastnoise import ByLanguage, DataError, Noiser, UsageError, fit
from fastnoise.noise import terms as module
from noise_cases import on_lesser_paths, run_blocks

pytestmark = pytest.mark.core
TERMS = ["Acme Pro", "Big Co, Inc.", "Rīgas satiksme", '5" disk']


def hidden(terms, text):
    noiser = Noiser("lv", "lowercase", terms=terms, protection=False)
    return "#".join(noiser._split_protected(text)[::2])


@pytest.mark.parametrize(
    ("term", "text", "expected"),
    [
        (
            "Acme",
            "Acme, ACME's acme Acmes preAcme Acme2 «Acme»",
            "#, #'s # Acmes preAcme Acme2 «#»",
        ),
        (
            "Acme Pro",
            "Acme  Pro, Acme\u00a0Pro, Acme Prop, Acme\tPro",
            "#, #, Acme Prop, Acme\tPro",
        ),
        ("C++", "C++, C+ and ABC++", "#, C+ and ABC++"),
        ("AT&T", "AT&T AT &amp; T", "# #"),
        ("L'Oréal", unicodedata.normalize("NFD", "L’ORÉAL l'oréal Loréal"), "# # Lore\u0301al"),
        ("Яндекс", "ЯНДЕКС яндекс Яндекса", "# # Яндекса"),
        ("Straße", "STRASSE Straße STRAẞE", "# # #"),
        ("İzmir", "İzmir izmir", "# #"),
        ("οδός", "ΟΔΌΣ οδός", "# #"),
        ("微信", "我用微信支付", "我用#支付"),
        ("Acme", "用Acme付 Acme는", "用#付 #는"),
        ("กา", "การ ก่า", "#ร ก่า"),
        ("पान", "पान पानी", "# पानी"),
    ],
)
def test_a_term_matches_whole_words_where_the_script_has_spaces(term, text, expected):
    assert hidden([term], text) == expected


_word = st.sampled_from(
    ["a", "ab", "Ab", "ā", "Āb", "ЖУК", "жук", "b2", "ế", "Ế", "a" * 17, "āb" * 40]
)
_unit = _word | st.sampled_from([*".-«—漢字😀"])
_phrase = st.lists(_unit, min_size=1, max_size=3).map(" ".join)
_text = st.lists(_unit | st.sampled_from(" " * 9 + "\u00a0\u2009\t"), max_size=60).map("".join)


def slowly_hidden(terms, text):
    def units(string):
        return list(regex.finditer(r"(?:(?!\p{Han})\w)+|\t|\S", string.lower()))

    found, covered = units(text), set()
    for term in ([unit[0] for unit in units(each)] for each in terms):
        for at in range(len(found)):
            if [unit[0] for unit in found[at : at + len(term)]] == term:
                covered.update(range(found[at].start(), found[at + len(term) - 1].end()))
    return regex.sub("#+", "#", "".join("#" if at in covered else it for at, it in enumerate(text)))


@settings(max_examples=500)
@given(st.lists(_phrase, min_size=1, max_size=6), _text)
def test_the_core_finds_what_a_slow_search_finds(terms, text):
    expected = slowly_hidden(terms, text)
    assert [hidden(terms, text), *on_lesser_paths(lambda: hidden(terms, text))] == [expected] * 3


def test_a_corpus_gets_what_strings_get():
    noiser = Noiser("lv", "uppercase,delete-letters", terms=TERMS)
    lines = [f"{'ā' * size} Rīgas satiksme un Acme Pro" for size in range(200)]
    output, *_ = run_blocks(noiser, "".join(f"{line}\tAcme\n" for line in lines).encode())
    assert output.decode().splitlines() == [f"{line}\tAcme" for line in noiser.batch(lines)]
    assert output.decode().count("Rīgas satiksme") == output.count(b"Acme Pro") == 200


PLAIN = "\n".join(TERMS)
QUOTED = 'Acme Pro{0}\n"Big Co, Inc."{0}\nRīgas satiksme{0}\n"5"" disk"{0}\n'


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.txt", PLAIN),
        ("a.txt", "\ufeff" + PLAIN.replace("\n", " \r\n\r\n")),
        ("a.txt", PLAIN.replace("\n", "\r")),
        ("a.txt", "\n".join([*TERMS[::-1], *TERMS]).upper()),
        ("a.txt", unicodedata.normalize("NFD", PLAIN)),
        ("a.txt.gz", QUOTED.format("")),
        ("a.tsv", "Term\tFrench\n" + QUOTED.format('\t"two\nlines"')),
        ("a.tsv", "Id\tSource\n" + "".join(f"1\t{term}\n" for term in TERMS) + "2\n"),
        ("a.csv", PLAIN),
        ("a.csv", QUOTED.format("")),
        ("A.CSV", "term,note\n" + QUOTED.format(",") + ",\n"),
        ("a.csv", QUOTED.format(";x, y")),
        ("a.csv", QUOTED.format("").replace("Pro", "Pro,Acmé")),
    ],
)
def test_a_file_as_spreadsheets_save_it_gives_the_same_signature(tmp_path, name, text):
    (tmp_path / name).write_bytes(gzip.compress(text.encode()) if "gz" in name else text.encode())
    expected = Noiser("lv", "latinize", terms=TERMS).signature
    assert Noiser("lv", "latinize", terms=tmp_path / name).signature == expected
    assert Noiser("lv", "latinize", terms=TERMS[1:]).signature != expected


@pytest.mark.parametrize(
    ("content", "problem"),
    [
        (b"\n \n", "no terms"),
        (PLAIN.encode("cp1257"), "line 3.*UTF-8"),
        (PLAIN.encode("utf-16"), "UTF-"),
        (b'Acme\n"Big Co\nOther\n', "line 2.*quote"),
        (b"a" * 301, "300 characters"),
        (b"a\nb\nc\nd\ne\nf\n", "5 terms at most"),
    ],
)
def test_a_bad_file_is_explained(tmp_path, monkeypatch, content, problem):
    monkeypatch.setattr(module, "MOST_TERMS", 5)
    (tmp_path / "a.txt").write_bytes(content)
    with pytest.raises(DataError, match=problem):
        Noiser("lv", "latinize", terms=tmp_path / "a.txt")


def test_a_term_in_place_of_a_file_is_explained():
    with pytest.raises(UsageError, match="takes a file"):
        Noiser("lv", "latinize", terms="Acme")


def test_a_copy_needs_no_file(tmp_path):
    (path := tmp_path / "a.txt").write_text(PLAIN, "utf-8")
    alone, mixed = Noiser("lv", "latinize", terms=path), ByLanguage(types="latinize", terms=path)
    path.unlink()
    alone, mixed = (pickle.loads(pickle.dumps(it.replace(seed=2))) for it in (alone, mixed))
    assert (
        alone("Rīgas satiksme Rīgā")
        == mixed("Rīgas satiksme Rīgā", lang="lv")
        == "Rīgas satiksme Riga"
    )


def test_fit_learns_nothing_from_a_term(tmp_path):
    noisy = [f"{word} the Zorp Maks is gud" for word in ("so", "and", "yes", "now", "oh")] * 10
    clean = [line.replace("Maks", "Max").replace("gud", "good") for line in noisy]
    with pytest.warns(UserWarning, match="small"):
        fit(noisy, clean, lang="en", terms=["zorp max"]).rules.save(tmp_path / "a.toml")
    text = (tmp_path / "a.toml").read_text("utf-8").lower()
    assert "gud" in text
    assert "maks" not in text


@pytest.mark.slow
def test_the_commands_take_a_glossary_and_never_write_over_it(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "terms.txt").write_text(PLAIN, "utf-8")
    (tmp_path / "other.txt").write_text("Acme")
    (tmp_path / "a.lv").write_text("Rīgas satiksme brauc\n" * 20, "utf-8")
    given = ("a.lv", "--lang=lv", "--terms=terms.txt")
    assert cli("lexicon", *given, "-o-").stdout == b"brauc\t20\n"
    cli("lexicon", *given, "-ocounts", "--shards=2")
    assert cli("merge", "counts", "-o-").stdout == b"brauc\t20\n"
    cli("augment", *given, "-oshards", "--shards=2", "--jobs=2", "--types=robust", "--stats=s.json")
    assert cli("merge", "shards", "-o-").stdout.decode().count("Rīgas satiksme") == 40
    assert "|terms:" in json.loads((tmp_path / "s.json").read_text())["signature"]
    for command, folder, *more in (("lexicon", "counts"), ("augment", "shards", "--types=robust")):
        other = (*given[:2], "--terms=other.txt", *more, "-o", folder, "--shards=2")
        assert b"other settings" in cli(command, *other, check=False).stderr
    for command in ("noise", "augment", "lexicon"):
        assert cli(command, *given, "-oterms.txt", check=False).returncode == 2
    assert (tmp_path / "terms.txt").read_text("utf-8") == PLAIN
