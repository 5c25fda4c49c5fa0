"""Which pairs of a sample are corrections, and whether its two sides are the right way round."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import compress

from rapidfuzz.distance import Indel

from fastnoise.errors import DataError, warn
from fastnoise.fitting.reading import Pair, Sample
from fastnoise.fitting.spelling import Spelling

LONGEST_LINE = 2000
_LEAST_ALIKE = 0.55  # unrelated sentences of one language have a similarity of about 0.4
_SHORT = 12
_MOST_LEFT_OUT = 0.3
_STRETCH = 10
_VOTERS = 5000
_FEWEST_VOTES = 10
_REPEATS = re.compile(r"(.)\1+")
_NOT_A_LETTER = re.compile(r"[\W\d_]+")


def corrections_among(sample: Sample, spelling: Spelling) -> list[Pair]:
    """Return the pairs whose two sides are similar. Refuse a sample in which many are not."""
    if not (whole := [pair for pair in sample.pairs if pair.noisy and pair.clean]):
        problem = "no line has a correction; in a single file, separate the two with a tab."
        raise DataError(problem, sample.name)
    good = [_is_correction(pair, spelling) for pair in whole]
    kept = list(compress(whole, good))
    stretch = bytes(good).find(bytes(min(_STRETCH, len(good))))
    where = f" from line {whole[stretch].line:,} on" if stretch >= 0 else ""
    if len(good) - len(kept) > _MOST_LEFT_OUT * len(good):
        raise DataError(
            f"{len(good) - len(kept):,} of {len(good):,} lines are unlike their corrections, or "
            f"over {LONGEST_LINE:,} characters long; the two sides seem misaligned{where}.",
            sample.name,
        )
    if where:
        warn(f"The two sides seem misaligned{where}; misaligned pairs are skipped.")
    if all(pair.noisy == pair.clean for pair in kept):
        raise DataError("no line differs from its correction, so there is no noise.", sample.name)
    if _seems_swapped(kept[:: len(kept) // _VOTERS + 1], spelling):
        warn(
            "The corrected text looks noisier than the noisy one. If the two are swapped, "
            "give the noisy text first."
        )
    return kept


def _is_correction(pair: Pair, spelling: Spelling) -> bool:
    if max(len(pair.noisy), len(pair.clean)) > LONGEST_LINE:
        return False
    if Indel.normalized_similarity(pair.noisy, pair.clean) >= _LEAST_ALIKE:
        return True
    noisy, clean = (
        _REPEATS.sub(r"\1", _NOT_A_LETTER.sub("", spelling.bare(line))) for line in pair[:2]
    )
    least = _LEAST_ALIKE / 2 if max(len(noisy), len(clean)) <= _SHORT else _LEAST_ALIKE
    return Indel.normalized_similarity(noisy, clean) >= least


def _seems_swapped(pairs: Sequence[Pair], spelling: Spelling) -> bool:
    """A correction turns rare words into common ones, and adds capitals, diacritics and commas."""
    sides = [(pair.noisy.split(), pair.clean.split()) for pair in pairs]
    common = Counter(word for noisy, clean in sides for word in set(noisy) & set(clean))
    votes: Counter[bool] = Counter()
    for pair, (noisy, clean) in zip(pairs, sides, strict=True):
        unknown = [
            sum(word not in common for word in set(own) - set(other))
            for own, other in ((noisy, clean), (clean, noisy))
        ]
        plain = [
            (line == spelling.lower(line)) + (line == spelling.latinize(line)) for line in pair[:2]
        ]
        commas = pair.clean.count(",") - pair.noisy.count(",")
        if lead := unknown[0] + plain[0] - unknown[1] - plain[1] + commas:
            votes[lead > 0] += 1
    return votes[False] >= max(_FEWEST_VOTES, 1.5 * votes[True])
