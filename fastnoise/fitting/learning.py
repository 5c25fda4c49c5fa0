"""From pairs of lines to rules: habits, tables, and styles that make the right number of errors."""

from collections.abc import Sequence
from typing import Any

from fastnoise.errors import DataError
from fastnoise.fitting.habits import Group, Line, find_habits
from fastnoise.fitting.measures import count_errors
from fastnoise.fitting.progress import Progress
from fastnoise.fitting.reading import Pair, Sample, detokenized
from fastnoise.fitting.spelling import Spelling
from fastnoise.fitting.styles import Style, errors_besides_habits, fit_styles
from fastnoise.fitting.tables import make_tables
from fastnoise.fitting.tokenized import with_tokenized_rows
from fastnoise.noise.rules import Rules

_FORMAT = 1
"""Fitted rules have no endings, so older releases can read them too."""
_FEWEST_WITH_SHORTFALL, _MOST_WITH_SHORTFALL = 50, 10_000


def learn(
    pairs: Sequence[Pair],
    spelling: Spelling,
    min_count: int,
    seed: int,
    sample: Sample,
    progress: Progress,
) -> tuple[Rules, list[Group]]:
    if sample.is_tokenized:
        pairs = list(map(detokenized, pairs))
    lines = [Line(spelling.hide(pair.noisy), spelling.hide(pair.clean)) for pair in pairs]
    progress("finding habits", 0, 1)
    groups = find_habits(lines, spelling)
    tables = make_tables(lines, spelling, min_count, progress)
    if not tables:
        return only_habits(groups, spelling, sample), groups
    if sample.is_tokenized and "letters" in tables:
        tables["letters"] = with_tokenized_rows(tables["letters"])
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
    """Return how many times more errors the tables make in their training text than in new text.

    Each half of the sample is noised with its own tables and with the other half's. Tables from the
    whole sample know more words, which closes about a third of the gap.
    """
    if not _FEWEST_WITH_SHORTFALL <= len(pairs) <= _MOST_WITH_SHORTFALL:
        return 1
    texts = [[pair.clean for pair in pairs[half::2]] for half in (0, 1)]
    made = [0, 0]
    for half in (0, 1):
        if not (tables := make_tables(lines[half::2], spelling, min_count)):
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


def only_habits(groups: Sequence[Group], spelling: Spelling, sample: Sample) -> Rules:
    if not any(group.habits for group in groups):
        raise DataError("the text has no habits or errors that rules can express.", sample.name)
    styles = [{"share": round(it.share, 6), "habits": it.habits} for it in groups]
    return _rules(spelling, {"styles": styles}, sample)
