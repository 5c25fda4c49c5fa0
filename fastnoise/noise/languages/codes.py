"""The one place where a language's many codes and names are resolved."""

import os
import unicodedata
from functools import cache
from typing import NamedTuple

_LOCALE_MODIFIERS = {"latin": "latn", "cyrillic": "cyrl"}
_OLD_TAGS = {"no-bok": "nb", "no-nyn": "nn"}


class LanguageCode(NamedTuple):
    """A language and a script, whether or not a language file exists for them."""

    language: str
    """The shortest code, as in BCP 47: `zh` for zho, cmn and Chinese."""
    script: str
    """ISO 15924: the script asked for, or else the usual one. Empty if none is known."""
    name: str


def resolve_code(code: str) -> LanguageCode | None:
    """Resolve `zh`, `ZHO`, `zh-CN`, `zho_Hans` or `Chinese`. An unknown code gives None."""
    known = _known()
    text = unicodedata.normalize("NFC", code).strip().lower().replace("_", "-")
    if text in known:
        return known[text]
    locale, _, modifier = text.partition("@")
    first, *others = locale.partition(".")[0].split("-")
    # A second subtag of three letters names the language itself, as in zh-yue.
    while others and len(others[0]) == 3 and others[0].isalpha():
        inner = others.pop(0)
        first = _OLD_TAGS.get(f"{first}-{inner}", inner)
    second = others[0] if others else ""
    if first not in known or (len(second) > 4 and first in ("zh", "art", "sgn")):
        return None
    usual = known[first]
    script = _LOCALE_MODIFIERS.get(modifier, second)
    if len(script) == 4 and script.isalpha():
        return LanguageCode(usual.language, script.title(), usual.name)
    # A region may imply another script, as in zh-TW.
    return known.get(f"{usual.language}-{second}", usual)


@cache
def _known() -> dict[str, LanguageCode]:
    with open(os.path.join(os.path.dirname(__file__), "codes.tsv"), encoding="utf-8") as file:
        rows = [line.rstrip("\n").split("\t") for line in file if not line.startswith("#")]
    by_name, by_code = {}, {}
    for language, script, name, codes in rows:
        by_name[name.lower()] = resolved = LanguageCode(language, script, name)
        by_code.update(dict.fromkeys(codes.split(), resolved))
    # Ga is a language of Ghana, but ga is Irish.
    return by_name | by_code
