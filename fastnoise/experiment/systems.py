"""A config's systems, each with all its training settings."""

import dataclasses
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from fastnoise.errors import UsageError
from fastnoise.experiment.noising import Noise
from fastnoise.experiment.schema import Config, PairTable, SystemTable
from marian_runner import PRESETS

BASELINE = "baseline"


def systems_of(config: Config, pair: PairTable) -> dict[str, SystemTable]:
    """The study's systems and the config's own, the baseline first."""
    systems = {BASELINE: SystemTable()}
    if config.study == "types":
        systems |= {
            Path(name).name: SystemTable(types=name) for name in tested_noise(config, pair).weights
        }
    elif not config.systems:
        systems["mix"] = SystemTable(types="paper")
    return systems | config.systems


def tested_noise(config: Config, pair: PairTable) -> Noise:
    """All training seeds share it, so that their scores can be compared and averaged."""
    return Noise(pair.source, config.evaluation.types, config.seed)


def training_options(config: Config, system: SystemTable) -> dict[str, Any]:
    options = {**PRESETS[config.training.preset].training, "seed": config.seed}
    if alpha := _own_or_common(config, system, "subword_sampling"):
        options["sentencepiece-alphas"] = [alpha, 0]
    return options | config.training.marian | system.marian


def _own_or_common(config: Config, system: SystemTable, key: str) -> Any:
    own = getattr(system, key)
    return getattr(config.training, key) if own is None else own


@dataclass(frozen=True)
class System:
    """One system of one pair, with one of the config's seeds."""

    config: Config
    pair: PairTable
    name: str
    seed: int

    @property
    def table(self) -> SystemTable:
        return systems_of(self.config, self.pair)[self.name]

    @property
    def label(self) -> str:
        """The name in files and messages. The first seed has no suffix, so seeds can be added."""
        plain = self.seed == self.config.seed or self.table.model
        return self.name if plain else f"{self.name}@{self.seed}"

    @property
    def options(self) -> dict[str, Any]:
        options = training_options(self.config, self.table)
        return options if self.seed == self.config.seed else options | {"seed": self.seed}

    def setting(self, key: str) -> Any:
        """The value of a key that both a system and [training] can have."""
        return _own_or_common(self.config, self.table, key)

    @property
    def streams(self) -> bool:
        return bool(self.table.schedule or self.setting("stream"))

    @property
    def noise(self) -> Noise:
        """A system without noise gets the default types, with a noisy share of 0."""
        table = self.table
        return Noise(
            self.pair.source,
            table.types or "paper",
            self.seed,
            self.config.preparation.pipeline == "moses",
            table.prob,
            table.rate,
            table.edits_per_line,
            table.always,
        )

    @property
    def noisy_share(self) -> float:
        """The share of noisy training lines; with a schedule, that of the last phase."""
        table = self.table
        if table.schedule:
            return table.schedule[-1].noisy_share
        if table.noisy_share is not None:
            return table.noisy_share
        return table.copies / (table.copies + 1) if table.types else 0.0

    @property
    def parent(self) -> "System | None":
        """The system of this experiment that it starts from."""
        if (name := self.table.start_from) in systems_of(self.config, self.pair):
            return dataclasses.replace(self, name=str(name))
        return None

    @property
    def lineage(self) -> list["System"]:
        """The system, the one that it starts from, and so on."""
        line = [self]
        while parent := line[-1].parent:
            if parent in line:
                raise UsageError("the systems' start_from keys form a cycle.")
            line.append(parent)
        return line

    @property
    def outside_model(self) -> Path | None:
        """The user's model that the system is, or that it descends from."""
        root = self.lineage[-1].table
        path = root.model or root.start_from
        return Path(path) if path else None
