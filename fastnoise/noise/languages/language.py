"""A language's letters, spellings and key neighbours, found by its code or read from a file."""

import hashlib
import os
from dataclasses import dataclass, field, replace

from fastnoise.errors import UsageError
from fastnoise.noise.languages.codes import resolve_code
from fastnoise.noise.languages.datafile import DataFile, is_letter, is_path, shipped
from fastnoise.noise.languages.keyboard import load_keyboard
from fastnoise.noise.languages.respellings import (
    SCRIPTS,
    Respelling,
    read_scripts,
    read_sound_alikes,
    read_transliteration,
)
from fastnoise.noise.languages.spelling import (
    CASES,
    CaseRule,
    read_case_rules,
    read_comma,
    read_marks,
    read_opening,
)

MAX_LETTERS = 1024
MAX_SPELLING = 4
_CASED_SCRIPTS = ("Armn", "Cyrl", "Grek", "Latn")
_SAME_SCRIPTS = ({"Hani", "Hans", "Hant"}, {"Hang", "Kore"}, {"Hira", "Jpan", "Kana"})
_CURE = "give a .toml file, or a code that `fastnoise languages` lists"
_KEYS = (
    *("name", "aliases", "keyboard", "alphabet", "plain", "phonetic", "upper"),
    *("script", "new_letters", "comma", "marks", *CASES),  # of format 2
    *("opening", "sound-alike", "sound_alike_weight", "transliterate", *SCRIPTS),  # of format 3
)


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
    """A hash of all that affects noise. Names, comments and the order in the files are excluded."""
    # An older pickle lacks the fields below, and reads their defaults from the class.
    comma: str = ","
    marks: tuple[str, ...] = ()
    """Patterns of the punctuation marks that belong to the spelling; see spelling.py."""
    case_rules: tuple[CaseRule, ...] = ()
    opening: str = ""
    """The marks that open a question or an exclamation."""
    sound_alikes: tuple[Respelling, ...] = ()
    sound_alike_weight: float = field(default=1, compare=False)
    """The weight of sound-alike in `robust`. Not hashed, as the signature already lists it."""
    scripts: tuple[str, ...] = ()
    """The characters unique to simplified Chinese, and those unique to traditional."""
    transliteration: tuple[Respelling, ...] = ()
    first_digest: str = field(default="", compare=False, repr=False)
    """The hash of the format 1 keys alone, which the oldest experiments' stamps contain."""
    second_digest: str = field(default="", compare=False, repr=False)
    """The same for the keys of formats 1 and 2."""
    files: tuple[str, ...] = field(default=(), compare=False, repr=False)
    """The absolute paths of the files that were read."""

    def __hash__(self) -> int:
        return hash(self.digest)

    @property
    def is_shipped(self) -> bool:
        folder = os.path.join(os.path.dirname(os.path.abspath(__file__)), "data")
        return bool(self.files) and os.path.dirname(self.files[0]) == folder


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
    alphabet, new_letters = (_letters(file, key, upper) for key in ("alphabet", "new_letters"))
    plain = file.spellings("plain", MAX_SPELLING)
    phonetic = file.spellings("phonetic", MAX_SPELLING)
    if phonetic:
        phonetic = dict(sorted((plain | phonetic).items()))
    if len({*alphabet, *new_letters, *plain, *phonetic, *upper}) > MAX_LETTERS:
        raise file.error(f"a language may have {MAX_LETTERS} letters at most")

    if keyboard is None and (usual := file.get("keyboard", "")):
        keyboard = os.path.join(os.path.dirname(file.path), usual) if is_path(usual) else usual
    layout = None if keyboard is None else load_keyboard(keyboard)
    neighbours = all_neighbours = layout.neighbours(alphabet, plain, upper) if layout else {}
    if layout and not all(map(is_letter, neighbours)):  # the older hashes leave out Indic signs
        neighbours = layout.without_signs().neighbours(alphabet, plain, upper)
    if layout and alphabet and neighbours.keys().isdisjoint(alphabet):
        raise UsageError(f"the keyboard {layout.name!r} has no letter of {name}; choose another")

    paths = [file.path, layout.path] if layout else [file.path]
    language = Language(
        code=file.stem,
        name=name,
        keyboard=layout.name if layout else None,
        alphabet=alphabet,
        plain=plain,
        phonetic=phonetic,
        upper=upper,
        neighbours=neighbours,
        # Georgian has capitals in Unicode, but only for headings: they are no title case.
        cased=any(letter.title() != letter for letter in alphabet)
        or (not alphabet and file.get("script", "").title() in _CASED_SCRIPTS),
        digest=_digest(alphabet, plain, phonetic, upper, neighbours),
        files=tuple(map(os.path.abspath, paths)),
    )
    return _with_format_3(_with_format_2(language, file, new_letters), file, all_neighbours)


def _with_format_2(language: Language, file: DataFile, new_letters: str) -> Language:
    later = replace(
        language,
        alphabet="".join(sorted({*language.alphabet, *new_letters})),
        comma=read_comma(file),
        marks=read_marks(file),
        case_rules=read_case_rules(file),
    )
    if later == language:
        return language
    rules = list(map(tuple, later.case_rules))
    digest = _digest(language.digest, later.alphabet, later.comma, later.marks, rules)
    return replace(later, digest=digest, first_digest=language.digest)


def _with_format_3(language: Language, file: DataFile, neighbours: dict[str, str]) -> Language:
    later = replace(
        language,
        neighbours=neighbours,
        opening=read_opening(file),
        sound_alikes=read_sound_alikes(file),
        sound_alike_weight=file.weight("sound_alike_weight"),
        scripts=read_scripts(file),
        transliteration=read_transliteration(file),
    )
    if later == language:
        return language
    rows = [list(map(tuple, each)) for each in (later.sound_alikes, later.transliteration)]
    return replace(
        later,
        digest=_digest(language.digest, neighbours, later.opening, later.scripts, rows),
        first_digest=language.first_digest or language.digest,
        second_digest=language.digest,
    )


def _digest(*content: object) -> str:
    return hashlib.sha256(ascii(content).encode()).hexdigest()[:12]


def _letters(file: DataFile, key: str, upper: dict[str, str]) -> str:
    lower = {capital: letter for letter, capital in upper.items()}
    letters = {lower.get(c, c.lower()) for c in "".join(file.get(key, "").split())}
    for letter in sorted(letters):
        if not is_letter(letter):
            raise file.error(f"{letter!r} in `{key}` is not a letter of one code point")
    return "".join(sorted(letters))


def _find(tag: str) -> str:
    paths = shipped("data")
    if tag in paths:
        return paths[tag]
    if not (code := resolve_code(tag)):
        raise UsageError(f"unknown language {tag!r}; {_CURE}")
    # A second script has a file of its own: sr-Latn-RS is sr-latn.
    if (name := f"{code.language}-{code.script.lower()}") in paths:
        return paths[name]
    scripts = {code.script, (resolve_code(code.language) or code).script}
    is_usual = len(scripts) == 1 or any(scripts <= same for same in _SAME_SCRIPTS)
    if code.language in paths and is_usual:
        return paths[code.language]
    script = "" if is_usual else f" in the script {code.script}"
    raise UsageError(f"no language file for {code.name}{script}; {_CURE}")
