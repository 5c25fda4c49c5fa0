"""False alarms of the check that placeholders, tags, numbers, URLs and terms are kept.

A human translation keeps what must be kept, so whatever the check misses in it is a false alarm.
"""

import gettext
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from bench.page import section, table
from bench.setting import Setting
from fastnoise.corpus.io.lines import read_lines
from fastnoise.evaluate.scoring.kept import KINDS, Finder, missing
from fastnoise.noise.terms import Terms

LOCALES = Path("/usr/share/locale")
LOCALE_LANGUAGES = ("de", "fr", "ja", "lv", "ru", "zh_CN")
# Brand names, of the kind that a glossary keeps as they are.
TERMS = Terms(
    ["Facebook", "Twitter", "Google", "Tesla", "LibreOffice", "Firefox", "GIMP", "GnuCash"]
)

Pairs = Iterable[tuple[str, str]]


def software(data: Path) -> Iterator[tuple[str, str]]:
    for part in ("train", "dev", "test"):
        sides = (read_lines(data / f"lv-en-software/{part}.{side}") for side in ("en", "lv"))
        yield from zip(*sides, strict=True)


def ntrex(data: Path) -> Iterator[tuple[str, str]]:
    english = read_lines(data / "ntrex/ntrex.en")
    for path in sorted(data.glob("ntrex/ntrex.??")):
        if path.suffix != ".en":
            yield from zip(english, read_lines(path), strict=True)


def catalogues() -> Iterator[tuple[str, str]]:
    """Yield the messages of the system's own programs, which have many placeholders and tags."""
    for language in LOCALE_LANGUAGES:
        for path in sorted(LOCALES.glob(f"{language}/LC_MESSAGES/*.mo")):
            messages = {}
            with path.open("rb") as file, suppress(UnicodeDecodeError):  # a few are not UTF-8
                messages = gettext.GNUTranslations(file)._catalog
            for source, target in messages.items():
                if isinstance(source, str) and source and not {"\n", "\x04"} & set(source.strip()):
                    yield source.strip(), " ".join(target.split("\n"))


def false_alarms(pairs: Pairs) -> dict[str, tuple[int, int]]:
    """Return, for each kind, the items reported as lost and the items in all."""
    finder, found, lost = Finder(TERMS, tokenized=False), Counter[str](), Counter[str]()
    for source, target in pairs:
        items = finder.items(source)
        found.update(item.kind for item in items)
        lost.update(item.kind for item in missing(items, target))
    return {kind: (lost[kind], found[kind]) for kind in KINDS}


def report(setting: Setting) -> str:
    texts = {
        "`lv-en-software`": software(setting.data),
        "`ntrex`": ntrex(setting.data),
        "Debian's catalogues": catalogues(),
    }
    rows = []
    for name, pairs in texts.items():
        counts = false_alarms(pairs).values()
        rows.append([name, *(f"{100 * n / of:.1f} ({of:,})" if of else "none" for n, of in counts)])
    return section(
        "False alarms on kept items",
        "The percentage of items (and their number) reported as lost in human translations from "
        "English. The first two corpora have hardly any markup, so the third is Debian 12's "
        f"`{LOCALES}` in six languages. The terms are eight brand names.",
        table(["Text", "Placeholders", "Tags", "Numbers", "URLs", "Terms"], rows),
    )
