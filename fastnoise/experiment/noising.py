"""The noise of an experiment: its settings, and the steps that apply them."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from fastnoise.augment.files import augment_files
from fastnoise.augment.stream import Stream
from fastnoise.corpus.io.output import open_outputs
from fastnoise.errors import warn
from fastnoise.evaluate import NoisySets
from fastnoise.noise.lexicon import MIN_COUNT, Lexicon
from fastnoise.noise.noiser import Noiser
from fastnoise.noise.older import older_hash
from fastnoise.noise.settings import NOISE_VERSION, Settings, preview_settings
from fastnoise.noise.types import SUBSTITUTE, is_rules_file, split_weight

_ANY_LEXICON = "5aacc8534b46"


def map_rules_files(types: str, change: Callable[[str], str]) -> str:
    """Replace the name of each rules file in a list such as "paper,users.toml=2"."""

    def changed(item: str) -> str:
        name, weight = split_weight(item)
        return f"{change(name)}={weight}".removesuffix("=1") if is_rules_file(name) else item

    return ",".join(map(changed, types.split(",")))


@dataclass(frozen=True)
class Noise:
    """A noiser's settings, apart from the lexicon, which a step has yet to make."""

    lang: str
    types: str
    seed: int = 1
    tokenized: bool = False
    prob: float | None = None
    rate: float | None = None
    edits_per_line: int | None = None
    always: str | None = None

    def noiser(self, lexicon: Path | Lexicon) -> Noiser:
        return Noiser(lexicon=lexicon, tokenized=self.tokenized, **self._given)

    def preview(self) -> Settings:
        return preview_settings(tokenized=self.tokenized, **self._given)

    def stamp(self, version: int | None) -> str:
        """Return this noise's signature for the stamps of a folder started with that noise version.

        It must never change, or finished models would train again. A lexicon has its own stamp.
        """
        settings = self.preview()
        language, digest = settings.language, settings.language.digest
        if version and version < NOISE_VERSION:
            settings, digest = settings.of_older_release(), older_hash(language, version)
        lexicon = _ANY_LEXICON if SUBSTITUTE in settings.mix else None
        return settings.signed(noise=version, lang=f"{language.code}@{digest}", lexicon=lexicon)

    @property
    def arguments(self) -> list[str]:
        """The same settings for the command line."""
        flags = [f"--{name.replace('_', '-')}={value}" for name, value in self._given.items()]
        return [*flags, "--tokenized"] if self.tokenized else flags

    @property
    def rules_files(self) -> list[Path]:
        found: list[Path] = []

        def note(name: str) -> str:
            found.append(Path(name))
            return name

        map_rules_files(f"{self.types},{self.always or ''}", note)
        return found

    @property
    def weights(self) -> dict[str, float]:
        """Each type as `types` can name it, with its weight."""
        paths = {path.name: str(path) for path in self.rules_files}
        return {paths.get(name, name): weight for name, weight in self.preview().mix.items()}

    @property
    def _given(self) -> dict[str, Any]:
        names = ("lang", "types", "seed", "prob", "rate", "edits_per_line", "always")
        given = {name: getattr(self, name) for name in names}
        return {name: value for name, value in given.items() if value is not None}


@dataclass(frozen=True)
class TestSets:
    """A clean text with synthetic noise, real noisy versions, or both."""

    source: Path
    reference: Path | None
    real: Mapping[str, str]
    noise: Noise | None = None
    lexicon: Path | None = None
    variants: int = 1

    def build(self) -> NoisySets:
        noiser = self.noise.noiser(self.lexicon) if self.noise and self.lexicon else None
        return NoisySets(self.source, noiser, variants=self.variants, real=self.real)

    def export(self, path: Path) -> None:
        self.build().export(path)


def count_lexicon(corpus: Path, lang: str, path: Path, noises: Sequence[Noise]) -> None:
    if not (lexicon := Lexicon.count([corpus], lang)):
        lexicon = Lexicon.count([corpus], lang, min_count=1)
        if any(SUBSTITUTE in noise.weights for noise in noises):
            warn(f"{corpus}: no word occurs {MIN_COUNT} times, so {SUBSTITUTE} uses all words.")
    lexicon.save(path)


def augment(
    noise: Noise, lexicon: Path, inputs: Sequence[Path], outputs: Sequence[Path], copies: int
) -> None:
    augment_files(noise.noiser(lexicon), inputs, outputs, copies=copies)


def augment_share(
    noise: Noise, lexicon: Path, inputs: Sequence[Path], outputs: Sequence[Path], share: float
) -> None:
    """Write one epoch of a stream, in the corpus's order. Prepared text holds no tabs."""
    stream = Stream(noise.noiser(lexicon), inputs, noisy_share=share, shuffle=False)
    with open_outputs(outputs, inputs) as files:
        for block in stream.blocks():
            cells = block.replace(b"\t", b"\n").split(b"\n")[:-1]
            for side, file in enumerate(files):
                file.write(b"\n".join(cells[side::2]) + b"\n")
