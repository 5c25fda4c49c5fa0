"""Print the numbers for fitting/guessing/weights.py: python scripts/fit_guess_weights.py DATA

They are a logistic regression on the training halves of the real sets. Clean lines and two large
logs of made noise are added, so that the weights suit those too. It takes two minutes.
"""

import random
import sys
import warnings
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from scipy.optimize import minimize

from fastnoise import Noiser, fit
from fastnoise.corpus.io.lines import read_lines
from fastnoise.fitting.guessing.corrected import word_by_word
from fastnoise.fitting.guessing.guess import Guesser
from fastnoise.fitting.guessing.weights import WEIGHTS
from fastnoise.fitting.reading import Pair, tidy
from fastnoise.fitting.spelling import Spelling
from fastnoise.noise.languages import load_language
from fastnoise.noise.letters import has_unspaced
from fastnoise.noise.lexicon import word_frequencies

SETS = {
    "en": ("rocs", "en-fr/train.en.gz"),
    "sl": ("mlnsl", "clean-text/text.sl.gz"),
    "tr": ("mlntr", "clean-text/text.tr.gz"),
    "ru": ("ruspell", "clean-text/text.ru.gz"),
    "uk": ("uagec", "clean-text/text.uk.gz"),
    "hi": ("indicgec", "ntrex/ntrex.hi"),
}
MOST_TOKENS = 20_000
REPEATS = 0.75
"""A word that stands n times counts as n to this power."""
ROUNDS = 3


class Case:
    """A log with its true corrections."""

    def __init__(self, lang, typed, clean, corpus, lexicon="wordfreq"):
        spelling = Spelling(load_language(lang), False, ())
        pairs = [Pair(*it, 0) for it in zip(typed, clean, strict=True) if not has_unspaced(it[0])]
        listed = word_frequencies(lexicon, spelling.language) if lexicon else {}
        guesser = Guesser([pair.noisy for pair in pairs], corpus, listed, spelling)
        self.choices = choices = guesser.choices()
        words = [("", "")]
        for pair in pairs:
            words += [*word_by_word(pair, spelling), ("", "")]
        typed, meant = np.array(words, object).T
        self.is_right = np.array(choices.candidates, object)[choices.pairs] == meant[choices.tokens]
        is_lost = (typed != meant) & (np.bincount(choices.tokens, self.is_right, len(words)) == 0)
        numbers = guesser.log.words
        self.counts = np.bincount(numbers)[numbers] ** (REPEATS - 1) * np.where(is_lost, 0.3, 1)
        self.counts[MOST_TOKENS:] = 0

    def table(self, weights):
        """Return the clues of each choice, its token, and whether it is the right one."""
        choices = self.choices
        choices.beliefs(weights)
        own = self.counts[choices.tokens] > 0
        clues = {name: it[choices.pairs[own]] for name, it in choices.clues.items()}
        clues["context"] = choices.context[own]
        columns = np.array([clues[name] for name in weights], np.float32).T
        return columns, choices.tokens[own], self.is_right[own]


def cases(data: Path) -> Iterator[Case]:
    for lang, (name, path) in SETS.items():
        typed, clean = (
            list(map(tidy, read_lines(data / f"real-noise/{name}.train.{side}.{lang}")))
            for side in ("noisy", "clean")
        )
        corpus = list(dict.fromkeys(map(tidy, read_lines(data / path))))
        random.Random(1).shuffle(corpus)
        yield Case(lang, typed, clean, corpus)
        held = min(1000, len(corpus) // 3)
        yield Case(lang, corpus[:held], corpus[:held], corpus[held:])
        if lang in ("en", "tr", "ru"):
            yield Case(lang, typed, clean, corpus, None)
        if lang in ("en", "ru"):
            large, corpus = corpus[:60_000], corpus[60_000:]
            if lang == "en":
                large = read_lines(data / "lv-en-software/train.en")
            noiser = Noiser(lang, fit(typed, clean, lang=lang).rules, prob=0.5)
            yield Case(lang, noiser.batch(large), large, corpus)


def improve(known: list[Case], weights: dict[str, float]) -> dict[str, float]:
    tables = [(*case.table(weights), case.counts) for case in known]
    scale = np.concatenate([it[0][::10] for it in tables]).std(0).clip(0.1)

    def loss(scaled):
        own = scaled / scale
        total, slope = own @ own / 2, own.copy()
        for clues, tokens, is_right, counts in tables:
            scores = (clues @ own.astype(np.float32)).astype(float).clip(max=50)
            odds = np.exp(scores)
            sums = 1 + np.bincount(tokens, odds, len(counts))
            total += counts @ np.log(sums) - (counts[tokens] * scores)[is_right].sum()
            slope += (counts[tokens] * (odds / sums[tokens] - is_right)).astype(np.float32) @ clues
        return total, slope / scale

    best = minimize(loss, scale * list(weights.values()), jac=True, method="L-BFGS-B")
    return dict(zip(weights, best.x / scale, strict=True))


def main() -> None:
    warnings.simplefilter("ignore")
    known, weights = list(cases(Path(sys.argv[1]))), dict(WEIGHTS)
    for _ in range(ROUNDS):
        weights = improve(known, weights)
    print("".join(f'    "{name}": {weight:.2f},\n' for name, weight in weights.items()))


if __name__ == "__main__":
    main()
