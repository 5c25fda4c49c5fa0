"""The noise of an experiment: its settings, and the steps that apply them."""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from fastnoise.augment.files import augment_files
from fastnoise.errors import FastnoiseWarning
from fastnoise.evaluate import NoisySets
from fastnoise.noise.lexicon import Lexicon
from fastnoise.noise.noiser import Noiser


@dataclass(frozen=True)
class Noise:
    """A noiser's settings, apart from the lexicon, which a step has yet to make."""

    lang: str
    types: str
    seed: int = 1
    tokenized: bool = False
    prob: float | None = None
    rate: float | None = None

    def noiser(self, lexicon: Path | Lexicon) -> Noiser:
        return Noiser(
            self.lang,
            self.types,
            self.seed,
            lexicon=lexicon,
            tokenized=self.tokenized,
            prob=self.prob,
            rate=self.rate,
        )

    def preview(self) -> Noiser:
        """A noiser with a stand-in lexicon: it checks the settings, and names the types."""
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", FastnoiseWarning)
            return self.noiser(Lexicon({"word": 1}))

    @property
    def arguments(self) -> list[str]:
        """The same settings for the command line."""
        given = {"lang": self.lang, "types": self.types, "seed": self.seed}
        given |= {"prob": self.prob, "rate": self.rate}
        flags = [f"--{name}={value}" for name, value in given.items() if value is not None]
        return flags + ["--tokenized"] * self.tokenized


@dataclass(frozen=True)
class TestSets:
    source: Path
    noise: Noise
    lexicon: Path
    variants: int
    real: Mapping[str, str]

    def build(self) -> NoisySets:
        noiser = self.noise.noiser(self.lexicon)
        return NoisySets(self.source, noiser, variants=self.variants, real=self.real)

    def export(self, path: Path) -> None:
        self.build().export(path)


def count_lexicon(corpus: Path, lang: str, path: Path) -> None:
    Lexicon.count([corpus], lang).save(path)


def augment(
    noise: Noise, lexicon: Path, inputs: Sequence[Path], outputs: Sequence[Path], copies: int
) -> None:
    augment_files(noise.noiser(lexicon), inputs, outputs, copies=copies)
