"""From errors to the [letters] table.

An error's weight is split by back-off. The rule for its exact neighbours passes a share DOUBT to
the rule for the neighbours' classes, which does the same for the rule without neighbours. A rule
that would reveal a rare word passes on all its weight. If [words] cannot store an error, a rule
with one more letter on each side takes a share first, so it applies to words with the same stem.

A rule's probability is its weight divided by the number of places where it could apply, so the
table makes about as many errors as were seen.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from fastnoise.fitting.alignment import changed_runs
from fastnoise.fitting.forms import is_storable, rounded
from fastnoise.fitting.places import count_keys
from fastnoise.fitting.privacy import SharedText
from fastnoise.fitting.spelling import Spelling
from fastnoise.fitting.tally import Piece
from fastnoise.noise.rules_check import MOST_ROWS, MOST_ROWS_A_KEY, is_letter, is_word

DOUBT = 0.6
_STEM_SHARE = 0.5
_LONGEST_KEY, _LONGEST_FORM = 4, 6
_FEWEST_ODD = 2
_FEWEST_PLACES = 1.0
"""Smoothing: added to a rule's count of places, so a rule seen once has a probability below 1."""

Place = tuple[str, str, str]
"""A rule's key, between its neighbours."""
_Weights = defaultdict[Place, defaultdict[str, float]]


class Error(NamedTuple):
    piece: Piece
    form: str
    weight: float
    times: int


class _Change(NamedTuple):
    """The part of an error that one rule can make."""

    error: Error
    start: int
    stop: int
    new: str

    @property
    def place(self) -> Place:
        (left, text, right), start, stop = self.error.piece, self.start, self.stop
        return text[start - 1] if start else left, text[start:stop], text[stop : stop + 1] or right

    def widened(self) -> "_Change":
        text = self.error.piece[1]
        start, stop = max(self.start - 1, 0), min(self.stop + 1, len(text))
        new = text[start : self.start] + self.new + text[self.stop : stop]
        return _Change(self.error, start, stop, new)


def letter_table(
    errors: Iterable[Error], pieces: Mapping[Piece, float], spelling: Spelling, shared: SharedText
) -> dict[str, Any]:
    """Build the table. If there are too many rows, keep those with the most weight."""
    weights = _share_out(_changes(errors, spelling), shared)
    places: defaultdict[Place, float] = defaultdict(float)
    for place, times in count_keys(pieces, {key for _, key, _ in weights}):
        for each in {place, _by_class(place), _anywhere(place)}:
            places[each] += times
    table: defaultdict[str, list[dict[str, Any]]] = defaultdict(list)
    ranked = sorted(weights, key=lambda place: (-sum(weights[place].values()), place))
    for place in ranked[:MOST_ROWS]:
        left, key, right = place
        if len(table[key]) < MOST_ROWS_A_KEY:
            chances = {it: w / (places[place] + _FEWEST_PLACES) for it, w in weights[place].items()}
            sides = {"left": left, "right": right} if left != "any" else {}
            table[key].append(sides | {"to": rounded(chances)})
    return dict(sorted(table.items()))


def _changes(errors: Iterable[Error], spelling: Spelling) -> list[_Change]:
    found = []
    seen: Counter[tuple[str, str]] = Counter()
    for error in errors:
        for start, stop, new in _runs(error.piece[1], error.form, spelling):
            left, key, right = (change := _Change(error, start, stop, new)).place
            is_mixed = any(map(str.isalpha, key)) and not is_word(f"a{key}a")
            is_short = len(key) <= _LONGEST_KEY and len(new) <= _LONGEST_FORM
            if is_short and not is_mixed and all(map(is_storable, (left, key, right, new))):
                found.append((change, key))
                seen[key, new] += error.times
    return [it for it, key in found if seen[key, it.new] >= _FEWEST_ODD or not _is_odd(key, it.new)]


def _runs(clean: str, typed: str, spelling: Spelling) -> Iterator[tuple[int, int, str]]:
    """A run in which only diacritics change counts letter by letter."""
    for start, stop, new in changed_runs(clean, typed):
        old = clean[start:stop]
        if len(old) == len(new) and spelling.bare(old) == spelling.bare(new):
            yield from ((at, at + 1, it) for at, it in enumerate(new, start) if it != clean[at])
        else:
            yield start, stop, new


def _is_odd(key: str, form: str) -> bool:
    """Whether a change adds a non-letter, which seldom generalises to other words."""
    if key.strip() and not any(map(is_letter, key)):
        return False
    return bool({each for each in form if not is_letter(each)} - {*key, " "})


def _share_out(changes: list[_Change], shared: SharedText) -> _Weights:
    stems = [it.widened() if it.error.weight >= 1 else it for it in changes]
    may_store = shared.letters_among({text for it in changes + stems for text in _texts(it)})
    weights, level = _no_weights(), _no_weights()
    for change, stem in zip(changes, stems, strict=True):
        weight = change.error.weight
        if stem != change and is_word(stem.place[1]) and may_store.issuperset(_texts(stem)):
            weights[stem.place][stem.new] += _STEM_SHARE * weight
            weight *= 1 - _STEM_SHARE
        if change.place[1] in may_store and change.new in may_store:
            level[change.place][change.new] += weight
    for widen in (_by_class, _anywhere):
        wider = _no_weights()
        for place, forms in level.items():
            is_stored = _spelt(place) in may_store
            for form, weight in forms.items():
                # Splitting a word or adding several letters does not generalise to other contexts.
                is_bound = is_word(place[1]) and (" " in form or len(form) > len(place[1]) + 1)
                is_drawn_out = len(set(form)) == 1 and widen is _by_class
                passed = DOUBT * min(weight, 1) if is_stored else weight
                if is_drawn_out or not is_bound:
                    wider[widen(place)][form] += passed
                    weight -= passed
                if is_stored:
                    weights[place][form] += weight
        level = wider
    for place, forms in level.items():
        weights[place].update(forms)
    return weights


def _no_weights() -> _Weights:
    return defaultdict(lambda: defaultdict(float))


def _texts(change: _Change) -> tuple[str, str, str]:
    """Return the strings that the rule with exact neighbours would reveal."""
    place = change.place
    return place[1], _spelt(place), change.new


def _spelt(place: Place) -> str:
    """Return the key with its literal neighbours, without class names such as "letter"."""
    left, key, right = place
    return ("" if left[1:] else left) + key + ("" if right[1:] else right)


def _by_class(place: Place) -> Place:
    key = place[1]
    if is_letter(key[0]) or is_letter(key[-1]):
        names = [it if it[1:] else "letter" if is_letter(it) else "non-letter" for it in place[::2]]
    else:
        names = [
            it if it[1:] else "letter" if is_letter(it) else "space" if it.isspace() else "other"
            for it in place[::2]
        ]
    return names[0], key, names[1]


def _anywhere(place: Place) -> Place:
    return "any", place[1], "any"
