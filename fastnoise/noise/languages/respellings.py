"""A language file's tables for sound-alike and transliterate.

A key is lower-case letters, with `_` for the edge of a word.
"""

from typing import NamedTuple

from fastnoise.noise.languages.datafile import DataFile

MAX_ROWS = 50_000
MAX_SIZE = 16
_USUAL_FORMS = str.maketrans("’‐‑", "'--")
SCRIPTS = ("simplified", "traditional")


class Respelling(NamedTuple):
    letters: str
    new: str
    chance: float


def read_sound_alikes(file: DataFile) -> tuple[Respelling, ...]:
    table: dict[str, object] = file.get("sound-alike", {})
    rows = []
    for letters, forms in table.items():
        if not isinstance(forms, dict):
            raise file.error(f"{letters!r} in [sound-alike] must be a table, such as {{ v = 0.3 }}")
        for new, chance in forms.items():
            if type(chance) not in (int, float) or not 0 < chance <= 1:
                raise file.error(f"{letters!r} in [sound-alike] needs chances over 0, up to 1")
            rows.append(Respelling(letters, new, float(chance)))
    return _checked(file, "sound-alike", rows)


def read_transliteration(file: DataFile) -> tuple[Respelling, ...]:
    table: dict[str, str] = file.get("transliterate", {})
    return _checked(file, "transliterate", [Respelling(*row, 1) for row in table.items()])


def read_scripts(file: DataFile) -> tuple[str, ...]:
    """Return the characters unique to simplified Chinese, and those unique to traditional."""
    scripts = tuple("".join(sorted("".join(file.get(key, "").split()))) for key in SCRIPTS)
    return scripts if any(scripts) else ()


def _checked(file: DataFile, key: str, rows: list[Respelling]) -> tuple[Respelling, ...]:
    """Sort the rows by their first letters, and those of one letter with the longest first."""
    if len(rows) > MAX_ROWS:
        raise file.error(f"[{key}] may have {MAX_ROWS:,} spellings at most")
    for pattern, new, _ in rows:
        letters = pattern.removeprefix("_").removesuffix("_")
        if not (_fits(letters) and "_" not in letters and "" < letters[:1] <= "\uffff"):
            raise file.error(f"{pattern!r} in [{key}] must be 1 to {MAX_SIZE} lower-case letters")
        if not (isinstance(new, str) and _fits(new) and new != letters):
            raise file.error(
                f"{pattern!r} in [{key}] must map to up to {MAX_SIZE} other lower-case letters"
            )
    return tuple(sorted(rows, key=_rank))


def _rank(row: Respelling) -> tuple[str, int, Respelling]:
    return row.letters.lstrip("_")[0].translate(_USUAL_FORMS), -len(row.letters), row


def _fits(text: str) -> bool:
    return len(text) <= MAX_SIZE and text.isprintable() and " " not in text and text == text.lower()
