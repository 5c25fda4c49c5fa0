import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sacrebleu.metrics import BLEU, CHRF

from fastnoise.corpus.io.lines import read_lines
from fastnoise.metrics.bleu import Words, bleu, bleu_counts, consis, consis_counts
from fastnoise.metrics.chrf import chrf, chrf_counts

pytestmark = pytest.mark.core
PIECES = [*"aab.,-1'\"&; \u00a0\t\r\u2028\0ž中😀", " a ", " b ", "&amp;", "&quot;", "<skipped>"]
LINES = st.lists(st.sampled_from(PIECES), max_size=25).map("".join)


def corpus_scores(hypotheses, references, language=""):
    words = Words(language)
    rows = list(zip(hypotheses, *references, strict=True))
    b = sum(bleu_counts([words.encode(h)], list(map(words.encode, rest))) for h, *rest in rows)
    c = sum(chrf_counts([h], rest) for h, *rest in rows)
    return float(bleu(b.astype(float))[0]), float(chrf(c.astype(float))[0])


def sacrebleu_scores(hypotheses, references, language=""):
    metrics = BLEU(trg_lang=language), CHRF()
    return tuple(metric.corpus_score(hypotheses, references).score for metric in metrics)


@pytest.mark.slow
@settings(max_examples=300)
@given(st.lists(LINES, min_size=1, max_size=4), st.lists(LINES, min_size=1, max_size=3))
def test_every_hypothesis_of_a_sentence_scores_as_in_sacrebleu(hypotheses, references):
    words = Words()
    counts = bleu_counts(list(map(words.encode, hypotheses)), list(map(words.encode, references)))
    ours = bleu(counts.astype(float)), chrf(chrf_counts(hypotheses, references).astype(float))
    expected = [sacrebleu_scores([line], [[r] for r in references]) for line in hypotheses]
    assert np.column_stack(ours) == pytest.approx(np.array(expected), abs=1e-9)


@pytest.mark.slow
@given(st.lists(st.tuples(LINES, LINES, LINES), min_size=1, max_size=5))
def test_a_corpus_scores_as_in_sacrebleu(rows):
    hypotheses, *references = map(list, zip(*rows, strict=True))
    expected = sacrebleu_scores(hypotheses, references)
    assert corpus_scores(hypotheses, references) == pytest.approx(expected, abs=1e-9)


@given(LINES, LINES)
def test_consis_is_the_harmonic_mean_of_bleu_both_ways(noisy, clean):
    words = Words()
    counts = consis_counts([words.encode(noisy)], words.encode(clean))
    forth = BLEU().corpus_score([noisy], [[clean]]).score
    back = BLEU().corpus_score([clean], [[noisy]]).score
    expected = 2 * forth * back / (forth + back) if forth + back else 0
    assert consis(counts.astype(float))[0] == pytest.approx(expected, abs=1e-9)


def test_a_long_line_with_a_large_alphabet_scores_as_in_sacrebleu():
    reference = [chr(0x4E00 + n) for n in np.random.default_rng(1).integers(0, 3000, 8000)]
    hypothesis = [character for n, character in enumerate(reference) if n % 9]
    texts = [" ".join(hypothesis)], [[" ".join(reference)]]
    assert corpus_scores(*texts) == pytest.approx(sacrebleu_scores(*texts), abs=1e-9)


@pytest.mark.slow
@pytest.mark.parametrize("pair", ["de-en", "en-zh"])
def test_real_system_output_scores_as_in_sacrebleu(data, pair):
    files = sorted((data / "wmt22" / pair).iterdir())
    references = [read_lines(path)[:400] for path in files if "ref" in path.name]
    system = next(path for path in files if "ref" not in path.name and "src" not in path.name)
    texts = read_lines(system)[:400], references, pair[-2:]
    assert corpus_scores(*texts) == pytest.approx(sacrebleu_scores(*texts), abs=1e-9)
    assert corpus_scores(*texts)[0] > 10
