"""What noise leaves whole in the text that people really write."""

import json
import warnings
from pathlib import Path

import pytest
import regex
from hypothesis import given, settings
from hypothesis import strategies as st

from fastnoise import Lexicon, Noiser
from fastnoise._core.noise import TYPES
from fastnoise.corpus.io.lines import read_lines
from fastnoise.noise.languages import load_language
from noise_cases import EVERY_TYPE, noiser, outcomes
from support import need

pytestmark = pytest.mark.core
RP, FINAL = "remove-punctuation", "remove-final-punctuation"

# Model-written.
SPANS = r""":D :) :)) :-) ;) ;-D :( :'( :P :p ;d :DDD =) =D (: :/ :* :3 :O :-[ xD XDD -_- -.-
^_^ ^.^
o_O o.O (^o^) >.< *-* ;_; T_T >:( #paliecmājās #a_b ss.lv t.co x.com DELFI.LV config.yaml a.txt
main.c docs/a.md manā_mapē.tar.gz .bashrc /etc/fstab ./run ~/notes C:\Users\jūra --force --dry-run
--level=high -rf \n \" \textbf{x} eng_Latn lv_LV file_name MAX_SIZE <|im_start|> [MASK]
[/INST] -LRB-
:smile: :+1: `zeme,jūra` ｟ph_1：name｠ -$40 £5-£10 $.50 -.5""".split()  # noqa: SIM905
SPANS += ["__start__ los pasteles, señor __end__"]
SPANS += ["__source__ zaļa zeme __target__ green land __done__", "`cd zeme, jūra`"]


@pytest.mark.parametrize("name", TYPES)
def test_a_span_survives_every_type_wherever_it_stands(name):
    for span in SPANS:
        for text in (span, f"Šī {span}, zeme", f"zeme {span} .", f"{'zeme ' * 12}ā {span} jā!"):
            assert all(span in noisy for noisy in outcomes(name, text, 30)), text


def test_each_listed_ending_is_found_and_nothing_beside_it():
    source = (Path(__file__).parents[2] / "src/scan/endings.h").read_text("utf-8")
    lists = dict(regex.findall(r"(\w+)\[\] =([^;]*);", source))
    del lists["HIDDEN_FILES"]
    endings = set(regex.findall(r"\b[a-z]+\b", " ".join(lists.values())))
    shout = Noiser("en", types="uppercase")
    for ending in endings:
        assert shout(f"see ab.{ending} now") == f"SEE ab.{ending} NOW"
        assert shout(f"see ab.{ending}q now") == f"SEE AB.{ending.upper()}Q NOW"


@pytest.mark.parametrize(
    ("lang", "name", "text", "expected"),
    [
        ("lv", RP, "Garšīgi, paldies :D", "Garšīgi paldies :D"),
        ("lv", RP, "Paldies:) Šodien!;) Rīgu.:))", "Paldies:) Šodien ;) Rīgu :))"),
        ("ca", RP, "El col·legi és nou.", "El col·legi és nou"),
        ("ca", "titlecase", "el col·legi és nou i més gran que l’altre", None),
        ("fi", RP, "EU:n maa- ja metsätalous: hyvä.", "EU:n maa- ja metsätalous hyvä"),
        ("sv", RP, "S:t Erik, TV:n", "S:t Erik TV:n"),
        ("de", RP, "Ein- und Ausgang - da.", "Ein- und Ausgang da"),
        ("en", RP, "The dogs' food, 'for dogs' only.", "The dogs' food for dogs only"),
        ("it", RP, "Un po’ di più.", "Un po’ di più"),
        ("he", RP, 'צה"ל, כן.', 'צה"ל כן'),
        ("en", RP, "The balance is -$40, sadly.", "The balance is -$40 sadly"),
        ("en", RP, "It is -US$5, sadly.", "It is -US$5 sadly"),
        ("en", RP, "Tickets cost £5-£10, I think.", "Tickets cost £5-£10 I think"),
        ("lv", "latinize", "Šodien līst #paliecmājās", "Sodien list #paliecmājās"),
        ("lv", RP, "Pārdod ss.lv, lēti.", "Pārdod ss.lv lēti"),
        ("lv", RP, "Atver config.yaml, lūdzu.", "Atver config.yaml lūdzu"),
        ("lv", RP, "Lieto opciju --force, ja vajag.", "Lieto opciju --force ja vajag"),
        ("en", "uppercase", r"first\nsecond", r"FIRST\nSECOND"),
        ("en", "uppercase", "see [the guide](docs/a.md)", "SEE [THE GUIDE](docs/a.md)"),
        ("en", RP, "See [the guide.](docs/a b), now.", "See [the guide](docs/a b) now"),
        ("en", "uppercase", "run `make test` now", "RUN `make test` NOW"),
        ("el", "uppercase", "Καλημέρα, τι κάνεις;", "ΚΑΛΗΜΕΡΑ, ΤΙ ΚΑΝΕΙΣ;"),
        ("el", "uppercase", "τσα\u0301ι ή καφέ", "ΤΣΑΪ Ή ΚΑΦΕ"),
        ("de", "titlecase", "die Ver\xadsi\xadche\xadrung", "Die Ver\xadsi\xadche\xadrung"),
        ("nl", "titlecase", "ijs uit IJmuiden", "IJs Uit IJmuiden"),
        ("ga", "uppercase", "i nGaeilge na hÉireann", None),
        ("he", FINAL, "תודה רבה!\u200f", "תודה רבה\u200f"),
        ("he", RP, "תודה,\u200fרבה", "תודה \u200fרבה"),
        ("zh", RP, "你好，迈克·彭斯，5，6。", "你好迈克·彭斯5 6"),
        ("zh", RP, "请访问example.com，谢谢。", "请访问example.com 谢谢"),
    ],
)
def test_the_text_comes_out_as_a_reader_expects(lang, name, text, expected):
    expected = (
        expected
        or {
            "ca": "El Col·legi És Nou I Més Gran Que L’altre",
            "ga": "I nGAEILGE NA hÉIREANN",
        }[lang]
    )
    assert Noiser(lang, name)(text, 0) == expected


@pytest.mark.parametrize(
    "text",
    [
        "Note:Do it (now), then rest.It ends",
        "t.sk. u.c. m.in. z.B. e.g. z o.o. (a): b, (x) and said:(so) - yes -a well-known one",
        "Sa_glabāt, _Atvērt. It`s not ``this'' but ``that'', see [1] (below); and/or so",
    ],
)
def test_ordinary_text_is_no_protected_span(text):
    assert noiser("uppercase")(text) == text.upper()


@settings(max_examples=300)
@given(st.sampled_from([*SPANS, "a-b", "«-v»", "a: b", "x) ;", "āx:D"]), st.integers(0, 70))
def test_the_place_in_a_block_does_not_decide_what_is_a_span(span, padding):
    each = noiser(RP, always="uppercase")
    assert each.batch(["a" * padding, f"ā, {span}"])[1] == each(f"ā, {span}", 1)


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        (RP, "yes|F0 ,|F0 please|F1 .|F0", "yes|F0 please|F1"),
        (RP, "&quot;|a|b Mr.|a|b a,b|c ...|a|b", "Mr|a|b ab|c"),
        (RP, ".|F0", ".|F0"),
        (FINAL, "yes|F0 ,|F0 please|F1 .|F0", "yes|F0 ,|F0 please|F1"),
        ("uppercase", "yes|noun please|verb", "YES|noun PLEASE|verb"),
        (RP, "Send it to ｟ph_1：name｠ , please .", "Send it to ｟ph_1：name｠ please"),
    ],
)
def test_factors_and_placeholders_in_tokenised_text(name, text, expected):
    assert Noiser("en", name, tokenized=True)(text, 0) == expected


@pytest.mark.parametrize("name", TYPES)
def test_every_token_keeps_its_factors(name):
    for noisy in outcomes(name, "Balta|adj|ā jūra|noun|ā ,|mark|ā zeme|noun|ā", tokenized=True):
        assert regex.fullmatch(r"( [^ |]+\|(adj|noun|mark)\|ā){3,4}", f" {noisy}"), noisy


@pytest.mark.parametrize("name", [*TYPES[:6], "split-words", "repeat-letters"])
def test_a_soft_hyphen_ends_no_word(name):
    broken = outcomes(name, "ze\xadme")
    assert {noisy.replace("\xad", "") for noisy in broken} == outcomes(name, "zeme")


def test_a_rate_counts_a_word_with_soft_hyphens_once():
    edits = noiser("repeat-letters", rate=0.5).edits("bal\xadtā jū\xadra " * 50, 0)
    assert len(edits) == 50


@pytest.mark.parametrize(
    ("lang", "text", "comma"), [("ar", "ذهبت إلى السوق", "،"), ("zh", "会议将于上海举行", "，")]
)
def test_each_language_has_its_own_comma(lang, text, comma):
    for noisy in Noiser(lang, "add-comma").batch([text] * 20):
        assert noisy.replace(comma, "", 1) == text != noisy


def test_in_a_script_without_spaces_a_number_shields_only_itself():
    text = "会议将于2025年在上海举行。"
    found = set(Noiser("zh", "permute-letters").batch([text] * 200))
    assert len(found) == 5
    assert all(
        noisy != text and "2025" in noisy and sorted(noisy) == sorted(text) for noisy in found
    )


def test_a_rate_counts_chinese_characters_and_says_so(cli, data, tmp_path):
    source = data / "ntrex/ntrex.zh"
    options = ["--types", "delete-letters", "--rate", 0.1, "--stats", tmp_path / "s.json"]
    done = cli("noise", source, "--lang", "zh", *options)
    before, after = (
        len(regex.findall(r"\p{Han}", text.decode())) for text in (source.read_bytes(), done.stdout)
    )
    assert 1 - after / before == pytest.approx(0.1, abs=0.005)
    assert b"characters edited" in done.stderr
    assert json.loads((tmp_path / "s.json").read_text())["doses"]["rate"]["unit"] == "characters"


def test_hungarian_has_its_y():
    found = Noiser("hu", "introduce-extra-letters").batch(["mmm"] * 5000)
    assert any("y" in noisy for noisy in found)


def test_wordfreq_keeps_the_sharp_s():
    need("wordfreq")
    words = set(Lexicon.load("wordfreq", "de"))
    assert {"groß", "straße", "weiß", "außerdem", "muss", "wasser", "dass"} <= words
    assert {"gross", "strasse", "muß", "waßer"}.isdisjoint(words)


TWEET_SPANS = regex.compile(
    r"""https?://\S*[\w/] | (?<![\w.])@\w+ | \#\w+ | \b[a-z\d]+\.(?:lv|com)\b
    | (?<!https?|\d|&\w+)[:;]-?(?:\)+|(?:\(+|[Dd]+|[Pp]+|O|\*+|/|@)(?![\w/"@]))
    | (?<!\S)(?:=\)|\(:|:'\(|-_-|-\.-|\^_\^|[xX]D+|\(\^o\^\))(?!\w)""",
    regex.VERBOSE,
)


@pytest.mark.slow
@pytest.mark.parametrize("name", TYPES)
def test_no_seed_damages_an_emoticon_a_hashtag_a_link_or_a_name_in_real_tweets(data, name):
    tweets = [t for t in read_lines(data / "real-noise/tweets.lv") if TWEET_SPANS.search(t)]
    spans = [TWEET_SPANS.findall(tweet) for tweet in tweets]
    assert sum(map(len, spans)) > 1000
    lexicon = Lexicon.count(data / "real-noise/tweets.lv", "lv", min_count=1)
    for seed in range(100):
        noisy = Noiser(EVERY_TYPE, name, seed, lexicon=lexicon).batch(tweets)
        for line, own in zip(noisy, spans, strict=True):
            assert all(line.count(span) >= own.count(span) for span in own), (own, line)


# The marks that these languages' files keep, as a reader of each would describe them.
SPELLING = {
    "de": r"\w-[ ,]| -\w|\w['’]",
    "et": r"\w-[ ,]| -\w|\w['’]",
    "fi": r"\w-[ ,]| -\w|[\w)]:\w",
    "hu": r"\w-[ ,]| -\w",
    "el": r"\w['’]|ό,τι",
    "en": r"s['’]",
    "fr": r"\w['’]",
    "zh": r"\w[·•]\w",
}


def shielded(lang, lines):
    """Yield the text around each word or mark that the types which edit all they can leave."""
    for name in [RP, *["uppercase"] * load_language(lang).cased]:
        bare, usual = Noiser(lang, name, protection=False), Noiser(lang, name)
        for line in lines:
            edits = usual.edits(line, 0)
            edited = {at for e in edits for at in range(e.offset, e.offset + len(e.before))}
            for edit in bare.edits(line, 0):
                start, stop = edit.offset, edit.offset + len(edit.before)
                if any(not line[at].isspace() for at in set(range(start, stop)) - edited):
                    yield line[max(0, start - 15) : stop + 15]


@pytest.mark.slow
def test_protection_does_not_spread_in_clean_news(data):
    for file in (data / "ntrex").glob("ntrex.*"):
        lang, lines = file.suffix[1:], read_lines(file)
        signs = [r"[#@]\w|\d|\w\.\w|\[(?-i:[A-Z]{2,})\]", SPELLING.get(lang)]
        rightly = regex.compile("|".join(filter(None, signs)), regex.I)
        with warnings.catch_warnings(action="ignore"):
            found = list(shielded(lang, lines))
        false = [each for each in found if not rightly.search(each)]
        assert len(false) < min(len(found), 10), (lang, false)
