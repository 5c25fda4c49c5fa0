"""Compare TER with sacreBLEU's on every segment of the real corpora, under all 16 settings.

    PYTHONPATH=tests python scripts/compare_ter.py DATA CACHE

sacreBLEU needs about 20 minutes for this. It tokenises everything on every run, but its edit
counts are kept in CACHE by the pattern of equal words, which is all that they depend on.
"""

import argparse
import shelve
import sys
from collections.abc import Iterator, MutableMapping
from importlib import import_module
from pathlib import Path

import ter_cases as cases

PARAGRAPHS = 8  # for each corpus and fault


def remember_counts(cache: MutableMapping[str, tuple[int, int]]) -> None:
    module = import_module("sacrebleu.metrics.ter")
    count = module.translation_edit_rate

    def remembered(hypothesis: list[str], reference: list[str]) -> tuple[int, int]:
        numbers: dict[str, int] = {}
        sides = (hypothesis, reference)
        key = str([[numbers.setdefault(word, len(numbers)) for word in side] for side in sides])
        if key not in cache:
            cache[key] = count(hypothesis, reference)
        return cache[key]

    module.translation_edit_rate = remembered


def comparisons(data: Path) -> Iterator[tuple[str, list[tuple[str, ...]], dict[str, bool]]]:
    for seed, corpus in enumerate(cases.CORPORA):
        rows = cases.segments(data, corpus)
        for fault in cases.FAULTS:
            yield "paragraphs", list(cases.paragraphs(rows, fault, PARAGRAPHS, seed)), {}
        for settings in cases.SETTINGS:
            yield "sentences", rows, settings


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("cache")
    arguments = parser.parse_args()
    compared = {"sentences": 0, "paragraphs": 0}
    mismatches = 0
    with shelve.open(arguments.cache) as cache:
        remember_counts(cache)
        for kind, rows, settings in comparisons(arguments.data):
            both = cases.actual(rows, **settings), cases.expected(rows, **settings)
            for row, ours, theirs in zip(rows, *both, strict=True):
                if ours != theirs:
                    mismatches += 1
                    print(f"{ours} for {theirs} with {settings}: {row}", flush=True)
            compared[kind] += len(rows)
    print(", ".join(f"{count:,} {kind}" for kind, count in compared.items()), end=": ")
    print(f"{mismatches:,} mismatches")
    sys.exit(mismatches > 0)


if __name__ == "__main__":
    main()
