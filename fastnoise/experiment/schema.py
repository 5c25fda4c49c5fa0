"""The keys of an experiment's config file, with their types and defaults."""

from pathlib import Path
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct, field

from fastnoise.augment.loop import MOST_COPIES
from fastnoise.evaluate.run import MAX_RESAMPLES, MIN_RESAMPLES
from fastnoise.evaluate.sets import MAX_VARIANTS

VERSION = 1
MOST_SEEDS = 100

Positive = Annotated[int, Meta(ge=1)]
NonNegative = Annotated[int, Meta(ge=0)]
Share = Annotated[float, Meta(ge=0, le=1)]
Seed = Annotated[int, Meta(ge=1, le=2**31 - 1)]  # to Marian, 0 means a random seed
Files = tuple[str, str]
VocabularySize = Annotated[int, Meta(ge=64)]
VocabularyText = Literal["clean", "noisy"]


class Table(Struct, frozen=True, forbid_unknown_fields=True, kw_only=True):
    pass


class RealTable(Table, frozen=True, kw_only=True):
    """Text as people typed it, its correction, and the translation of both."""

    noisy: str
    clean: str
    reference: str | None = None


class PairTable(Table, frozen=True, kw_only=True):
    source: str
    target: str
    train: Files
    dev: Files
    test: Files | None = None
    lexicon: str | None = None
    real: dict[str, str] = field(default_factory=dict)
    real_dev: dict[str, RealTable] = field(default_factory=dict)
    real_test: dict[str, RealTable] = field(default_factory=dict)

    @property
    def name(self) -> str:
        return f"{Path(self.source).name.lower()}-{self.target}"


class PreparationTable(Table, frozen=True, kw_only=True):
    pipeline: Literal["raw", "moses"] = "raw"
    max_words: Positive = 100


class TrainingTable(Table, frozen=True, kw_only=True):
    preset: Literal["paper", "small", "toy"]
    vocabulary_size: VocabularySize | None = None
    vocabulary_text: VocabularyText = "clean"
    stream: bool = False
    subword_sampling: Share = 0
    marian: dict[str, Any] = field(default_factory=dict)


class PhaseTable(Table, frozen=True, kw_only=True):
    noisy_share: Share
    until: Positive | None = None


class SystemTable(Table, frozen=True, kw_only=True):
    """A system's noise, and its overrides of [training]."""

    types: str | None = None
    always: str | None = None
    copies: Annotated[int, Meta(ge=1, le=MOST_COPIES)] = 1
    noisy_share: Share | None = None
    schedule: tuple[PhaseTable, ...] = ()
    prob: float | None = None
    rate: float | None = None
    edits_per_line: int | None = None
    start_from: str | None = None
    model: str | None = None
    vocabulary_size: VocabularySize | None = None
    vocabulary_text: VocabularyText | None = None
    stream: bool | None = None
    subword_sampling: Share | None = None
    marian: dict[str, Any] = field(default_factory=dict)


class DecodingTable(Table, frozen=True, kw_only=True):
    marian: dict[str, Any] = field(default_factory=dict)


class EvaluationTable(Table, frozen=True, kw_only=True):
    on: Literal["test", "dev"] = "test"
    types: str = "all"
    variants: Annotated[int, Meta(ge=1, le=MAX_VARIANTS)] = 10
    resamples: Annotated[int, Meta(ge=MIN_RESAMPLES, le=MAX_RESAMPLES)] = 1000


class ResourcesTable(Table, frozen=True, kw_only=True):
    gpus: NonNegative | None = None
    threads: Positive = 1
    devices: list[NonNegative] | None = None
    executable: str | None = None


class Config(Table, frozen=True, kw_only=True):
    version: Literal[1]
    pairs: Annotated[list[PairTable], Meta(min_length=1)]
    training: TrainingTable
    title: str = "Robustness to noise"
    study: Literal["mix", "types"] = "mix"
    seed: Seed = 1
    seeds: Annotated[tuple[Seed, ...], Meta(min_length=1, max_length=MOST_SEEDS)] | None = None
    noise_version: Positive | None = None
    systems: dict[str, SystemTable] = field(default_factory=dict)
    preparation: PreparationTable = PreparationTable()
    decoding: DecodingTable = field(default_factory=DecodingTable)
    evaluation: EvaluationTable = EvaluationTable()
    resources: ResourcesTable = ResourcesTable()
