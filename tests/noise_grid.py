"""A grid of settings and texts, and digests of the noise that they give.

`python tests/noise_grid.py` records tests/noise/digests.json, after a change to a noise version
that is not yet released. FASTNOISE_TEST_DATA must name the real corpora.
"""

import hashlib
import json
import os
import random
import warnings
from functools import cache
from pathlib import Path

import regex

from fastnoise import Lexicon, Noiser
from noise_cases import run_blocks

DIGESTS = Path(__file__).parent / "noise" / "digests.json"
TYPES = """introduce-extra-letters delete-letters permute-letters confuse-letters add-diacritic
sample-substitute remove-punctuation add-comma latinize phonetic-latinize uppercase lowercase
titlecase join-words split-words repeat-letters undouble-letters look-alike-letters
remove-final-punctuation partial-latinize mixed-latinize""".split()  # noqa: SIM905
LANGUAGES = """af ar be bg bs ca cs cy da de el en es et eu fi fr ga gl he hi hr hu id is it kk
lt lv mk mt nb nl pl pt ro ru sk sl sq sr sr-latn sv tr uk vi zh""".split()  # noqa: SIM905
OPTIONS = {
    "plain": {},
    "seed": {"seed": 2**63 + 5, "epoch": 3},
    "prob": {"prob": 0.3},
    "rate": {"rate": 0.1},
    "all-words": {"rate": 1, "prob": 0.9},
    "edits": {"edits_per_line": 3},
    "tokenized": {"tokenized": True, "edits_per_line": 2},
    "unprotected": {"protection": False, "edits_per_line": 2},
    "patterns": {"protect": (r"\p{Lu}\w+", r"^\w|\w$|a s"), "rate": 0.4},
}
# Model-written pieces, which are strung together at random.
_ODD = """Balta ZEME Šodien ROŽ ķēniņš ma\u0304ja\u0304s mamma ΟΔΟΣ ή İz ılık straße ijs it’s l'eau
किताबें 漢字 2025年 👩‍👩‍👧 https://a.example/Ceļš?q=1 www.a.lv ss.lv a.yaml a@b.lv @name #mājās :D ;)
<b> </b> <2lv> >>lv<< __lv__ eng_Latn <|x|> -LRB- :smile: ｟ph：1｠ a|F0 --force `a b` [a](b.md) \\n
{name} { } < > %1$s %s $x -$40 £5-£10 &amp; &quot; &apos; &#91; @-@ 19.99 -5 mp3 ٣٤ col·legi EU:n
Ver\xadsi ., . , ! ? - – ' " ( ) … « » / \\ _ % & ; : ، \u200f \u200b \u0301""".split()  # noqa: SIM905


@cache
def read(data, name, lines):
    return (data / name).read_bytes().decode().replace("\t", " ").split("\n")[:lines]


@cache
def odd_lines():
    chance = random.Random(1)
    pieces = [*_ODD, *" " * 70, "\u00a0"]
    return ["".join(chance.choices(pieces, k=chance.randrange(60))) for _ in range(400)]


@cache
def text_for(data, lang):
    news = sorted(each.name for each in (data / "ntrex").glob("ntrex.*"))
    lines = [line for name in news for line in read(data, f"ntrex/{name}", 12)] + odd_lines()
    if f"ntrex.{lang}" in news:
        lines += read(data, f"ntrex/ntrex.{lang}", 500)
    if lang in ("ko", "th"):
        lines += read(data, f"clean-text/news.{lang}", 300)
    if lang == "lv":
        lines += read(data, "real-noise/tweets.lv", 600) + read(data, "lv-en-software/dev.lv", 400)
    return lines


@cache
def lexicon_for(data, lang):
    words = regex.findall(r"\p{L}+", " ".join(text_for(data, lang)))
    return Lexicon(dict.fromkeys(words, 1), lang)


def cases():
    """Map each group's name to its language and the settings of its Noisers."""
    groups = {f"{lang} extended": (lang, "extended", OPTIONS) for lang in LANGUAGES}
    single = {name: OPTIONS[name] for name in ("plain", "tokenized", "unprotected")}
    groups |= {f"lv {name}": ("lv", name, single) for name in TYPES}
    for types in ("paper", "all", "all,latinize=2.5,uppercase=0.1"):
        groups[f"lv {types}"] = ("lv", types, OPTIONS)
    with_terms = OPTIONS | {"terms": {"terms": ("zeme", "the US", "漢字", "में")}}
    for lang in ("ar", "en", "es", "hi", "ko", "lv", "ru", "th", "zh"):
        groups[f"{lang} robust"] = (lang, "robust", with_terms)
    groups |= {f"{lang} transliterate": (lang, "transliterate", single) for lang in ("el", "ru")}
    return groups


def digest(data, lang, types, options):
    """Hash the signatures, the strings, and a TSV's output and edit log."""
    lines, found = text_for(data, lang), hashlib.sha256()
    table = "".join(f"{line}\tother side\n" for line in lines).encode()
    for settings in options.values():
        with warnings.catch_warnings(action="ignore"):
            each = Noiser(lang, types, lexicon=lexicon_for(data, lang), **settings)
        output, log, _ = run_blocks(each, table, block_size=1 << 16, clean=True, copies=2)
        strings = "\n".join([each.signature, *each.batch(lines, 2**40, variant=3)])
        found.update(strings.encode() + output + log)
    return found.hexdigest()[:16]


if __name__ == "__main__":
    folder = Path(os.environ["FASTNOISE_TEST_DATA"])
    digests = {name: digest(folder, *case) for name, case in cases().items()}
    DIGESTS.write_text(json.dumps(digests, indent=0) + "\n")
