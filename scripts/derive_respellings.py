"""The tables [sound-alike] and [transliterate] of the language files, for derive_languages.py."""

import bz2
import re
import tomllib
import unicodedata
from collections import Counter, defaultdict
from functools import cache
from math import sqrt
from pathlib import Path
from statistics import fmean

UNIHAN = Path("/usr/share/unicode")
SCRIPTS = ("Simplified", "Traditional")
# These were chosen on the training half of the real-noise set `sighan`.
SAME_TONE = 4  # times as likely as another tone
SAME_PHONETIC = 20  # for characters with the same phonetic part, such as 们 and 门
MOST_CHOICES = 2  # for a character, in each script
MEAN_CHANCE = 0.2  # of a character in running text, before it is capped at 1

Table = dict[str, dict[str, float]]


@cache
def written_confusions() -> dict[str, Table]:
    found: dict[str, Table] = {}
    listed = tomllib.loads(Path(__file__).with_name("sound_alikes.toml").read_text("utf-8"))
    for codes, entries in listed.items():
        table: Table = {}
        for entry in entries.split():
            letters, new, percent = re.split("[>:]", entry)
            table.setdefault(letters, {})[new] = int(percent) / 100
        found |= dict.fromkeys(codes.split(), table)
    return found


@cache
def unihan(file: str, field: str) -> dict[str, str]:
    with bz2.open(UNIHAN / f"Unihan_{file}.txt.bz2", "rt", encoding="utf-8") as lines:
        rows = [line.rstrip("\n").split("\t") for line in lines if f"\t{field}\t" in line]
    return {chr(int(row[0][2:], 16)): row[2] for row in rows if row[0].startswith("U+")}


def variants(character: str, script: str) -> list[str]:
    codes = unihan("Variants", f"k{script}Variant").get(character, "").split()
    return [chr(int(code[2:], 16)) for code in codes]


def is_written_in(character: str, script: str) -> bool:
    """By the script's own standard, GB 2312 or Big5, unless it has a variant for the character."""
    standard = unihan("OtherMappings", "kGB0" if script == "Simplified" else "kBigFive")
    return character in standard and character in (variants(character, script) or [character])


@cache
def common_readings() -> dict[str, dict[str, int]]:
    """The readings of the common characters with their counts, from a frequency dictionary."""
    counted = {
        character: {reading: int(n) for reading, n in re.findall(r"(\S+)\((\d+)\)", text)}
        for character, text in unihan("Readings", "kHanyuPinlu").items()
    }
    traditional = {
        variant: readings
        for character, readings in counted.items()
        for variant in variants(character, "Traditional")
        if unihan("OtherMappings", "kBigFive").get(variant, "F") < "C680"  # its common characters
    }
    return {
        character: readings
        for character, readings in sorted((traditional | counted).items())
        if any(is_written_in(character, script) for script in SCRIPTS)
    }


def only_in(script: str) -> str:
    other = "Traditional" if script == "Simplified" else "Simplified"
    return "".join(each for each in common_readings() if not is_written_in(each, other))


@cache
def phonetic_parts(character: str) -> set[str]:
    classes = unihan("DictionaryLikeData", "kPhonetic")
    forms = [character, *variants(character, "Traditional")]
    return {number for each in forms for number in re.findall(r"\d+", classes.get(each, ""))}


def toneless(reading: str) -> str:
    return re.sub("[\u0300\u0301\u0304\u030c]", "", unicodedata.normalize("NFD", reading))


@cache
def by_sound() -> dict[str, list[tuple[str, str, int]]]:
    found = defaultdict(list)
    for character, readings in common_readings().items():
        for reading, count in readings.items():
            found[toneless(reading)].append((character, reading, count))
    return found


def homophones(character: str) -> dict[str, float]:
    """Weigh the likeliest. People write a common character for a rarer one, or a similar one."""
    readings, weights = common_readings()[character], Counter[str]()
    itself = {character, *variants(character, "Simplified"), *variants(character, "Traditional")}
    for reading, count in readings.items():
        for other, its_reading, its_count in by_sound()[toneless(reading)]:
            weight = count / sum(readings.values()) * its_count * sqrt(its_count / count)
            weight *= SAME_TONE if its_reading == reading else 1
            weight *= SAME_PHONETIC if phonetic_parts(character) & phonetic_parts(other) else 1
            weights[other] += weight
    ranked = [each for each, _ in weights.most_common() if each not in itself]
    chosen: set[str] = set()
    for script in SCRIPTS:
        if is_written_in(character, script):
            chosen.update([each for each in ranked if is_written_in(each, script)][:MOST_CHOICES])
    return {each: weights[each] for each in ranked if each in chosen}


def chinese_confusions() -> Table:
    weights = {each: found for each in common_readings() if (found := homophones(each))}
    totals = {each: sum(found.values()) for each, found in weights.items()}
    counts = {
        each: sum(common_readings()[each].values())
        for each in weights
        if is_written_in(each, "Simplified")
    }
    unit = fmean([totals[each] for each in counts], counts.values()) / MEAN_CHANCE
    return {
        character: {
            other: max(0.001, round(weight / max(unit, totals[character]), 3))
            for other, weight in found.items()
        }
        for character, found in weights.items()
    }


def romanization(rules: str, plain: dict[str, str]) -> dict[str, str]:
    """Take a CLDR transform's rules for single small letters, as ASCII without signs.

    `plain` has the spellings of the Latin letters that are not just a letter with marks.
    """
    table = {}
    for letter, latin in re.findall(r"^(\w) *→ *([^;|]+);", rules, re.MULTILINE):
        if letter.islower() and not "\u1f00" <= letter <= "\u1fff":  # of ancient Greek
            bare = unicodedata.normalize("NFD", re.sub(r"\$\w+", "", latin))
            table[letter] = re.sub("[^a-z]", "", "".join(plain.get(it, it) for it in bare))
    return table
