"""The rules and the doses on real sentences, against patterns that restate them."""

import unicodedata
from collections import Counter
from itertools import pairwise

import pytest
import regex
from scipy.stats import chisquare, kstest

from fastnoise import Lexicon, Noiser
from fastnoise.augment import noise_file
from fastnoise.corpus.io.lines import read_lines, write_lines
from fastnoise.noise.languages import load_language
from noise_cases import LETTER_TYPES, letters, one_edit_apart

pytestmark = [pytest.mark.core, pytest.mark.slow]

FILES = {"lv": "newsdev2017.lv-en.lv", "lt": "newsdev2019.lt-en.lt", "et": "newsdev2018.et-en.et"}
LISTS = {"lv": "lv_full.txt", "lt": "lt_50k.txt", "et": "et_50k.txt"}
WORD = regex.compile(r"(?:\p{L}\p{M}*){3,}")
MAY_HOLD_A_SPAN = regex.compile(r"[\d@<{%$&_/]|\.\p{L}|\p{M}")


class Rules:
    """Where each letter type may act, worked out the slow way."""

    def __init__(self, data, lang):
        self.lines = read_lines(data / "wmt-dev" / FILES[lang])
        self.lexicon = Lexicon.load(data / "word-counts" / LISTS[lang])
        listed = (line.split()[0] for line in read_lines(data / "word-counts" / LISTS[lang]))
        self.words = {word.lower() for word in listed if word.isalpha()}
        self.alphabet = set("".join(self.words))
        self.language = language = load_language(lang)
        self.bases = {
            plain for marked, plain in language.plain.items() if marked in language.alphabet
        }
        self.known = {}

    def has_neighbour(self, word):
        if word not in self.known:
            cuts = [(word[:at], word[at:]) for at in range(len(word) + 1)]
            near = {a + b[1:] for a, b in cuts} | {a + b[1:2] + b[:1] + b[2:] for a, b in cuts}
            near |= {a + c + b[skip:] for a, b in cuts for c in self.alphabet for skip in (0, 1)}
            self.known[word] = not self.words.isdisjoint(near - {word})
        return self.known[word]

    def places(self, name, token):
        """Return the offsets of the letters, or of the words, that the type can change."""
        found = []
        for match in WORD.finditer(token):
            word, low = match[0], match[0].lower()
            if name == "sample-substitute":
                fits = [self.has_neighbour(low)]
            elif name == "permute-letters":
                fits = [a != b for a, b in pairwise(low)]
                fits[0] &= not (word[0].isupper() and not word[1].isupper())
            elif name == "confuse-letters":
                fits = [letter in self.language.neighbours for letter in low]
            else:
                fits = [name != "add-diacritic" or letter in self.bases for letter in low]
            found += [match.start() + at for at, fit in enumerate(fits) if fit]
        return found


@pytest.fixture(scope="module", params=FILES)
def rules(data, request):
    return Rules(data, request.param)


@pytest.mark.parametrize("name", LETTER_TYPES)
@pytest.mark.parametrize("protection", [True, False])
def test_a_letter_type_makes_one_edit_in_every_line_that_it_can_change(rules, name, protection):
    noiser = Noiser(rules.language, name, lexicon=rules.lexicon, protection=protection)
    changed = 0
    for line, noisy in zip(rules.lines, noiser.batch(rules.lines), strict=True):
        if not (protection and MAY_HOLD_A_SPAN.search(line)):
            composed = unicodedata.normalize("NFC", line)
            assert (noisy != line) == any(rules.places(name, each) for each in composed.split())
        if noisy != line:
            changed += 1
            fold = str.lower if name == "sample-substitute" else str  # a capital may move
            assert one_edit_apart(letters(fold(line)), letters(fold(noisy))), (line, noisy)
    assert changed > 0.97 * len(rules.lines)


@pytest.mark.parametrize("name", LETTER_TYPES)
def test_tokens_and_places_are_chosen_evenly(rules, name):
    """If the choice is even, its rank plus a jitter, over the number of choices, is uniform."""
    noiser = Noiser(rules.language, name, lexicon=rules.lexicon)
    lines = [line for line in rules.lines if not MAY_HOLD_A_SPAN.search(line)][:600]
    token_ranks, place_ranks = [], []
    for index, line in enumerate(lines):
        tokens = [
            (each.start(), rules.places(name, each[0])) for each in regex.finditer("[^ ]+", line)
        ]
        tokens = [(start, places) for start, places in tokens if places]
        for variant in range(20 * bool(tokens)):
            (edit,) = noiser.edits(line, index, variant)
            at = edit.offset - (name == "introduce-extra-letters")
            rank = sum(start <= at for start, _ in tokens) - 1
            start, places = tokens[rank]
            jitter = len(token_ranks) * 2**0.5 % 1
            token_ranks.append((rank + jitter) / len(tokens))
            if name != "sample-substitute":
                place_ranks.append((places.index(at - start) + jitter) / len(places))
    assert len(token_ranks) > 10_000
    for ranks in filter(None, [token_ranks, place_ranks]):
        assert kstest(ranks, "uniform").pvalue > 1e-4


def test_the_few_tokens_that_fit_are_still_chosen_evenly():
    text = " ".join(["un"] * 50 + ["jūra"] + ["ar"] * 9 + ["zeme", "balta"])
    noiser = Noiser("lv", "repeat-letters")
    chosen = Counter(text.count(" ", 0, noiser.edits(text, i)[0].offset) for i in range(6000))
    assert len(chosen) == 3
    assert chisquare(list(chosen.values())).pvalue > 1e-3


@pytest.fixture(scope="module")
def mixed_corpus(data, tmp_path_factory):
    """100,000 real lines, of which most are a few words long."""
    names = ["lv-en-software/train.lv", "ud/text.lv", "ntrex/ntrex.lv", "wmt-dev/" + FILES["lv"]]
    lines = [line for name in names for line in read_lines(data / name)]
    path = tmp_path_factory.mktemp("doses") / "corpus.lv"
    write_lines(path, (lines * 2)[:100_000])
    return path


@pytest.mark.parametrize("prob", [0.01, 0.1, 0.5])
def test_prob_is_the_share_of_lines_that_change(data, mixed_corpus, tmp_path, prob):
    noiser = Noiser("lv", lexicon=data / "word-counts" / LISTS["lv"], prob=prob)
    summary = noise_file(noiser, mixed_corpus, tmp_path / "out")
    pairs = zip(read_lines(mixed_corpus), read_lines(tmp_path / "out"), strict=True)
    share = sum(clean != noisy for clean, noisy in pairs) / 100_000
    assert share == pytest.approx(prob, rel=0.02)
    assert summary["doses"] == {"prob": {"requested": prob, "achieved": share}}


@pytest.mark.parametrize("rate", [0.01, 0.05, 0.2, 0.5])
@pytest.mark.parametrize(
    "types", ["permute-letters,confuse-letters,add-diacritic", "delete-letters"]
)
def test_rate_is_the_share_of_words_that_change(mixed_corpus, tmp_path, types, rate):
    summary = noise_file(Noiser("lv", types, rate=rate), mixed_corpus, tmp_path / "out")
    clean, noisy = (
        regex.findall(r"\p{L}[\p{L}\p{M}]*", path.read_text("utf-8"))
        for path in (mixed_corpus, tmp_path / "out")
    )
    share = sum(a != b for a, b in zip(clean, noisy, strict=True)) / len(clean)
    assert share == pytest.approx(rate, rel=0.02)
    assert summary["doses"]["rate"]["achieved"] == pytest.approx(share)


def test_a_fixed_number_of_edits_mixes_types_in_a_line(data):
    noiser = Noiser("lv", "delete-letters,permute-letters,repeat-letters", edits_per_line=3)
    lines = [line for line in read_lines(data / "ud" / "text.lv") if len(line) > 120][:1000]
    edits = [noiser.edits(line, index) for index, line in enumerate(lines)]
    assert {len(each) for each in edits} == {3}
    assert {len({edit.type for edit in each}) for each in edits} == {1, 2, 3}
