"""Derive fastnoise/noise/languages/ from CLDR, Unihan, xkeyboard-config and the TOML files here.

Usage: python scripts/derive_languages.py [FOLDER]

Needs Debian's unicode-cldr-core (41), unicode-data (15.0), xkb-data (2.35.1) and libxkbcommon0.
Other versions may give other letters or keys, and so other noise for the same seed.
"""

import ctypes
import json
import re
import sys
import tomllib
import unicodedata
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from derive_respellings import (
    SCRIPTS,
    chinese_confusions,
    only_in,
    romanization,
    written_confusions,
)

CLDR = Path("/usr/share/unicode/cldr/common")
XKB = Path("/usr/share/X11/xkb")
NOTICES = {
    "CLDR": Path("/usr/share/doc/unicode-cldr-core/copyright"),
    "Unihan": Path("/usr/share/doc/unicode-data/copyright"),
    "xkeyboard-config": Path("/usr/share/doc/xkb-data/copyright"),
}
HERE = Path(__file__).parent

# The four rows of an ISO keyboard, and how far each starts from the left edge in key widths.
ROWS = [
    ["TLDE", *(f"AE{n:02}" for n in range(1, 13))],
    [f"AD{n:02}" for n in range(1, 13)],
    [*(f"AC{n:02}" for n in range(1, 12)), "BKSL"],
    ["LSGT", *(f"AB{n:02}" for n in range(1, 11))],
]
INDENTS = [0, 1.5, 1.75, 1.25]
LEAST_TYPED = 0.75  # of a language's letters, on a keyboard that fits it

SAME_SCRIPTS = {"Kore": ("Hang",), "Hans": ("Hant",), "Hant": ("Hans",)}
WITHOUT_ALPHABET = ("Hans", "Hant", "Jpan", "Hang")  # typed through an input method
PARENTS = {"nn": "no"}
COMMAS = {"Arab": "،", "Ethi": "፣", "Hant": "，", "Jpan": "、"}


def is_letter(text: str) -> bool:
    """Leave out capitals, marks, modifier letters, ligature forms and ordinal signs."""
    return (
        len(text) == 1
        and unicodedata.category(text) in ("Ll", "Lo")
        and unicodedata.is_normalized("NFKC", text)
    )


def is_sign(text: str) -> bool:
    """Whether it is a sign of an Indic script, which has a key of its own."""
    is_indic = "\u0900" <= text <= "\u109f" or "\u1780" <= text <= "\u17ff"
    return (
        is_indic and unicodedata.category(text)[0] == "M" and unicodedata.is_normalized("NFC", text)
    )


@cache
def cldr(path: str) -> ElementTree.Element:
    return ElementTree.parse(CLDR / path).getroot()


def exemplars(locale: str) -> list[str]:
    """List CLDR's main exemplar characters: letters, marks, and digraphs such as {gy}."""

    def spelt_out(ends: re.Match[str]) -> str:
        return " ".join(map(chr, range(ord(ends[1]), ord(ends[2]) + 1)))

    return re.sub(r"(\w)-(\w)", spelt_out, exemplar_set(locale, {}).strip("[]")).split()


def exemplar_set(locale: str, kind: dict[str, str]) -> str:
    """Return "" if CLDR has none, or only one that is not confirmed."""
    if not (CLDR / f"main/{locale}.xml").exists():
        return ""
    sets = cldr(f"main/{locale}.xml").iterfind("characters/exemplarCharacters")
    kinds = (kind, kind | {"draft": "contributed"})
    return next((element.text or "" for element in sets if element.attrib in kinds), "")


def digraph_letters(locale: str, alphabet: str) -> str:
    """Find the letters that CLDR lists only inside digraphs."""
    digraphs = "".join(each for each in exemplars(locale) if each[0] == "{")
    letters = dict.fromkeys(re.sub(r"\\u\w{4}", "", digraphs))  # marks are written as escapes
    return "".join(letter for letter in letters if is_letter(letter) and letter not in alphabet)


@cache
def english_names() -> dict[str, str]:
    names = cldr("main/en.xml").iterfind("localeDisplayNames/languages/language")
    return {name.attrib["type"]: name.text or "" for name in names if "alt" not in name.attrib}


@cache
def likely_scripts() -> dict[str, str]:
    """Map a language, or a language and a region, to its usual script."""
    likely = cldr("supplemental/likelySubtags.xml").iter("likelySubtag")
    return {each.attrib["from"]: each.attrib["to"].split("_")[1] for each in likely}


def known_codes(choices: dict[str, Any]) -> Iterator[tuple[str, str, str, list[str]]]:
    """Yield every language that CLDR names: its code, script, name and all its codes."""
    replacements = {
        alias.attrib["type"]: alias.attrib["replacement"]
        for alias in cldr("supplemental/supplementalMetadata.xml").iter("languageAlias")
        if alias.attrib["type"].isalpha()
    } | choices["aliases"]
    names = {
        code: name
        for code, name in english_names().items()
        if code.isalpha() and code not in (*replacements, "mul", "und", "zxx")
    } | choices["names"]
    codes = {locale: [locale] for locale in sorted(names)}
    for alias, locale in sorted(replacements.items()):
        locale = replacements.get(locale, locale)
        codes.get(locale, codes.get(locale.split("_")[0], [])).append(alias)
    in_flores = dict(each.split("_") for each in choices["flores"].split())
    for locale, each in codes.items():
        language, _, script = locale.partition("_")
        script = script or likely_scripts().get(language, "")
        script = script or next(filter(None, map(in_flores.get, each)), "")
        yield language, script, names[locale], each


def regional_scripts(
    known: list[tuple[str, str, str, list[str]]],
) -> Iterator[tuple[str, str, str, list[str]]]:
    """Yield the same for the regions in which a language has another script, such as sr_ME."""
    names = {(language, script): name for language, script, name, _ in known}
    regions: dict[tuple[str, str, str], list[str]] = {}
    for locale, script in sorted(likely_scripts().items()):
        language, _, region = locale.partition("_")
        usual = language, likely_scripts().get(language, "")
        if len(region) == 2 and usual in names and script != usual[1]:
            name = names.get((language, script), names[usual])
            regions.setdefault((language, script, name), []).append(locale)
    return ((*facts, locales) for facts, locales in regions.items())


def codes_file(choices: dict[str, Any]) -> Iterator[str]:
    yield "# Derived from CLDR by scripts/derive_languages.py; see NOTICE."
    yield "# Language, script, name, codes."
    known = list(known_codes(choices))
    for *facts, codes in [*regional_scripts(known), *known]:
        yield "\t".join([*facts, " ".join(codes).lower().replace("_", "-")])


def further_languages(choices: dict[str, Any]) -> Iterator[tuple[str, dict[str, Any]]]:
    """Yield the code and the entry of each language of FLORES that [languages] lacks."""
    known = {code: row for row in known_codes(choices) for code in row[3]}
    scripts = cldr("main/en.xml").iterfind("localeDisplayNames/scripts/script")
    script_names = {each.attrib["type"]: each.text for each in scripts if len(each.attrib) == 1}
    for wanted in choices["flores"].split():
        short, script = wanted.split("_")
        language, usual, name, codes = known[short]
        is_usual = script == usual or script in SAME_SCRIPTS.get(usual, ())
        code = language if is_usual else f"{language}-{script.lower()}"
        if code in choices["languages"]:
            continue
        locales = [f"{language}_{script}", *[language, PARENTS.get(language, language)] * is_usual]
        locale = next(filter(exemplars, locales), locales[0])
        letters = "".join(filter(is_letter, exemplars(locale)))
        signs = exemplar_set(locale, {"type": "punctuation"})
        comma = COMMAS.get(script, ",")
        entry = {
            "name": name if is_usual else f"{name} ({script_names[script]})",
            "script": script,
            "locale": locale,
            "alphabet": "" if script in WITHOUT_ALPHABET else letters,
            "comma": comma if comma != "," and (comma in signs or not signs) else "",
        }
        keyboard = entry["alphabet"] and find_keyboard(language, codes, entry["alphabet"])
        keyboard = choices["usual_keyboards"].get(code, keyboard)
        yield code, entry | ({"keyboard": keyboard} if keyboard else {})


def find_keyboard(language: str, codes: list[str], alphabet: str) -> str | None:
    """Return the first layout of the language's main country that is listed for it, and fits it."""
    likely = cldr("supplemental/likelySubtags.xml").find(f".//likelySubtag[@from='{language}']")
    country = "" if likely is None else likely.attrib["to"].split("_")[2].lower()
    bases = {unicodedata.normalize("NFD", letter)[0] for letter in alphabet}
    for layout in xkb_registry().iterfind("layoutList/layout"):
        if layout.findtext("configItem/name") != country:
            continue
        for item in layout.iter("configItem"):
            if {each.text for each in item.iter("iso639Id")}.isdisjoint(codes):
                continue
            name = "-".join(dict.fromkeys([country, item.findtext("name", "")]))
            keymap = Keymap(name)
            typed = {level for row in ROWS for key in row for level in keymap.levels(key)}
            if len(bases & typed) >= LEAST_TYPED * len(bases):
                return name
    return None


@cache
def xkb_registry() -> ElementTree.Element:
    return ElementTree.parse(XKB / "rules/evdev.xml").getroot()


@cache
def latin_ascii() -> dict[str, str]:
    rules = cldr("transforms/Latin-ASCII.xml").findtext(".//tRule", "")
    return dict(re.findall(r"^(\w) → ([a-z]+) ;", rules, re.MULTILINE))


def plain_spellings(alphabet: str) -> dict[str, str]:
    """Strip Latin and Greek letters. In other scripts a mark makes a letter of its own, as й."""
    spellings = {
        letter: latin_ascii().get(letter, unicodedata.normalize("NFD", letter)[0])
        for letter in alphabet
        if unicodedata.name(letter).startswith(("LATIN", "GREEK"))
    }
    return {letter: plain for letter, plain in spellings.items() if plain != letter}


class Keymap:
    """One layout as libxkbcommon compiles it, with every include resolved."""

    def __init__(self, name: str) -> None:
        layout, _, variant = name.partition("-")
        self._xkb = xkb = ctypes.CDLL("libxkbcommon.so.0")
        xkb.xkb_context_new.restype = xkb.xkb_keymap_new_from_names.restype = ctypes.c_void_p
        xkb.xkb_keymap_layout_get_name.restype = ctypes.c_char_p
        ignore_user_folders_and_environment = 3
        context = ctypes.c_void_p(xkb.xkb_context_new(ignore_user_folders_and_environment))
        xkb.xkb_context_include_path_append(context, bytes(XKB))
        names = (ctypes.c_char_p * 5)(b"evdev", b"pc105", layout.encode(), variant.encode(), b"")
        self._keymap = ctypes.c_void_p(xkb.xkb_keymap_new_from_names(context, names, 0))
        if not self._keymap:
            raise SystemExit(f"xkeyboard-config has no layout {name}")
        self.title: str = xkb.xkb_keymap_layout_get_name(self._keymap, 0).decode()

    def levels(self, key: str) -> list[str]:
        """Return what a key types alone, with Shift and with AltGr; NUL for nothing."""
        code = self._xkb.xkb_keymap_key_by_name(self._keymap, key.encode())
        typed = []
        for level in range(3):
            symbols = ctypes.POINTER(ctypes.c_uint32)()
            count = self._xkb.xkb_keymap_key_get_syms_by_level(
                self._keymap, code, 0, level, ctypes.byref(symbols)
            )
            typed.append(chr(self._xkb.xkb_keysym_to_utf32(symbols[0]) if count else 0))
        return typed


def keyboard_file(name: str, letters: str) -> Iterator[str]:
    keymap = Keymap(name)
    rows = [[keymap.levels(key) for key in row] for row in ROWS]
    first_level = {key[0] for row in rows for key in row}
    has_shift_layer = letters == letters.upper()

    def label(character: str) -> str:
        if character.isalpha() and character.isascii() and has_shift_layer and letters:
            return "_"  # a key that the layout forgot to take over from the US one
        is_symbol = "!" <= character <= "~" and not character.isalpha()
        return character if is_letter(character) or is_sign(character) or is_symbol else "_"

    def is_extra(letter: str, key: list[str]) -> bool:
        # Many layouts inherit a second, unused place for a letter; its base letter's key wins.
        base = plain_spellings(letter).get(letter, letter)[0] if letter in letters else None
        on_base = any(other[0] == base and letter in other for row in rows for other in row)
        return letter in letters and letter not in first_level and (key[0] == base or not on_base)

    def cap(key: list[str]) -> str:
        others = dict.fromkeys(key[2:] if has_shift_layer else key[1:])
        return label(key[0]) + "".join(letter for letter in others if is_extra(letter, key))

    yield "# Derived from xkeyboard-config by scripts/derive_languages.py; see ../NOTICE."
    yield "format = 1"
    yield f"name = {toml(keymap.title)}"
    yield f"indents = {INDENTS}"
    yield from array("rows", [" ".join(map(cap, row)) for row in rows])
    if has_shift_layer and any(key[1] in letters for row in rows for key in row):
        yield from array("shifted", [" ".join(label(key[1]) for key in row) for row in rows])


def written_keyboard_file(entry: dict[str, Any]) -> Iterator[str]:
    yield "# Model-written, in scripts/languages.toml."
    yield "format = 1"
    yield f"name = {toml(entry['name'])}"
    yield f"indents = {INDENTS}"
    yield from array("rows", entry["rows"])
    yield from array("shifted", entry["shifted"])


def transliteration(entry: dict[str, str]) -> dict[str, str]:
    rules = cldr(f"transforms/{entry['like']}-Latin-BGN.xml").findtext(".//tRule", "")
    own = dict(each.split(">") for each in entry.get("but", "").split())
    return romanization(rules, latin_ascii()) | own


def respelling_tables(code: str, entry: dict[str, Any]) -> Iterator[str]:
    is_chinese = code == "zh"
    if table := chinese_confusions() if is_chinese else written_confusions().get(code):
        yield "\n# Derived from Unihan; see ../NOTICE." if is_chinese else "\n# Model-written."
        yield "[sound-alike]"
        for letters, forms in table.items():
            chances = ", ".join(f"{toml(new)} = {chance}" for new, chance in forms.items())
            yield f"{toml(letters)} = {{ {chances} }}"
    if "transliterate" in entry:
        source = f"{entry['transliterate']['like']}-Latin-BGN"
        yield f"\n# From CLDR's {source}, with model-written changes."
        yield "[transliterate]"
        for letters, latin in transliteration(entry["transliterate"]).items():
            yield f"{toml(letters)} = {toml(latin)}"


def mutation_rules(entry: dict[str, Any]) -> dict[str, dict[str, str]]:
    """Write out the case rules of prefixes, in which V stands for each vowel."""

    def starts(key: str) -> list[str]:
        return [each.replace("V", v) for each in entry[key].split() for v in entry["vowels"]]

    kept = {f"_{start}": start for start in starts("prefixes")}
    small = {f"_{start}": "-".join(start.lower()) for start in starts("hyphenated")}
    return {"lowercase": small, "titlecase": kept, "uppercase": kept}


def language_file(code: str, entry: dict[str, Any], alphabet: str) -> Iterator[str]:
    yield "# Derived from CLDR by scripts/derive_languages.py; see ../NOTICE."
    yield "format = 3"
    yield f"name = {toml(entry.get('name') or english_names()[code])}"
    if "keyboard" in entry:
        yield f"keyboard = {toml(entry['keyboard'].replace('_', '-'))}"
    yield f"alphabet = {toml(alphabet)}"
    if "sound_alike_weight" in entry:
        yield f"sound_alike_weight = {entry['sound_alike_weight']}"
    if code == "zh":
        entry = entry | {script.lower(): only_in(script) for script in SCRIPTS}
    for key in ("script", "new_letters", "comma", "marks", "opening", "simplified", "traditional"):
        if entry.get(key):
            yield f"{key} = {toml(entry[key])}"
    tables = entry | {"plain": plain_spellings(alphabet) | entry.get("plain", {})}
    if "prefixes" in entry:
        tables |= mutation_rules(entry)
    for name in ("plain", "phonetic", "upper", "lowercase", "titlecase", "uppercase"):
        if tables.get(name):
            yield ""
            if name == "phonetic":
                yield f"# Source: {entry['source']}."
            yield f"[{name}]"
            yield from (f"{toml(key)} = {toml(value)}" for key, value in tables[name].items())
    yield from respelling_tables(code, entry)


def notice_file() -> Iterator[str]:
    yield "codes.tsv and data/ are derived from the Unicode Common Locale Data Repository (CLDR),"
    yield "data/zh.toml also from Unihan, and keyboards/ from xkeyboard-config. Only codes, names,"
    yield "letters, their places and their readings were used. The notices follow, as Debian ships"
    yield "them."
    for name, path in NOTICES.items():
        yield from ("", "=" * 72, name, "=" * 72, "")
        yield from (line.rstrip() for line in path.read_text("utf-8").strip().splitlines())


def toml(value: str | list[str]) -> str:
    return json.dumps(value, ensure_ascii=False)


def array(name: str, rows: list[str]) -> list[str]:
    return [f"{name} = [", *(f"    {toml(row)}," for row in rows), "]"]


def derive() -> Iterator[tuple[str, Iterator[str]]]:
    """Yield the path and the lines of each file."""
    choices = tomllib.loads((HERE / "languages.toml").read_text("utf-8"))
    users: dict[str, list[str]] = choices["keyboards"]
    alphabets = {}
    further = dict(further_languages(choices))
    settled = {*users, *(entry.get("keyboard") for entry in choices["languages"].values())}
    for code, entry in (choices["languages"] | further).items():
        locale = entry.get("locale", code)
        alphabets[code] = (
            entry["alphabet"]
            if "alphabet" in entry
            else "".join(filter(is_letter, exemplars(locale)))
        )
        if alphabets[code]:
            entry["new_letters"] = digraph_letters(locale, alphabets[code])
        entry["marks"] = [
            pattern
            for group in choices["marks"]
            if code in group["languages"].split()
            for pattern in group["patterns"]
        ]
        entry |= choices["spelling"].get(code, {})
        if code in choices["transliterate"]:
            entry["transliterate"] = choices["transliterate"][code]
        # One more user could add letters to a layout, and so change the noise of the others.
        if "keyboard" in entry and not (code in further and entry["keyboard"] in settled):
            users.setdefault(entry["keyboard"], []).append(code)
        yield f"data/{code}.toml", language_file(code, entry, alphabets[code])
    for name, entry in choices["written_keyboards"].items():
        del users[name]
        yield f"keyboards/{name}.toml", written_keyboard_file(entry)
    for name, codes in users.items():
        yield (
            f"keyboards/{name.replace('_', '-')}.toml",
            keyboard_file(name, "".join(map(alphabets.__getitem__, codes))),
        )
    yield "codes.tsv", codes_file(choices)
    yield "NOTICE", notice_file()


def main() -> None:
    folder = Path(sys.argv[1]) if sys.argv[1:] else HERE.parent / "fastnoise/noise/languages"
    for name, lines in derive():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes("".join(line + "\n" for line in lines).encode())


if __name__ == "__main__":
    main()
