"""What the same options stood for in noise versions 1 and 2.

Shards, experiments and baselines of those versions are identified by their settings, so these
values must never change.
"""

from typing import NamedTuple

from fastnoise.noise.languages import Language
from fastnoise.noise.types import Choice

# The hashes of the shipped languages whose letters or marks have been corrected since.
_HASHES = """
as:be4b4a1b9ff2 awa:b80b3c2979b0 bho:b80b3c2979b0 bn:78266396d850 bo:e489403959de dz:be8bd4480f8e
hne:b80b3c2979b0 hy:86c66b1e0111 ja:2ea01aafd36b ko:b80b3c2979b0 ks-deva:69db025b74ae
mag:b80b3c2979b0 mai:31e7e8599267 mni:8a24df3c9722 mr:767360e98e16 my:552a52cc174e ne:1812d5809c2b
or:3b89c71f4d35 pa:0857eefd0df9 shn:b80b3c2979b0 yi:26464e7218d1 yue:9d3a5d0de552
"""
_WITHOUT_KEYBOARD = ("as", "awa", "bho", "hne", "ko", "ks-deva", "mag", "mni")


class Older(NamedTuple):
    mix: dict[str, float]
    always: dict[str, float]
    keyboard: str | None


def older_choice(
    choice: Choice, language: Language, mix: dict[str, float], always: dict[str, float]
) -> Older:
    """The sets have gained types since, and `robust` had even weights."""
    had_keyboard = not (language.is_shipped and language.code in _WITHOUT_KEYBOARD)
    gained = {"sound-alike", *([] if had_keyboard else ["confuse-letters"])} - choice.named
    new_habit = ("remove-opening-punctuation", choice.habits.get("remove-opening-punctuation"))
    return Older(
        {name: choice.weights[name] for name in mix if name not in gained},
        dict(habit for habit in always.items() if habit != new_habit),
        language.keyboard if had_keyboard else None,
    )


def older_hash(language: Language, version: int) -> str:
    hashes = dict(each.split(":") for each in _HASHES.split())
    if version == 1:
        return language.first_digest or language.digest
    own = hashes.get(language.code) if language.is_shipped else None
    return own or language.second_digest or language.digest
