"""Fitting from start to end: read, learn, and judge the result on pairs that were held out."""

import random
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from fastnoise.corpus.io.source import Path
from fastnoise.errors import DataError, check_range, warn
from fastnoise.fitting.habits import Group, Line, find_habits, guess_habits
from fastnoise.fitting.measures import DRAWS, Realism, RealNoise, count_errors
from fastnoise.fitting.pairs import LONGEST_LINE, corrections_among
from fastnoise.fitting.reading import Pair, Sample, Text, read_sample
from fastnoise.fitting.spelling import Spelling, split
from fastnoise.fitting.styles import Style, errors_besides_habits, fit_styles
from fastnoise.fitting.tables import make_tables
from fastnoise.fitting.tally import Tally
from fastnoise.noise.languages import Language, load_language
from fastnoise.noise.lexicon import Lexicon
from fastnoise.noise.noiser import Noiser
from fastnoise.noise.rules import Rules
from fastnoise.noise.terms import Glossary, as_terms

SMALL_SAMPLE = 200
_FEWEST_TO_HOLD_OUT = 50
_HELD_SHARE = 0.2
_MOST_HELD = 1000
_FORMAT = 1
"""Fitted rules have no endings, so older releases can read them too."""
_LARGE_SAMPLE = 20_000
"""From here on, the pairs that are held out add too little to learn everything again."""
_MOST_TO_JUDGE = 5000
"""Below that, the rules that are judged learn from so many pairs, which only understates them."""
_MOST_WITH_SHORTFALL = 10_000
_EXAMPLES = 5


class Example(NamedTuple):
    clean: str
    real: str
    made: str


@dataclass(frozen=True)
class Fit:
    """The rules, and what was found on the way. `realism` is that of "rules" and of "paper"."""

    rules: Rules
    corrected: bool
    lines: int
    """Those that were learnt from."""
    left_out: int
    habits: dict[str, float]
    """The share of lines that have each."""
    held_out: int = 0
    realism: dict[str, Realism] = field(default_factory=dict)
    examples: list[Example] = field(default_factory=list)


def fit(
    noisy: Text,
    corrected: Text | None = None,
    *,
    lang: Path | Language,
    min_count: int = 1,
    tokenized: bool = False,
    protect: str | Iterable[str] = (),
    terms: Glossary = None,
    seed: int = 1,
) -> Fit:
    """Learn a noise type from real text and its corrections, each a file or a list of lines.

    `noisy` alone may be a TSV of both or an M2 file. Without corrections, only habits are learnt.
    A word or a form enters the rules only if it is seen `min_count` times.
    """
    check_range("The minimum count", min_count, 1, 2**31)
    check_range("The seed", seed, 0, 2**64 - 1)
    language = lang if isinstance(lang, Language) else load_language(lang)
    patterns = [protect] if isinstance(protect, str) else protect
    spelling = Spelling(language, tokenized, patterns, as_terms(terms))
    sample = read_sample(noisy, corrected)
    _warn_of_other_language(sample, spelling)
    if not sample.corrected:
        return _fit_habits(sample, spelling)
    pairs = corrections_among(sample, spelling)
    if (erring := sum(pair.noisy != pair.clean for pair in pairs)) < SMALL_SAMPLE:
        warn(
            f"The sample is small: only {erring:,} of its lines have errors. The rules will miss "
            "many kinds; 1,000 such lines give good ones."
        )
    held, rest = _hold_out(pairs, seed)
    learnt = rest if held and len(pairs) >= _LARGE_SAMPLE else pairs
    rules, groups = _learn(learnt, spelling, min_count, seed, sample)
    found = Fit(rules, True, len(learnt), len(sample.pairs) - len(pairs), _habit_shares(groups))
    if not held:
        return found
    if learnt is pairs:
        rest = rest[:_MOST_TO_JUDGE]
        try:
            rules, _ = _learn(rest, spelling, min_count, seed, sample)
        except DataError:  # all that could be learnt was held out
            return found
    return _judged(found, rules, held, rest[:_MOST_TO_JUDGE], spelling, seed)


def _hold_out(pairs: list[Pair], seed: int) -> tuple[list[Pair], list[Pair]]:
    """Return some pairs to judge by, if both parts then have errors, and the others."""
    chance = random.Random(seed)
    shuffled = sorted(pairs, key=lambda _: chance.random())
    size = min(round(_HELD_SHARE * len(pairs)), _MOST_HELD)
    parts = shuffled[:size], shuffled[size:]
    have_errors = all(any(pair.noisy != pair.clean for pair in part) for part in parts)
    return parts if have_errors and len(pairs) >= _FEWEST_TO_HOLD_OUT else ([], pairs)


def _learn(
    pairs: Sequence[Pair], spelling: Spelling, min_count: int, seed: int, sample: Sample
) -> tuple[Rules, list[Group]]:
    lines = [Line(spelling.hide(pair.noisy), spelling.hide(pair.clean)) for pair in pairs]
    groups = find_habits(lines, spelling)
    tables = make_tables(Tally(lines, spelling), spelling, min_count)
    if not tables:
        return _only_habits(groups, spelling, sample), groups
    plain = _rules(spelling, tables, sample)
    noiser = spelling.noiser(plain, seed)

    def simulate(styles: list[Style], clean: Sequence[str]) -> list[str]:
        noiser._set_styles(plain._with_styles(styles)._tables.styles)
        return noiser.batch(clean, column=0)

    members = [
        (
            group,
            [
                (p.clean, p.noisy)
                for p, it in zip(pairs, lines, strict=True)
                if it.case == group.case
            ],
        )
        for group in groups
    ]
    shortfall = _shortfall(pairs, lines, spelling, min_count, seed)
    styles = fit_styles(members, simulate, errors_besides_habits(lines, spelling), shortfall)
    return plain._with_styles(styles), groups


def _shortfall(
    pairs: Sequence[Pair], lines: Sequence[Line], spelling: Spelling, min_count: int, seed: int
) -> float:
    """Tables make more errors in the text that they came from than in new text. Say how many times.

    Each half of the sample gets the noise of its own tables, and of the other half's. Tables from
    the whole know more words, which closes about a third of the gap.
    """
    if not _FEWEST_TO_HOLD_OUT <= len(pairs) <= _MOST_WITH_SHORTFALL:
        return 1
    texts = [[pair.clean for pair in pairs[half::2]] for half in (0, 1)]
    made = [0, 0]
    for half in (0, 1):
        if not (tables := make_tables(Tally(lines[half::2], spelling), spelling, min_count)):
            return 1
        noiser = spelling.noiser(Rules({"format": _FORMAT, **tables}), seed)
        for other, text in enumerate(texts):
            text = text * (_MOST_WITH_SHORTFALL // len(pairs))
            made[half != other] += sum(map(count_errors, text, noiser.batch(text, column=0)))
    return float(min(max(made[0] / max(made[1], 1), 1), 1.5) ** (2 / 3))


def _rules(spelling: Spelling, content: dict[str, Any], sample: Sample) -> Rules:
    rules = Rules({"format": _FORMAT, "language": spelling.language.code, **content})
    rules._files = (*sample.files, *spelling.language.files)
    return rules


def _only_habits(groups: Sequence[Group], spelling: Spelling, sample: Sample) -> Rules:
    if not any(group.habits for group in groups):
        raise DataError("the text shows no habit and no error that rules can hold.", sample.name)
    styles = [{"share": round(it.share, 6), "habits": it.habits} for it in groups]
    return _rules(spelling, {"styles": styles}, sample)


def _fit_habits(sample: Sample, spelling: Spelling) -> Fit:
    lines = [spelling.hide(it.noisy) for it in sample.pairs if len(it.noisy) <= LONGEST_LINE]
    groups, telling = guess_habits([line.strip(" \ufffc") for line in lines], spelling)
    if not telling:
        raise DataError(
            "without corrections, only lines of six words or more show habits, and there are none.",
            sample.name,
        )
    if telling < SMALL_SAMPLE:
        warn(f"The sample is small: only {telling:,} of its lines are long enough to show habits.")
    rules = _only_habits(groups, spelling, sample)
    return Fit(rules, False, telling, len(sample.pairs) - telling, _habit_shares(groups))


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
