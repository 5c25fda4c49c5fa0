"""Vocabularies that cover every character the noise can write, so that none becomes <unk>."""

import itertools
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from fastnoise.errors import warn
from fastnoise.experiment.noising import Noise
from fastnoise.noise.languages import load_language
from fastnoise.noise.lexicon import Lexicon
from fastnoise.noise.noiser import Noiser
from fastnoise.noise.types import SUBSTITUTE
from marian_runner import Options, characters, learn_vocabulary, unspelt

_SAMPLE_LINES = 2000
_DRAWS = 32  # per letter: enough to hit all its nearby keys, look-alikes and diacritic forms
_SHOWN = 20


def learn_spelling_vocabulary(
    text: Sequence[Path],
    path: Path,
    size: int,
    noises: Sequence[Noise],
    lexicon: Path | None,
    seed: int,
    options: Options,
    executable: str | None,
) -> None:
    """`lexicon` is the user's own, which may hold letters that the corpus lacks."""
    alphabet = load_language(noises[0].lang).alphabet
    if lexicon:
        alphabet += "".join(set().union(*Lexicon.load(lexicon, noises[0].lang)))
    letters = {*alphabet, *alphabet.upper()}
    probed, sample = letters | characters(text[:1]), _sample(text[0])
    for noise in noises:
        letters |= _written(noise, probed, sample) | characters(noise.rules_files)
    learn_vocabulary(
        text, path, size, seed=seed, options=options, executable=executable, letters=letters
    )


def warn_of_unspelt(name: str, vocabulary: Path, source: Path, noise: Noise | None) -> None:
    """Warn of characters that an existing vocabulary, the user's or an earlier run's, lacks."""
    sample = _sample(source)
    letters = set().union(*sample)
    if lacking := unspelt(
        vocabulary, letters | (_written(noise, letters, sample) if noise else set())
    ):
        more = " ..." if len(lacking) > _SHOWN else ""
        warn(
            f"{name} reads {' '.join(lacking[:_SHOWN])}{more} as <unk>: {vocabulary} has no "
            "pieces for them. To fix that, train again with a new vocabulary."
        )


def _written(noise: Noise, letters: Iterable[str], sample: list[str]) -> set[str]:
    """The characters in noisy text, found by trying each type on real lines and on each letter."""
    settings = noise.preview()
    probes = [f"{letter * 4} {letter * 4}" for letter in sorted(letters) if letter.isalpha()]
    found: set[str] = set()
    # sample-substitute writes only the lexicon's letters, which the callers have.
    for name in (settings.mix | settings.always).keys() - {SUBSTITUTE}:
        only: dict[str, Any] = dict.fromkeys(["prob", "rate", "edits_per_line"])
        only["types"] = settings.rules.get(name, name)
        alone = Noiser(**settings.arguments | only)
        found.update("".join(alone.batch([*sample, *probes * _DRAWS])))
    return found


def _sample(path: Path) -> list[str]:
    with path.open(encoding="utf-8", newline="\n") as file:
        return [line[:-1] for line in itertools.islice(file, _SAMPLE_LINES)]
