"""The parts of a test set that `--by` gives figures for."""

from bisect import bisect_left
from collections.abc import Sequence

from fastnoise.errors import UsageError
from fastnoise.evaluate.sets import NoisySets
from fastnoise.metrics.text_checks import space_out

LENGTH = "length"
MAX_SLICES = 250
_LONGEST = (5, 10, 20, 40)
_LENGTHS = ("1-5 words", "6-10 words", "11-20 words", "21-40 words", "over 40 words")


def slice_rows(sets: NoisySets, fields: Sequence[str]) -> dict[str, dict[str, list[int]]]:
    """Return the rows of the grid by field and value. A set of many languages is cut by those."""
    slices = {sets.lang_field: sets.languages} if sets.lang_field else {}
    for field in (field for field in fields if field not in slices):
        rows: dict[str, list[int]] = {}
        if field.lower() == LENGTH and field not in sets.sentences.source.fields:
            lengths = (len(space_out(line).split()) for line in sets.grid[:, 0])
            values = [_LENGTHS[bisect_left(_LONGEST, words)] for words in lengths]
            order = [value for value in _LENGTHS if value in values]
        else:
            values = [" ".join(it.split()) or "(empty)" for it in sets.sentences.field(field)]
            order = sorted(set(values))
        if len(order) > MAX_SLICES:
            raise UsageError(
                f"The field {field!r} has {len(order):,} values, and --by takes {MAX_SLICES} at "
                "most; name a field that groups the sentences."
            )
        for row, value in enumerate(values):
            rows.setdefault(value, []).append(row)
        slices[field] = {value: rows[value] for value in order}
    return slices
