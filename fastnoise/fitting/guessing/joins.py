"""Two typed words that are one in clean text, as "every thing" is."""

import numpy as np

from fastnoise.fitting.guessing.language_model import LanguageModel
from fastnoise.fitting.guessing.tokens import SPAN, Tokens

_JOINERS = {"": 0.05, "-": 0.3, "'": 0.3}
"""How the odds of one word against two are lowered, since most spaces are meant."""
_UNKNOWN_SHARE = 1e-7


def split_words(log: Tokens, model: LanguageModel) -> dict[int, str]:
    """Return what is to stand in place of some spaces."""
    is_word = log.words > SPAN
    places = np.flatnonzero(log.test(log.gaps, " ".__eq__) & is_word[:-1] & is_word[1:])
    size = len(model.words)
    pairs, which = np.unique(
        log.words[places] * np.int64(size) + log.words[places + 1], return_inverse=True
    )
    first, second = np.divmod(pairs, size)
    shares = model.shares + _UNKNOWN_SHARE
    apart = shares[first] * shares[second] * np.exp(model.bigrams.lift(first, second))
    words = np.array(model.words, object)
    found: dict[int, str] = {}
    for joiner, weight in _JOINERS.items():
        joined = np.fromiter(map(model.share, words[first] + joiner + words[second]), float)
        found |= dict.fromkeys(places[(weight * joined > apart)[which]].tolist(), joiner)
    return found
