"""From pairs of lines to the tables of a rules file.

Every error that was seen has a weight of 1. A word seen n times keeps n / (n + TRUST) of it for
its own forms, and passes the rest to the rules for letters. A form that is too rare to be stored
passes all of it.
"""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain
from typing import Any

from fastnoise.fitting.alignment import is_close
from fastnoise.fitting.forms import is_storable, rounded
from fastnoise.fitting.habits import Line
from fastnoise.fitting.letter_rules import Error, letter_table
from fastnoise.fitting.privacy import SharedText
from fastnoise.fitting.progress import Progress, no_progress, tracked
from fastnoise.fitting.spelling import Spelling
from fastnoise.fitting.tally import Piece, Tally
from fastnoise.noise.rules_check import LETTER_CASES, MOST_WORDS, WORD_KINDS, is_word

TRUST = 2.5
PHRASE_TRUST = 1.0
_SURE = 5
"""A word seen this often and never mistyped is listed too, so that letter rules seldom hit it."""

_Words = dict[str, dict[str, float]]


def make_tables(
    lines: Sequence[Line], spelling: Spelling, min_count: int, progress: Progress = no_progress
) -> dict[str, Any]:
    tally = Tally(tracked(lines, "counting errors", progress), spelling)
    shared = SharedText(tracked(lines, "making the rules", progress), spelling, min_count)
    counts = tally.words + tally.count_phrases()
    words = _word_table(tally, counts, shared)
    unlisted = {word: TRUST / (counts[word] + TRUST) for word in words}
    errors = _errors(tally, words, unlisted, spelling)
    tables = {
        "capitals": _capitals(tally.cases),
        "words": words,
        "letters": letter_table(errors, _pieces(tally, unlisted), spelling, shared),
    }
    return {name: table for name, table in tables.items() if table}


def _word_table(tally: Tally, counts: Counter[str], shared: SharedText) -> _Words:
    table: _Words = {}
    telling = [key for key, n in counts.items() if n >= _SURE or key in tally.forms]
    may_store = shared.phrases_among(chain(telling, *tally.forms.values()))
    for key in sorted(may_store.intersection(telling), key=lambda key: (-counts[key], key)):
        count = counts[key]
        seen: Mapping[str, int] = tally.forms.get(key, {})
        forms = {form: n for form, n in seen.items() if form in may_store and is_storable(form)}
        if " " in key:
            chances = {form: n / (count + PHRASE_TRUST) for form, n in forms.items()}
        else:
            forms[key] = forms.get(key, 0) + count - sum(seen.values())
            chances = {form: n / (count + TRUST) for form, n in forms.items() if n}
        is_telling = chances.keys() - {key} or (chances and count >= _SURE)
        if is_telling and is_storable(key) and all(map(is_word, key.split(" "))):
            table[key] = rounded(chances)
        if len(table) == MOST_WORDS:
            break
    return dict(sorted(table.items()))


def _capitals(cases: Mapping[str, Counter[str]]) -> dict[str, dict[str, float]]:
    return {
        kind: rounded({case: seen[case] / (seen.total() + 1) for case in changed})
        for kind in WORD_KINDS
        if (seen := cases.get(kind)) and (changed := [c for c in LETTER_CASES if seen[c]])
    }


def _pieces(tally: Tally, unlisted: Mapping[str, float]) -> Mapping[Piece, float]:
    """Return the words and gaps on which the rules for letters can act, and how often."""
    pieces: dict[Piece, float] = {**tally.gaps}
    spaces = pieces.pop(("letter", " ", "letter"), 0) / (tally.words.total() or 1)
    for word, times in tally.words.items():
        pieces["non-letter", word, "non-letter"] = times * unlisted.get(word, 1)
        space = word[-1], " ", "letter"
        pieces[space] = pieces.get(space, 0) + times * spaces
    return pieces


def _errors(
    tally: Tally, words: _Words, unlisted: Mapping[str, float], spelling: Spelling
) -> Iterator[Error]:
    for piece, forms in tally.gap_forms.items():
        yield from (Error(piece, form, times, times) for form, times in forms.items())
    for key, forms in tally.forms.items():
        for form, times in forms.items():
            weight = times * (unlisted[key] if form in words.get(key, ()) else 1)
            joiners = [each for each in ("", "-") if key.replace(" ", each) == form != key]
            if joiners:
                yield Error((key.partition(" ")[0][-1], " ", "letter"), joiners[0], weight, times)
            elif " " not in key and form and is_close(spelling.bare(key), spelling.bare(form)):
                yield Error(("non-letter", key, "non-letter"), form, weight, times)
