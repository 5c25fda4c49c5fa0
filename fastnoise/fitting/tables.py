"""From a tally to the tables of a rules file.

Every error that was seen has a weight of 1, which is shared out. A word seen n times keeps
n / (n + TRUST) of it for its own forms, and passes the rest to the letters that changed. There, the
rule for the exact neighbours keeps all but DOUBT of its weight, and passes that to the rule for
their classes, which does the same for the rule without neighbours. A rule's chance is its weight
over the places where it could have acted, so the tables make about as many errors as were seen.
"""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from fastnoise.fitting.alignment import changed_runs, is_close
from fastnoise.fitting.places import count_keys
from fastnoise.fitting.spelling import Spelling
from fastnoise.fitting.tally import Piece, Tally
from fastnoise.noise import rules_check as limits
from fastnoise.noise.rules_check import LETTER_CASES, WORD_KINDS, is_letter, is_plain_text, is_word

TRUST = 2.5
PHRASE_TRUST = 1.0
DOUBT = 0.5
_SURE = 5
"""A word that is seen this often and never mistyped is listed too, to spare it."""
_LONGEST_KEY, _LONGEST_FORM = 4, 6
_FEWEST_ODD = 2
_GENERAL = 3
"""A rule of up to so many characters in all tells nothing about any one word."""
_FEWEST_PLACES = 1.0
"""Added to a rule's places, so that one that was seen once is not certain."""

Place = tuple[str, str, str]
"""A rule's key, between its neighbours."""
_Weights = defaultdict[Place, defaultdict[str, float]]


def make_tables(tally: Tally, spelling: Spelling, min_count: int) -> dict[str, Any]:
    counts = tally.words + tally.count_phrases()
    words = _word_table(tally, counts, min_count)
    unlisted = {word: TRUST / (counts[word] + TRUST) for word in words}
    pieces: dict[Piece, float] = {**tally.gaps}
    errors = [
        (piece, form, float(times), times)
        for piece, forms in tally.gap_forms.items()
        for form, times in forms.items()
    ]
    for word, times in tally.words.items():
        pieces["non-letter", word, "non-letter"] = times * unlisted.get(word, 1)
    for key, forms in tally.forms.items():
        for form, times in forms.items():
            weight = times * (unlisted[key] if form in words.get(key, ()) else 1)
            joiners = [each for each in ("", "-") if key.replace(" ", each) == form != key]
            if joiners:
                errors.append((("letter", " ", "letter"), joiners[0], weight, times))
            elif " " not in key and form and is_close(spelling.bare(key), spelling.bare(form)):
                errors.append((("non-letter", key, "non-letter"), form, weight, times))
    weights = _share_out(_changes(errors, spelling, min_count))
    tables = {
        "capitals": _capitals(tally.cases),
        "words": words,
        "letters": _letter_table(weights, _count_places(pieces, weights)),
    }
    return {name: table for name, table in tables.items() if table}


def _is_fit(text: str) -> bool:
    """Whether a rules file may hold it."""
    is_tidy = is_plain_text(text) and unicodedata.is_normalized("NFC", text)
    return is_tidy and len(text) <= limits.LONGEST_TEXT and not any(map(str.isdigit, text))


def _rounded(chances: Mapping[str, float]) -> dict[str, float]:
    """The likeliest forms first, with three digits, which add up to 1 at most."""
    ranked = sorted(chances.items(), key=lambda pair: (-pair[1], pair[0]))[: limits.MOST_FORMS]
    scale = min(1, 0.995 / sum(chances.values()))
    return {form: float(f"{max(chance * scale, 1e-6):.3g}") for form, chance in ranked}


def _word_table(tally: Tally, counts: Counter[str], min_count: int) -> dict[str, dict[str, float]]:
    table: dict[str, dict[str, float]] = {}
    telling = [(-n, key) for key, n in counts.items() if n >= _SURE or key in tally.forms]
    for _, key in sorted(telling):
        count = counts[key]
        if count < min_count or len(table) == limits.MOST_WORDS:
            break
        seen: Mapping[str, int] = tally.forms.get(key, {})
        forms = {form: n for form, n in seen.items() if n >= min_count and _is_fit(form)}
        if " " in key:
            chances = {form: n / (count + PHRASE_TRUST) for form, n in forms.items()}
        else:
            forms[key] = forms.get(key, 0) + count - sum(seen.values())
            chances = {form: n / (count + TRUST) for form, n in forms.items() if n}
        is_telling = chances.keys() - {key} or (chances and count >= _SURE)
        if is_telling and _is_fit(key) and all(map(is_word, key.split(" "))):
            table[key] = _rounded(chances)
    return dict(sorted(table.items()))


def _capitals(cases: Mapping[str, Counter[str]]) -> dict[str, dict[str, float]]:
    return {
        kind: _rounded({case: seen[case] / (seen.total() + 1) for case in changed})
        for kind in WORD_KINDS
        if (seen := cases.get(kind)) and (changed := [c for c in LETTER_CASES if seen[c]])
    }


def _exact(piece: Piece, start: int, stop: int) -> Place:
    left, text, right = piece
    return text[start - 1] if start else left, text[start:stop], text[stop : stop + 1] or right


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


def _changes(
    errors: Iterable[tuple[Piece, str, float, int]], spelling: Spelling, min_count: int
) -> _Weights:
    """Sum the errors' weights by what changed, and between which exact neighbours."""
    found = []
    seen: Counter[tuple[str, str]] = Counter()
    for piece, form, weight, times in errors:
        for start, stop, new in _runs(piece[1], form, spelling):
            left, key, right = place = _exact(piece, start, stop)
            is_mixed = any(map(str.isalpha, key)) and not is_word(f"a{key}a")
            is_short = len(key) <= _LONGEST_KEY and len(new) <= _LONGEST_FORM
            if is_short and not is_mixed and all(map(_is_fit, (left, key, right, new))):
                found.append((place, new, weight))
                seen[key, new] += times
    weights: _Weights = defaultdict(lambda: defaultdict(float))
    for place, new, weight in found:
        least = min_count if len(place[1] + new) > _GENERAL else 1
        if seen[place[1], new] >= max(least, _FEWEST_ODD * _is_odd(place[1], new)):
            weights[place][new] += weight
    return weights


def _is_odd(key: str, form: str) -> bool:
    """Whether a change puts a sign or a syllable where none was, which seldom suits other words."""
    if key.strip() and not any(map(is_letter, key)):
        return False
    signs = {each for each in form if not is_letter(each)} - {*key, " "}
    return bool(signs) or (len(form) > len(key) + 1 and len(set(form)) > 1)


def _runs(clean: str, typed: str, spelling: Spelling) -> Iterator[tuple[int, int, str]]:
    """A run in which only diacritics change counts letter by letter."""
    for start, stop, new in changed_runs(clean, typed):
        old = clean[start:stop]
        if len(old) == len(new) and spelling.bare(old) == spelling.bare(new):
            yield from ((at, at + 1, it) for at, it in enumerate(new, start) if it != clean[at])
        else:
            yield start, stop, new


def _share_out(exact: _Weights) -> _Weights:
    weights: _Weights = defaultdict(lambda: defaultdict(float))
    level = exact
    for widen in (_by_class, lambda place: ("any", place[1], "any")):
        wider: _Weights = defaultdict(lambda: defaultdict(float))
        for place, forms in level.items():
            for form, weight in forms.items():
                # Beyond its own surroundings, people do not split a word or add several letters.
                is_bound = is_word(place[1]) and (" " in form or len(form) > len(place[1]) + 1)
                is_drawn_out = len(set(form)) == 1 and level is exact
                passed = 0 if is_bound and not is_drawn_out else DOUBT * min(weight, 1)
                weights[place][form] += weight - passed
                if passed:
                    wider[widen(place)][form] += passed
        level = wider
    for place, forms in level.items():
        weights[place].update(forms)
    return weights


def _count_places(pieces: Mapping[Piece, float], weights: _Weights) -> Mapping[Place, float]:
    exact = count_keys(pieces, {key for _, key, _ in weights})
    places: defaultdict[Place, float] = defaultdict(float)
    for place, times in exact:
        for each in {place, _by_class(place), ("any", place[1], "any")}:
            places[each] += times
    return places


def _letter_table(weights: _Weights, places: Mapping[Place, float]) -> dict[str, Any]:
    """If there are too many rows, those of the most weight stay."""
    table: defaultdict[str, list[dict[str, Any]]] = defaultdict(list)
    ranked = sorted(weights, key=lambda place: (-sum(weights[place].values()), place))
    for place in ranked[: limits.MOST_ROWS]:
        left, key, right = place
        if len(table[key]) < limits.MOST_ROWS_A_KEY:
            chances = {it: w / (places[place] + _FEWEST_PLACES) for it, w in weights[place].items()}
            sides = {"left": left, "right": right} if left != "any" else {}
            table[key].append(sides | {"to": _rounded(chances)})
    return dict(sorted(table.items()))
