"""Reading an experiment's config."""

import re
from collections.abc import Collection
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import asdict, replace

from fastnoise.corpus.io.toml import parse_toml
from fastnoise.errors import DataError, UsageError, check_format
from fastnoise.experiment.checks import blamed, check_config
from fastnoise.experiment.noising import map_rules_files
from fastnoise.experiment.schema import VERSION, Config, PairTable, RealTable, SystemTable
from fastnoise.experiment.systems import BASELINE
from fastnoise.noise.languages.datafile import is_path
from marian_runner import Options, named_files, with_absolute_files


def load_config(path: Path) -> Config:
    """Return the checked config, with absolute paths and lower-case language codes."""
    try:
        table = parse_toml(path.read_bytes(), str(path))
    except DataError as error:
        raise UsageError(str(error)) from None
    with blamed(str(path)):
        config = _Paths(path.absolute().parent).config(_convert(table))
        check_config(config)
    return config


def files_of(config: Config) -> list[Path]:
    """Every file and folder that a loaded config names."""
    paths = _Paths(Path())
    paths.config(config)
    return paths.found


def _convert(table: dict[str, Any]) -> Config:
    if isinstance(version := table.get("version"), int):
        check_format(version, VERSION, "version")
    # msgspec would name any key of a dict as [...], so each system is converted alone first.
    systems = table.get("systems")
    for name, system in systems.items() if isinstance(systems, dict) else ():
        _convert_table(system, SystemTable, f".systems.{name}")
    config: Config = _convert_table(table, Config, "")
    if not config.seeds:
        return config
    if "seed" in table or len(set(config.seeds)) < len(config.seeds):
        raise UsageError("seeds: list each seed once, and do not set both seed and seeds.")
    return replace(config, seed=config.seeds[0])


def _convert_table(table: object, kind: type, prefix: str) -> Any:
    try:
        return msgspec.convert(table, kind)
    except msgspec.ValidationError as error:
        problem, _, place = str(error).partition(" - at `$")
        key = prefix + place.rstrip("`")
        if field := re.fullmatch(
            r"Object (contains unknown|missing required) field `(.*)`", problem
        ):
            key += f".{field[2]}"
            problem = "There is no such key" if "unknown" in field[1] else "This key is required"
        raise UsageError(f"{key[1:]}: {problem}; docs/experiments.md lists the keys.") from None


class _Paths:
    """Makes a config's paths absolute, and keeps a list of them."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self.found: list[Path] = []

    def config(self, config: Config) -> Config:
        pairs = [self._pair(f"pairs[{n}]", pair) for n, pair in enumerate(config.pairs)]
        types = self._types("evaluation.types", config.evaluation.types)
        resources = config.resources
        if resources.executable and "/" in resources.executable:
            executable = self._file("resources.executable", resources.executable)
            resources = replace(resources, executable=executable)
        training, decoding = config.training, config.decoding
        names = {BASELINE, *config.systems}
        return replace(
            config,
            pairs=pairs,
            systems={n: self._system(f"systems.{n}", s, names) for n, s in config.systems.items()},
            training=replace(training, marian=self._marian("training", training.marian)),
            decoding=replace(decoding, marian=self._marian("decoding", decoding.marian)),
            evaluation=replace(config.evaluation, types=types),
            resources=resources,
        )

    def _pair(self, at: str, pair: PairTable) -> PairTable:
        changes: dict[str, Any] = {
            key: tuple(self._file(f"{at}.{key}", name) for name in names)
            for key in ("train", "dev", "test")
            if (names := getattr(pair, key))
        }
        changes["real"] = {n: self._file(f"{at}.real.{n}", path) for n, path in pair.real.items()}
        for key in ("real_dev", "real_test"):
            changes[key] = {
                n: self._real(f"{at}.{key}.{n}", r) for n, r in getattr(pair, key).items()
            }
        if pair.lexicon:
            changes["lexicon"] = self._file(f"{at}.lexicon", pair.lexicon)
        source = pair.source.lower()
        if is_path(pair.source):
            # A language file that is only in the current folder is found there.
            here = Path(pair.source).is_file() and not (self._folder / pair.source).exists()
            source = self._file(
                f"{at}.source", str(Path(pair.source).absolute()) if here else pair.source
            )
        return replace(pair, source=source, target=pair.target.lower(), **changes)

    def _real(self, at: str, real: RealTable) -> RealTable:
        return RealTable(
            **{k: self._file(f"{at}.{k}", v) for k, v in asdict(real).items() if v is not None}
        )

    def _system(self, at: str, system: SystemTable, names: Collection[str]) -> SystemTable:
        changes: dict[str, Any] = {"marian": self._marian(at, system.marian)}
        if system.types:
            changes["types"] = self._types(f"{at}.types", system.types)
        if system.always:
            changes["always"] = self._types(f"{at}.always", system.always)
        if system.model:
            changes["model"] = self._file(f"{at}.model", system.model, "model")
        if system.start_from and system.start_from not in names:
            kind = "model, nor the name of a system"
            changes["start_from"] = self._file(f"{at}.start_from", system.start_from, kind)
        return replace(system, **changes)

    def _types(self, key: str, types: str) -> str:
        def absolute(name: str) -> str:
            if "," in (path := self._file(key, name)):
                raise UsageError(
                    f"{key}: commas separate types; move {path} to a path without one."
                )
            return path

        return map_rules_files(types, absolute)

    def _marian(self, at: str, options: Options) -> Options:
        with blamed(f"{at}.marian"):
            options = with_absolute_files(options, self._folder)
        self.found += named_files(options)
        return options

    def _file(self, key: str, name: str, kind: str = "file") -> str:
        path = self._folder / Path(name).expanduser()
        if not (path.is_file() if kind == "file" else path.exists()):
            raise UsageError(f"{key}: {path} is not a {kind}; paths are relative to the config.")
        self.found.append(path)
        return str(path)
