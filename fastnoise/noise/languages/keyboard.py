"""Keyboard layouts, and the letters that a slip of the finger gives on them."""

import os
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass, replace

from fastnoise.errors import UsageError
from fastnoise.noise.languages.datafile import DataFile, is_key, is_letter, is_path, shipped

MAX_KEYS = 256

Place = tuple[int, float]
"""A key's row, and its distance from the left edge in key widths."""


@dataclass(frozen=True)
class Keyboard:
    name: str
    keys: dict[Place, str]
    """What each key types alone, followed by the letters it types with AltGr or Shift."""
    shifted: dict[Place, str]
    """The Shift layer of a script without case."""
    path: str = ""

    def neighbours(
        self, alphabet: str, plain: Mapping[str, str], upper: Mapping[str, str]
    ) -> dict[str, str]:
        """Map each letter, and each Indic sign, to those that the adjacent keys type."""

        def capital(letter: str) -> str:
            return upper.get(letter) or letter.upper()

        printed = "".join([*self.keys.values(), *self.shifted.values()])
        found = {}
        for letter in sorted(filter(is_key, {*printed, *alphabet, *plain})):
            # Greek has two keys for one capital sigma; trading them would be no edit in capitals.
            slips = {s for s in self._slips(letter, plain) if capital(s) != capital(letter)}
            if slips:
                found[letter] = "".join(sorted(slips))
        return found

    def without_signs(self) -> "Keyboard":
        def blanked(layer: dict[Place, str]) -> dict[Place, str]:
            return {
                place: "".join("_" if is_key(it) and not is_letter(it) else it for it in key)
                for place, key in layer.items()
            }

        return replace(self, keys=blanked(self.keys), shifted=blanked(self.shifted))

    def _slips(self, letter: str, plain: Mapping[str, str]) -> list[str]:
        if places := [place for place, key in self.keys.items() if key[0] == letter]:
            return _around(self.keys, places)
        if places := [place for place, key in self.shifted.items() if key[0] == letter]:
            return _around(self.shifted, places) or _around(self.keys, places)
        if places := [place for place, key in self.keys.items() if letter in key]:
            return _around(self.keys, places)
        # No key has it, so a dead key or an input method builds it on its base letter.
        for base in (unicodedata.normalize("NFD", letter)[0], plain.get(letter, letter)[0]):
            if places := [place for place, key in self.keys.items() if key[0] == base]:
                return _around(self.keys, places)
        return []


def _around(layer: Mapping[Place, str], places: list[Place]) -> list[str]:
    return [
        key[0]
        for row, left in places
        for (other_row, other_left), key in layer.items()
        if abs(other_row - row) <= 1
        and (0 < abs(other_left - left) < 1.5 if other_row == row else abs(other_left - left) < 1)
        and is_key(key[0])
    ]


def keyboard_names() -> list[str]:
    """List the shipped keyboards."""
    return list(shipped("keyboards"))


def load_keyboard(keyboard: str | os.PathLike[str]) -> Keyboard:
    """Load a shipped keyboard by its name, or the user's own TOML file."""
    if not is_path(keyboard):
        paths = shipped("keyboards")
        name = str(keyboard).lower().replace("_", "-")
        if name not in paths:
            raise UsageError(
                f"unknown keyboard {keyboard!r}; give a .toml file or one of {', '.join(paths)}"
            )
        keyboard = paths[name]
    file = DataFile(keyboard, ("name", "rows", "shifted", "indents"))
    keys = _layer(file, "rows")
    if not any(is_letter(key[0]) for key in keys.values()):
        raise file.error('`rows` must list keys with letters, as in ["q w e", "a s d"]')
    return Keyboard(file.stem, keys, _layer(file, "shifted"), file.path)


def _layer(file: DataFile, name: str) -> dict[Place, str]:
    rows = [row.replace("İ", "i").lower().split() for row in file.strings(name)]
    if sum(map(len, rows)) > MAX_KEYS:
        raise file.error(f"`{name}` may have {MAX_KEYS} keys at most")
    if rows and all(len(keys) <= 1 for keys in rows):
        raise file.error(f'the keys in `{name}` must have spaces between them, as in "q w e"')
    indents = file.get("indents", [row / 2 for row in range(len(rows))])
    if rows and (len(indents) != len(rows) or any(type(i) not in (int, float) for i in indents)):
        raise file.error(f"`indents` must have one number for each row of `{name}`")
    return {
        (row, indents[row] + column): key
        for row, keys in enumerate(rows)
        for column, key in enumerate(keys)
    }
