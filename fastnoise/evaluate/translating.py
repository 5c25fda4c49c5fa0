"""Gets one system's translation of every distinct line, running it only for what is not kept."""

import warnings
from collections.abc import Callable
from pathlib import Path

from fastnoise.errors import FastnoiseError, FastnoiseWarning
from fastnoise.evaluate.fingerprint import Fingerprint, Unknowable
from fastnoise.evaluate.store import Store
from fastnoise.evaluate.systems import SystemFailure, Translator
from fastnoise.evaluate.texts import fault

Progress = Callable[[str, int, int], None]


def translate_all(
    name: str,
    system: Translator,
    lines: list[str],
    cache: Path | None,
    fresh: bool,
    progress: Progress,
) -> tuple[dict[str, str], int]:
    """The translation of each line, and how many of them were kept from an earlier run."""
    fingerprint = _fingerprint(name, system, cache)
    store = Store(cache, fingerprint) if cache and fingerprint else None
    if store and fresh:
        store.clear()
    done = store.find(lines) if store else {}
    reused = len(done)
    missing = [line for line in lines if line not in done]

    def advance(count: int) -> None:
        progress(f"{name}: translating", len(done) - reused + count, len(missing))

    for start in range(0, len(missing), system.batch_lines):
        batch = missing[start : start + system.batch_lines]
        advance(0)
        try:
            pairs = _pair(batch, system.translate(batch, advance))
        except SystemFailure as failure:
            raise FastnoiseError(f"The system {name!r} {failure}") from failure
        done.update(pairs)
        advance(0)
        if store and fingerprint and _is_unchanged(name, system, cache, fingerprint):
            store.add(pairs)
        else:
            store = None
    return done, reused


def _pair(lines: list[str], translations: list[str]) -> list[tuple[str, str]]:
    if len(translations) != len(lines):
        raise SystemFailure(
            f"returned {len(translations):,} lines for {len(lines):,}, "
            "but must return exactly one for each."
        )
    pairs = list(zip(lines, translations, strict=True))
    for line, translation in pairs:
        if problem := fault(translation):
            raise SystemFailure(f"mistranslated {line[:80]!r}: {problem}")
    return pairs


def _fingerprint(name: str, system: Translator, cache: Path | None) -> Fingerprint | None:
    try:
        return system.fingerprint(cache.parent) if cache else None
    except Unknowable as reason:
        _warn(f"The translations of {name!r} are not kept for a rerun, because {reason}.")
        return None


def _is_unchanged(name: str, system: Translator, cache: Path | None, before: Fingerprint) -> bool:
    now = _fingerprint(name, system, cache)
    if now is not None and now != before:
        changed = min(key for key, _ in now.items() ^ before.items())
        _warn(f"{changed} changed while {name!r} ran, so its new translations are not kept.")
    return now == before


def _warn(message: str) -> None:
    warnings.warn(message, FastnoiseWarning, stacklevel=2)
