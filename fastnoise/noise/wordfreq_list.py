"""The wordfreq package's lists, with their normal spelling restored.

That package folds case, and with it Greek ς to σ and German ß to ss.
"""

import re
from itertools import islice
from typing import Any

from fastnoise.errors import UsageError
from fastnoise.noise.languages import Language

_WORDS = 100_000
# German has ß after a long vowel or a diphthong. Spelling shows neither the length nor where a
# compound's parts meet (Preis-schild), so these are the stems that have it, up to the ss.
_LONG_STEMS = """
    gr[oö](?!ssist) stra(?=ss[eb]) spa(?=ss(?:e[sn]?$|ig|$|[fmvlk]|br)) spä f[uü](?!ssel) gr[uü] sü
    bl[oö](?!ssom) st[oö] kl[oö] einflö so(?=ssen?$) bü bu(?=ssg) (?:ein|geld)bu mü(?=ssig) ge[fs]ä
    ma(?=ss(?:nahm|st[aä]b|geb|gesch|gab|los|voll|regel|einh|arb|$))
    (?:(?<!ss)er|gewisser|ge|glied)ma(?=ssen$)
    (?:an|aus|mut)ma mä (?:^|be)s[aä](?=ss(?:en?)?$) (?:^|verg|^fr)a(?=ss(?:en)?$)
    (?:[hbgm]|fl|schl|(?<![pk])r|(?<!be|in)w)ei(?!ss(?:ch|ag)) (?:[lhgn]|s[pt]|[pgd]r)ie(?!sseit)
    (?<!h)au(?=sser|ssen(?!d[eu](?:n|t|$))) äu strau preu scheu
"""
_SHARP_S = re.compile("(" + "|".join(_LONG_STEMS.split()) + ")ss")


def wordfreq_words(language: Language) -> list[str]:
    wordfreq, code = _package_and_code(language)
    return [_respelt(word, language) for word in wordfreq.top_n_list(code, _WORDS)]


def wordfreq_frequencies(language: Language, most: int) -> dict[str, float]:
    wordfreq, code = _package_and_code(language)
    ranked = islice(wordfreq.get_frequency_dict(code).items(), most)
    return {_respelt(word, language): frequency for word, frequency in ranked}


def _package_and_code(language: Language) -> tuple[Any, str]:
    try:
        import wordfreq
    except ImportError:
        raise UsageError(
            "--lexicon wordfreq needs the wordfreq extra; install it with: pip install wordfreq"
        ) from None
    code = "sh" if language.code in ("bs", "hr", "sr-latn") else language.code
    if code not in wordfreq.available_languages():
        raise UsageError(
            f"wordfreq has no {language.name}; count a lexicon with `fastnoise lexicon`."
        )
    return wordfreq, code


def _respelt(word: str, language: Language) -> str:
    if "ß" in language.alphabet and "ss" in word:
        word = restore_sharp_s(word)
    return word[:-1] + "ς" if word.endswith("σ") else word


def restore_sharp_s(word: str) -> str:
    return _SHARP_S.sub(r"\1ß", word)
