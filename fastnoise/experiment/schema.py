"""The keys of an experiment's config file, with their types and defaults."""

from typing import Annotated, Any, Literal

from msgspec import Meta, Struct, field

from fastnoise.evaluate.run import MAX_RESAMPLES, MIN_RESAMPLES
from fastnoise.evaluate.sets import MAX_VARIANTS

VERSION = 1

Positive = Annotated[int, Meta(ge=1)]
NonNegative = Annotated[int, Meta(ge=0)]
Files = tuple[str, str]
VocabularySize = Annotated[int, Meta(ge=64)]
VocabularyText = Literal["clean", "noisy"]


class Table(Struct, frozen=True, forbid_unknown_fields=True, kw_only=True):
    pass


class PairTable(Table, frozen=True, kw_only=True):
    source: str
    target: str
    train: Files
    dev: Files
    test: Files | None = None
    lexicon: str | None = None
    real: dict[str, str] = field(default_factory=dict)

    @property
    def name(self) -> str:
        return f"{self.source}-{self.target}"


class PreparationTable(Table, frozen=True, kw_only=True):
    pipeline: Literal["raw", "moses"] = "raw"
    max_words: Positive = 100


class TrainingTable(Table, frozen=True, kw_only=True):
    preset: Literal["paper", "small", "toy"]
    vocabulary_size: VocabularySize | None = None
    vocabulary_text: VocabularyText = "clean"
    stream: bool = False
    marian: dict[str, Any] = field(default_factory=dict)


class SystemTable(Table, frozen=True, kw_only=True):
    """A system's noise, and where it departs from [training]."""

    types: str | None = None
    copies: Positive = 1
    prob: float | None = None
    rate: float | None = None
    vocabulary_size: VocabularySize | None = None
    vocabulary_text: VocabularyText | None = None
    stream: bool | None = None
    marian: dict[str, Any] = field(default_factory=dict)


class DecodingTable(Table, frozen=True, kw_only=True):
    marian: dict[str, Any] = field(default_factory=dict)


class EvaluationTable(Table, frozen=True, kw_only=True):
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
    seed: Annotated[int, Meta(ge=1, le=2**31 - 1)] = 1  # to Marian, 0 means a random seed
    systems: dict[str, SystemTable] = field(default_factory=dict)
    preparation: PreparationTable = PreparationTable()
    decoding: DecodingTable = field(default_factory=DecodingTable)
    evaluation: EvaluationTable = EvaluationTable()
    resources: ResourcesTable = ResourcesTable()
