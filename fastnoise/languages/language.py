"""A language's letters, spellings and key neighbours, found by its code or read from a file."""

import hashlib
import os
from dataclasses import dataclass

from fastnoise.errors import UsageError
from fastnoise.languages.codes import resolve_code
from fastnoise.languages.datafile import DataFile, is_letter, is_path, shipped
from fastnoise.languages.keyboard import load_keyboard

MAX_LETTERS = 1024
MAX_SPELLING = 4
_KEYS = ("name", "aliases", "keyboard", "alphabet", "plain", "phonetic", "upper")


@dataclass(frozen=True)
class Language:
    """Every letter here is one code point, lower-case and in NFC."""

    code: str
    name: str
    keyboard: str | None
    alphabet: str
    plain: dict[str, str]
    """Marked letters and their spellings without the marks."""
    phonetic: dict[str, str]
    """A respelling for every letter of `plain`, or empty where the language has no such habit."""
    upper: dict[str, str]
    """Exceptions to Unicode's simple case mapping."""
    neighbours: dict[str, str]
    """Each letter, and the letters that the keys around it type."""
    cased: bool
    digest: str
    """A hash of all that affects noise, and so of no name, comment or order in the files."""

    def __hash__(self) -> int:
        return hash(self.digest)


def language_codes() -> list[str]:
    """List the shipped languages."""
    return list(shipped("data"))


def load_language(
    lang: str | os.PathLike[str], keyboard: str | os.PathLike[str] | None = None
) -> Language:
    """Load a language by its code (lv, LV, lav, lv-LV) or from the user's own TOML file.

    `keyboard`, a name or a file, replaces the language's usual layout.
    """
    file = DataFile(lang if is_path(lang) else _find(str(lang)), _KEYS)
    name = file.get("name", file.stem)
    upper = file.spellings("upper", 1)
    alphabet = _alphabet(file, upper)
    plain = file.spellings("plain", MAX_SPELLING)
    phonetic = file.spellings("phonetic", MAX_SPELLING)
    if phonetic:
        phonetic = dict(sorted((plain | phonetic).items()))
    if len({*alphabet, *plain, *phonetic, *upper}) > MAX_LETTERS:
        raise file.error(f"a language may have {MAX_LETTERS} letters at most")

    if keyboard is None and (usual := file.get("keyboard", "")):
        keyboard = os.path.join(os.path.dirname(file.path), usual) if is_path(usual) else usual
    layout = None if keyboard is None else load_keyboard(keyboard)
    neighbours = layout.neighbours(alphabet, plain, upper) if layout else {}
    if layout and alphabet and neighbours.keys().isdisjoint(alphabet):
        raise UsageError(f"the keyboard {layout.name!r} has no letter of {name}; choose another")

    content = ascii((alphabet, plain, phonetic, upper, neighbours))
    return Language(
        code=file.stem,
        name=name,
        keyboard=layout.name if layout else None,
        alphabet=alphabet,
        plain=plain,
        phonetic=phonetic,
        upper=upper,
        neighbours=neighbours,
        # Georgian has capitals in Unicode, but only for headings: they are no title case.
        cased=any(letter.title() != letter for letter in alphabet),
        digest=hashlib.sha256(content.encode()).hexdigest()[:12],
    )


def _alphabet(file: DataFile, upper: dict[str, str]) -> str:
    lower = {capital: letter for letter, capital in upper.items()}
    letters = {lower.get(c, c.lower()) for c in "".join(file.get("alphabet", "").split())}
    for letter in sorted(letters):
        if not is_letter(letter):
            raise file.error(f"{letter!r} in `alphabet` is not a letter of one code point")
    return "".join(sorted(letters))


def _find(tag: str) -> str:
    paths = shipped("data")
    if tag in paths:
        return paths[tag]
    if code := resolve_code(tag):
        # A second script has a file of its own: sr-Latn-RS is sr-latn.
        for name in (f"{code.language}-{code.script.lower()}", code.language):
            if name in paths:
                return paths[name]
    problem = f"no language file for {code.name}" if code else f"unknown language {tag!r}"
    raise UsageError(f"{problem}; give a .toml file or one of {', '.join(paths)}")
