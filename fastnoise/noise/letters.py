"""A language's lower-case tables, extended to the capitals as the core wants them."""

import re
from collections.abc import Mapping

from fastnoise._core.enums import Table
from fastnoise.noise.languages import Language

# Latin letters with their Cyrillic and Greek homoglyphs, which differ between the two cases.
_TWINS = (
    "aа cс eе iі jј oоο pрρ sѕ vν xх yу "
    "AАΑ BВΒ CС EЕΕ HНΗ IІΙ JЈ KКΚ MМΜ NΝ OОΟ PРΡ SЅ TТΤ XХΧ YΥ ZΖ"
)
LOOK_ALIKES = {letter: twins.replace(letter, "") for twins in _TWINS.split() for letter in twins}
UNSPACED = "\u0e00-\u109f\u1780-\u17ff\u3005-\u30ff\u3400-\u9fff\uf900-\ufaff\uff66-\uff9f"
"""The scripts without spaces between words, as in src/common/alphabet.pxd."""


def has_unspaced(text: str) -> bool:
    return not text.isascii() and re.search(f"[{UNSPACED}]", text) is not None


def marked_forms(language: Language) -> dict[str, str]:
    """Map each plain letter to its forms with diacritics in the alphabet, as a to ā."""
    forms: dict[str, str] = {}
    for marked, plain in sorted(language.plain.items()):
        if len(plain) == 1 and marked in language.alphabet:
            forms[plain] = forms.get(plain, "") + marked
    return forms


def letter_tables(language: Language) -> dict[Table, dict[str, str]]:
    return {
        Table.NEIGHBOURS: _choices(language.neighbours, language),
        Table.MARKED_FORMS: _choices(marked_forms(language), language),
        Table.LOOK_ALIKES: LOOK_ALIKES,
        Table.PLAIN_SPELLING: _spellings(language.plain, language),
        Table.PHONETIC_SPELLING: _spellings(language.phonetic, language),
    }


def _capital(letter: str, language: Language) -> str:
    """Return "" for a letter with no capital of its own, such as the final sigma."""
    if letter in language.upper:
        return language.upper[letter]
    capital = "ẞ" if letter == "ß" else letter.upper()
    return capital if capital != letter and capital.lower() == letter else ""


def _choices(table: Mapping[str, str], language: Language) -> dict[str, str]:
    capitals = {
        _capital(letter, language): "".join(_capital(each, language) for each in choices)
        for letter, choices in table.items()
    }
    return {letter: each for letter, each in {**capitals, **table}.items() if letter and each}


def _spellings(table: Mapping[str, str], language: Language) -> dict[str, str]:
    if not table:
        return {}
    # In Turkish, ı is respelt but its capital I is not, and İ is respelt but its small i is not.
    capitals = {capital: letter.upper() for letter, capital in language.upper.items()}
    for letter, spelling in table.items():
        capitals[_capital(letter, language)] = spelling[0].upper() + spelling[1:]
    return {key: each for key, each in {**capitals, **table}.items() if key and key != each}
