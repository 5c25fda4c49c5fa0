"""Finding words that were typed as two, such as "every thing"."""

import numpy as np

from fastnoise.fitting.guessing.language_model import LanguageModel
from fastnoise.fitting.guessing.tokens import BREAK, Tokens

_JOINED_WORDS = 50_000
_WEIGHTS = {"": 0.05, "-": 0.3, "'": 0.3}
"""By joiner, a penalty on the odds of one word against two, since most spaces are intended."""
_UNKNOWN_SHARE = 1e-7


def split_words(log: Tokens, model: LanguageModel) -> dict[int, str]:
    """Return the joiner that replaces each wrong space, by gap index."""
    size, numbers = len(model.words), model.numbers
    is_typed = (log.counts(size) > 0).tolist()
    joined: dict[int, tuple[float, str]] = {}
    for number in model.ranked[:_JOINED_WORDS][::-1].tolist():
        word = model.words[number]
        for at in range(1, len(word)):
            if is_typed[first := numbers.get(word[:at], BREAK)]:
                joiner = word[at] if word[at] in _WEIGHTS else ""
                if is_typed[second := numbers.get(word[at + len(joiner) :], BREAK)]:
                    joined[first * size + second] = _WEIGHTS[joiner] * model.shares[number], joiner
    pairs = log.words[:-1].astype(np.int64) * size + log.words[1:]
    places = np.flatnonzero(log.test(log.gaps, " ".__eq__) & np.isin(pairs, list(joined)))
    left, right, shares = log.words[places], log.words[places + 1], model.shares + _UNKNOWN_SHARE
    apart = shares[left] * shares[right] * np.exp(model.bigrams.lift(left, right))
    found = zip(
        places.tolist(), map(joined.__getitem__, pairs[places].tolist()), apart, strict=True
    )
    return {place: joiner for place, (share, joiner), other in found if share > other}
