import math
import random
import zlib
from statistics import mean

import pytest
from sacrebleu.metrics import BLEU, CHRF, TER

from evaluate_cases import SOURCE, TARGET, copy, real_sets, small_sets, without_diacritics
from fastnoise import DataError, FastnoiseWarning, Noiser, UsageError
from fastnoise.evaluate import NoisySets, Saved, evaluate


def jumpy(lines):
    """Drops, repeats and moves words, differently for every distinct input."""

    def translate(line):
        chance = random.Random(zlib.crc32(line.encode()))
        words = [word for word in line.split() for _ in range(chance.choice([0, 1, 1, 1, 1, 2]))]
        cut = chance.choice([0, 0, 2])
        return " ".join(words[cut:] + words[:cut])

    return list(map(translate, lines))


@pytest.mark.slow
@pytest.mark.parametrize("tokenized", [False, True])
def test_every_metric_equals_a_slow_obvious_computation_with_sacrebleu(tokenized):
    noiser = Noiser("lv", "add-diacritic,remove-punctuation,latinize", seed=7, tokenized=tokenized)
    references = [SOURCE, without_diacritics(SOURCE)]
    results = evaluate(NoisySets(SOURCE, noiser, variants=4), {"s": jumpy}, references=references)

    ter = TER(case_sensitive=True, normalized=not tokenized)
    clean = jumpy(SOURCE)
    quality = {"bleu": BLEU(), "chrf": CHRF()}
    at_best = {name: each.corpus_score(clean, references).score for name, each in quality.items()}
    by_type = []
    for kind in noiser.mix:
        one = noiser.replace(types=kind)
        inputs = [one(line, index, n) for n in range(4) for index, line in enumerate(SOURCE)]
        noisy = jumpy(inputs)
        pairs = list(zip(noisy, clean * 4, strict=True))
        forth = BLEU().corpus_score(noisy, [clean * 4]).score
        back = BLEU().corpus_score(clean * 4, [noisy]).score
        expected = {
            "10nt-ter": mean(ter.sentence_score(a, [b]).score for a, b in pairs),
            "10nt-ter-changed": mean(
                ter.sentence_score(a, [b]).score
                for (a, b), typed, line in zip(pairs, inputs, SOURCE * 4, strict=True)
                if typed != line
            ),
            "10nt-ter-pooled": ter.corpus_score(noisy, [clean * 4]).score,
            "unchanged": 100 * mean(a == b for a, b in zip(inputs, SOURCE * 4, strict=True)),
            "identical": 100 * mean(a == b for a, b in pairs),
            "consis": 2 * forth * back / (forth + back),
        }
        for name, each in quality.items():
            expected[name] = each.corpus_score(noisy, [text * 4 for text in references]).score
            expected[f"{name}-drop"] = at_best[name] - expected[name]
        expected["robust"] = min(100, 100 * expected["bleu"] / at_best["bleu"])
        assert {m: results.score("s", kind, m).value for m in expected} == pytest.approx(expected)
        by_type.append(expected)
    for metric in by_type[0]:
        value, low, high = results.score("s", "mean", metric)
        assert value == pytest.approx(mean(each[metric] for each in by_type))
        assert low <= value <= high
    assert {m: results.score("s", "clean", m).value for m in at_best} == pytest.approx(at_best)
    assert results.signatures["bleu"] == str(quality["bleu"].get_signature())
    assert results.signatures["chrf"] == str(quality["chrf"].get_signature())


def test_the_sentence_mean_and_the_pooled_figure_differ():
    sets = real_sets(["a", "a b c d e f g h i"], ["x", "a b c d e f g h i"])
    results = evaluate(sets, {"s": copy})
    assert results.score("s", "real", "10nt-ter").value == 50
    assert results.score("s", "real", "10nt-ter-pooled").value == 10


def test_the_noisy_translation_is_the_hypothesis():
    assert evaluate(real_sets(["a b c d"], ["a b"]), {"s": copy}).score("s", "real").value == 50


@pytest.mark.parametrize("line", ["It is Anna's.", "Los geht's, ja?"])
def test_an_identical_translation_scores_0_though_sacrebleu_finds_edits(line):
    ter = TER(case_sensitive=True, normalized=True)
    assert ter.sentence_score(line, [line]).score > 0
    sets = NoisySets([line], None, real={"same": [line], "other": [f"so {line}"]})
    results = evaluate(sets, {"s": copy})
    assert results.score("s", "same") == results.score("s", "same", "10nt-ter-pooled") == (0, 0, 0)
    assert [example.noise for example in results.examples] == ["other"]
    expected = ter.sentence_score(f"so {line}", [line]).score
    assert results.score("s", "other").value == pytest.approx(expected)


def test_chinese_is_scored_by_character():
    results = evaluate(real_sets(["我们去海边"], ["我们去河边"]), {"s": copy}, target_lang="zh-CN")
    assert results.score("s", "real").value == 20
    assert "tok:zh" in results.signatures["consis"]


def test_two_identical_systems_have_p_1_everywhere():
    results = evaluate(small_sets(), {"a": jumpy, "b": jumpy}, references=[SOURCE])
    tests = {results.compare("b", "a", noise, metric) for _, noise, metric in results}
    assert tests == {(0, 0, 0, 1)}


def test_ten_equal_variants_give_the_same_interval_as_one():
    source = [f"{SOURCE[n % len(SOURCE)]} {n}" for n in range(100)]
    one, ten = (
        evaluate(small_sets(source, "latinize", variants), {"s": jumpy}, references=[source])
        for variants in (1, 10)
    )
    for key in one:
        assert ten.score(*key) == pytest.approx(one.score(*key))
    assert one.score("s", "mean").low < one.score("s", "mean").high


@pytest.mark.slow
def test_equally_good_systems_are_called_different_about_5_times_in_100():
    chance = random.Random(1)
    source = [f"{n} {' '.join('abcdefgh'[: 2 + n % 7])}" for n in range(80)]
    trials = {f"trial {t}": [f"{t}/{line}" for line in source] for t in range(1000)}

    def system(lines):
        def translate(line):
            risk = chance.random() ** 2 * ("/" in line)
            return " ".join("x" if chance.random() < risk else word for word in line.split()[1:])

        return list(map(translate, lines))

    results = evaluate(NoisySets(source, None, real=trials), {"a": system, "b": system})
    assert 0.035 < mean(results.compare("b", "a", trial).significant for trial in trials) < 0.07


def test_a_better_system_has_a_significant_gain():
    results = evaluate(small_sets(), {"copy": copy, "plain": without_diacritics})
    base, own = (results.score(name, "mean").value for name in results.systems)
    difference = results.compare("plain", "copy", "mean")
    assert difference.difference == pytest.approx(own - base)
    assert difference.low < difference.difference < difference.high < 0
    assert difference.p < 0.01
    assert results.gain("plain", "copy", "mean").difference == pytest.approx(100 * (1 - own / base))
    assert results.gain("plain", "copy", "latinize")[:3] == (100, 100, 100)
    assert results.gain("copy", "plain", "latinize") is None


def test_blank_source_lines_are_left_out():
    seen = []
    with pytest.warns(FastnoiseWarning, match=r"blank lines \(2\)"):
        sets = small_sets(["jūra", "", "  ", "zaļa"], "latinize")
    results = evaluate(sets, {"s": lambda lines: seen.extend(lines) or lines})
    assert seen == ["jūra", "zaļa", "jura", "zala"]
    assert results.score("s", "latinize").value == 100
    assert not results.empty


def test_an_empty_translation_of_a_variant_scores_100_and_is_listed():
    def silent(lines):
        return ["" if line.isascii() else line for line in lines]

    results = evaluate(small_sets(["Balta jūra, zaļa zeme."], "latinize"), {"s": silent})
    assert results.score("s", "latinize").value == 100
    assert results.empty == [("s", "latinize", 1, "Balta jura, zala zeme.")]


def test_robust_is_undefined_without_any_clean_bleu():
    results = evaluate(small_sets(), {"s": lambda x: x}, references=[["q"] * len(TARGET)])
    assert math.isnan(results.score("s", "mean", "robust").value)
    assert results.score("s", "mean", "bleu-drop") == (0, 0, 0)


def test_examples_are_the_worst_sentences_each_once():
    results = evaluate(small_sets(types="permute-letters"), {"s": jumpy})
    assert len({example.line for example in results.examples}) == len(results.examples) == 30
    for each in results.examples:
        assert each.source == SOURCE[each.line - 1]
        assert jumpy([each.source, each.noisy_source]) == [each.translation, each.noisy_translation]
    assert results.examples[0].ter >= results.score("s", "mean").high


def test_a_sweep_gives_more_damage_at_higher_rates_and_stays_out_of_the_mean():
    plain = evaluate(small_sets(), {"s": copy})
    swept = evaluate(small_sets(rates=[0.5, 0.02, 0.2]), {"s": copy})
    assert swept.rates == {"rate=0.02": 0.02, "rate=0.2": 0.2, "rate=0.5": 0.5}
    low, middle, high = (swept.score("s", noise).value for noise in swept.rates)
    assert low < 5 < middle < 25 < high
    assert swept.score("s", "mean") == pytest.approx(plain.score("s", "mean"))


def test_saved_translations_of_a_repeated_line_keep_their_places():
    clean, noisy = ["a b", "a b"], ["a b", "a c"]
    saved = Saved((clean, ["x y", "x z"]), (noisy, ["x w", "x z"]))
    assert evaluate(real_sets(clean, noisy), {"s": saved}).score("s", "real").value == 25


def test_saved_translations_of_other_noise_are_refused():
    old = small_sets().inputs
    other = NoisySets(SOURCE, Noiser("lv", "latinize,permute-letters", seed=2), variants=3)
    with pytest.raises(DataError, match=r"system 's' has no translation of \d+ of"):
        evaluate(other, {"s": Saved((old, old))})


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: small_sets([]), "no text"),
        (lambda: small_sets(["a\n"]), "line 1: a line holds a line break"),
        (lambda: small_sets(["a", "b" * 50_001]), "line 2: .* limit of 50,000"),
        (lambda: small_sets(real={"r": SOURCE[1:]}), "has 39 lines but the source has 40"),
        (lambda: small_sets(real={"mean": SOURCE}), "'mean' is taken"),
        (lambda: small_sets(variants=0), "from 1 to 100"),
        (lambda: small_sets(["ā"] * 100_000, variants=100), "limit of 20,000,000"),
        (lambda: small_sets(types="latinize", rates=[0.1]), "rate"),
        (lambda: evaluate(small_sets(), {}), "no system"),
        (lambda: evaluate(small_sets(), {"s": copy}, references=[[""] * 40]), "only blank"),
        (lambda: evaluate(small_sets(), {"a\nb": copy}), "cannot name a system"),
        (lambda: evaluate(small_sets(), {"s": copy}, references=[TARGET[1:]]), "39 lines"),
        (lambda: evaluate(small_sets(), {"s": copy}, references=TARGET), "list of texts"),
        (lambda: evaluate(small_sets(), {"s": copy}).score("s", "mean", "bleu"), "No metric"),
    ],
)
def test_bad_input_is_refused_with_its_cause(make, message):
    with pytest.raises((DataError, UsageError), match=message):
        make()


def test_a_type_that_changed_nothing_has_no_figures_and_is_not_in_the_mean():
    results = evaluate(small_sets(without_diacritics(SOURCE)), {"s": jumpy})
    assert math.isnan(results.score("s", "latinize").value)
    assert results.score("s", "latinize", "unchanged").value == 100
    assert results.score("s", "mean") == results.score("s", "permute-letters")
