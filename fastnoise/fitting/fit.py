"""Fitting from start to end: read, learn, and judge the result on pairs that were held out."""

import random
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from fastnoise.corpus.io.source import Path
from fastnoise.errors import DataError, UsageError, check_range, warn
from fastnoise.fitting.guessing.guesses import Guesses
from fastnoise.fitting.habits import Group, guess_habits
from fastnoise.fitting.learning import learn, only_habits
from fastnoise.fitting.log import guess_log
from fastnoise.fitting.measures import DRAWS, Realism, RealNoise
from fastnoise.fitting.pairs import corrections_among
from fastnoise.fitting.progress import Progress, no_progress
from fastnoise.fitting.reading import Pair, Sample, Text, read_sample
from fastnoise.fitting.spelling import HIDDEN, Spelling, split
from fastnoise.noise.languages import Language, load_language
from fastnoise.noise.lexicon import Lexicon
from fastnoise.noise.noiser import Noiser
from fastnoise.noise.rules import Rules
from fastnoise.noise.terms import Glossary, as_terms

SMALL_SAMPLE = 200
_FEWEST_TO_HOLD_OUT = 50
_HELD_SHARE = 0.2
_MOST_HELD = 1000
_LARGE_SAMPLE = 20_000
"""From this many pairs on, retraining with the held-out pairs gains too little."""
_MOST_TO_JUDGE = 5000
"""Smaller samples are evaluated with rules from at most this many pairs: a cautious score."""
_EXAMPLES = 5


class Example(NamedTuple):
    clean: str
    real: str
    made: str


@dataclass(frozen=True)
class Fit:
    """The rules and their statistics. `realism` has the keys "rules" and "paper"."""

    rules: Rules
    corrected: bool
    lines: int
    """The number of lines that the rules were learnt from."""
    left_out: int
    habits: dict[str, float]
    """The share of lines that have each habit."""
    held_out: int = 0
    realism: dict[str, Realism] = field(default_factory=dict)
    examples: list[Example] = field(default_factory=list)
    guesses: Guesses | None = None


def fit(
    noisy: Text,
    corrected: Text | None = None,
    *,
    lang: Path | Language,
    clean: Text | None = None,
    lexicon: Path | Lexicon | None = None,
    corrections: Path | Iterable[tuple[str, str]] | None = None,
    min_count: int = 2,
    tokenized: bool = False,
    protect: str | Iterable[str] = (),
    terms: Glossary = None,
    seed: int = 1,
    progress: Progress = no_progress,
) -> Fit:
    """Learn a noise type from real text. Each text is a file or a list of lines.

    `corrected` has the correction of each line; or `noisy` is a file of both. With `clean`, any
    clean text of the language, the corrections are guessed, with the help of a `lexicon` and of
    some true `corrections`. With neither, only habits are learnt.
    A word enters the rules only if `min_count` different lines contain it.
    """
    check_range("The minimum count", min_count, 1, 2**31)
    check_range("The seed", seed, 0, 2**64 - 1)
    language = lang if isinstance(lang, Language) else load_language(lang)
    patterns = [protect] if isinstance(protect, str) else protect
    spelling = Spelling(language, tokenized, patterns, as_terms(terms))
    if clean is not None:
        if corrected is not None:
            raise UsageError(
                "--clean is for a log without corrections. Remove --clean, or give the "
                "corrected pairs as one file with --corrections."
            )
        sample, guesses, left_out = guess_log(
            noisy, clean, lexicon, corrections, spelling, seed, progress
        )
        _warn_of_other_language(sample, spelling)
        rules, groups = learn(sample.pairs, spelling, min_count, seed, sample, progress)
        return Fit(
            rules, False, len(sample.pairs), left_out, _habit_shares(groups), guesses=guesses
        )
    if lexicon is not None or corrections is not None:
        raise UsageError("--lexicon and --corrections only apply with --clean; add --clean.")
    sample = read_sample(noisy, corrected)
    _warn_of_other_language(sample, spelling)
    if sample.corrected:
        return _fit_pairs(sample, spelling, min_count, seed, progress)
    return _fit_habits(sample, spelling)


def _fit_pairs(
    sample: Sample, spelling: Spelling, min_count: int, seed: int, progress: Progress
) -> Fit:
    pairs = corrections_among(sample, spelling)
    _warn_if_small(sum(pair.noisy != pair.clean for pair in pairs), "errors")
    held, rest = _hold_out(pairs, seed)
    learnt = rest if held and len(pairs) >= _LARGE_SAMPLE else pairs
    rules, groups = learn(learnt, spelling, min_count, seed, sample, progress)
    found = Fit(rules, True, len(learnt), len(sample.pairs) - len(pairs), _habit_shares(groups))
    if not held:
        return found
    if learnt is pairs:
        rest = rest[:_MOST_TO_JUDGE]
        try:
            rules, _ = learn(rest, spelling, min_count, seed, sample, progress)
        except DataError:  # all that could be learnt was held out
            return found
    return _judged(found, rules, held, rest[:_MOST_TO_JUDGE], spelling, seed)


def _hold_out(pairs: list[Pair], seed: int) -> tuple[list[Pair], list[Pair]]:
    """Return the held-out pairs and the rest. Hold out none unless both parts have errors."""
    chance = random.Random(seed)
    shuffled = sorted(pairs, key=lambda _: chance.random())
    size = min(round(_HELD_SHARE * len(pairs)), _MOST_HELD)
    parts = shuffled[:size], shuffled[size:]
    have_errors = all(any(pair.noisy != pair.clean for pair in part) for part in parts)
    return parts if have_errors and len(pairs) >= _FEWEST_TO_HOLD_OUT else ([], pairs)


def _fit_habits(sample: Sample, spelling: Spelling) -> Fit:
    lines = [spelling.hide(pair.noisy).strip(f" {HIDDEN}") for pair in sample.pairs]
    groups, telling = guess_habits(lines, spelling)
    if not telling:
        raise DataError("there are no words to learn from.", sample.name)
    _warn_if_small(telling, "words")
    rules = only_habits(groups, spelling, sample)
    return Fit(rules, False, telling, len(sample.pairs) - telling, _habit_shares(groups))


def _warn_if_small(lines: int, what: str) -> None:
    if lines < SMALL_SAMPLE:
        warn(
            f"The sample is small: only {lines:,} of its lines have {what}. The rules will miss "
            "many kinds of error; 1,000 such lines give good rules."
        )


def _habit_shares(groups: Sequence[Group]) -> dict[str, float]:
    names = dict.fromkeys(name for group in groups for name in group.habits)
    return {name: sum(it.share * it.habits.get(name, 0) for it in groups) for name in names}


def _judged(
    found: Fit, rules: Rules, held: list[Pair], rest: list[Pair], spelling: Spelling, seed: int
) -> Fit:
    """Compare the noise for pairs that the rules have not seen with what people typed."""
    clean, real = [pair.clean for pair in held], [pair.noisy for pair in held]
    words = Lexicon([word for pair in rest for word in split(pair.clean)[0]], spelling.language)
    noisers: dict[str, Noiser] = {
        "rules": spelling.noiser(rules, seed),
        "paper": spelling.noiser("paper", seed, words or None),
    }
    draws = {
        name: [noiser.batch(clean, variant=n, column=0) for n in range(DRAWS)]
        for name, noiser in noisers.items()
    }
    judge = RealNoise(clean, real)
    examples = (Example(*row) for row in zip(clean, real, draws["rules"][0], strict=True))
    shown = [it for it in examples if it.real != it.clean != it.made and len(it.clean) <= 90]
    realism = {name: judge.compare(each) for name, each in draws.items()}
    return replace(found, held_out=len(held), realism=realism, examples=shown[:_EXAMPLES])


def _warn_of_other_language(sample: Sample, spelling: Spelling) -> None:
    language = spelling.language
    text = spelling.lower(" ".join(pair.clean or pair.noisy for pair in sample.pairs[:200]))
    letters = list(filter(str.isalpha, text))
    if language.alphabet and 2 * sum(map(language.alphabet.__contains__, letters)) < len(letters):
        warn(f"Most of the letters are not {language.name}; check --lang.")
