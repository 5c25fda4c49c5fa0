"""A rules file's tables, adapted to text without spaces between words and to tokenised text."""

from fastnoise.noise.letters import has_unspaced
from fastnoise.noise.rules_check import LONGEST_LETTERS, NEIGHBOURS, Forms, Row, Tables

CLOSING_MARKS = ",.;:!?…،؟।"
_ANY = NEIGHBOURS.index("any")


def adapted(tables: Tables, tokenized: bool) -> Tables:
    """A word of Chinese or Japanese has no spaces around it, so it is looked for as letters."""
    words, letters = [], dict(tables.letters)
    for key, forms in tables.words:
        if len(key) <= LONGEST_LETTERS and " " not in key and has_unspaced(key):
            letters[key] = [*letters.get(key, ()), (_ANY, _ANY, forms)]
        else:
            words.append((key, forms))
    if tokenized and " " in letters:
        letters[" "] = list(map(_with_spaced_marks, letters[" "]))
    return tables._replace(words=words, letters=sorted(letters.items()))


def _with_spaced_marks(row: Row) -> Row:
    """A mark that is put between two words becomes a token of its own."""
    left, right, forms = row
    spaced: Forms = tuple(
        (f" {form}" if form[1:] == " " and form[0] in CLOSING_MARKS else form, chance)
        for form, chance in forms
    )
    return left, right, spaced
