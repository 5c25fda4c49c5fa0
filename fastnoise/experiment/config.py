"""Reading an experiment's config, and checking all of it before any work."""

import re
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import replace

from fastnoise.corpus.lines import read_lines
from fastnoise.errors import FastnoiseError, UsageError
from fastnoise.evaluate.sets import CLEAN, MEAN
from fastnoise.experiment.noising import Noise
from fastnoise.experiment.schema import VERSION, Config, PairTable, SystemTable
from marian_runner import PRESETS, MarianError
from marian_runner.moses import Moses
from marian_runner.options import RESERVED_IN_DECODING, RESERVED_IN_TRAINING, refuse_reserved
from marian_runner.process import check_options, find_marian

BASELINE = "baseline"
_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9._+-]{0,63}")


def load_config(path: Path) -> Config:
    """Return the checked config, with absolute paths and lower-case language codes."""
    try:
        table = tomllib.loads("\n".join(read_lines(path)))
    except tomllib.TOMLDecodeError as error:
        raise UsageError(f"{path} is not valid TOML: {error}.") from None
    try:
        config = _normalized(_convert(table), path.absolute().parent)
        _check_systems(config)
        _check_pairs(config)
        _check_marian(config)
    except UsageError as error:
        raise UsageError(f"{path}: {error}") from None
    return config


def systems_of(config: Config, pair: PairTable) -> dict[str, SystemTable]:
    """The study's systems and the config's own, the baseline first."""
    systems = {BASELINE: SystemTable()}
    if config.study == "types":
        names = Noise(pair.source, config.evaluation.types).preview().mix
        systems |= {name: SystemTable(types=name) for name in names}
    elif not config.systems:
        systems["mix"] = SystemTable(types="paper")
    return systems | config.systems


def training_options(config: Config, system: SystemTable) -> dict[str, Any]:
    preset = PRESETS[config.training.preset]
    return {**preset.training, "seed": config.seed, **config.training.marian, **system.marian}


@contextmanager
def _key(name: str) -> Iterator[None]:
    """Blame a key for what goes wrong inside."""
    try:
        yield
    except (FastnoiseError, MarianError) as error:
        raise UsageError(f"{name}: {error}") from None


def _convert(table: dict[str, Any]) -> Config:
    if isinstance(version := table.get("version"), int) and version > VERSION:
        raise UsageError(
            f"version: this release reads {VERSION}, not {version}; upgrade fastnoise."
        )
    # msgspec would name any key of a dict as [...], so each system is converted alone first.
    systems = table.get("systems")
    for name, system in systems.items() if isinstance(systems, dict) else ():
        _convert_table(system, SystemTable, f".systems.{name}")
    config: Config = _convert_table(table, Config, "")
    return config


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


def _normalized(config: Config, folder: Path) -> Config:
    def file(key: str, name: str) -> str:
        if not (path := folder / Path(name).expanduser()).is_file():
            raise UsageError(f"{key}: {path} is not a file; paths start at the config's folder.")
        return str(path)

    pairs = []
    for index, pair in enumerate(config.pairs):
        at = f"pairs[{index}]"
        changes: dict[str, Any] = {
            key: tuple(file(f"{at}.{key}", name) for name in names)
            for key in ("train", "dev", "test")
            if (names := getattr(pair, key))
        }
        changes["real"] = {key: file(f"{at}.real.{key}", name) for key, name in pair.real.items()}
        if pair.lexicon:
            changes["lexicon"] = file(f"{at}.lexicon", pair.lexicon)
        pairs.append(
            replace(pair, source=pair.source.lower(), target=pair.target.lower(), **changes)
        )
    resources = config.resources
    if resources.executable and "/" in resources.executable:
        resources = replace(
            resources, executable=file("resources.executable", resources.executable)
        )
    return replace(config, pairs=pairs, resources=resources)


def _check_name(key: str, name: str, taken: set[str]) -> None:
    if not _NAME.fullmatch(name):
        raise UsageError(
            f"{key}: {name!r} must be a letter or digit, then up to 63 of A-Z a-z 0-9 . _ + -"
        )
    if name.lower() in taken:
        raise UsageError(f"{key}: {name!r} is taken; use each name once.")
    taken.add(name.lower())


def _check_systems(config: Config) -> None:
    taken = set() if BASELINE in config.systems else {BASELINE}
    for name, system in config.systems.items():
        key = f"systems.{name}"
        _check_name(key, name, taken)
        if name == BASELINE and system.types:
            raise UsageError(f"{key}.types: the baseline trains on clean text; rename this system.")
        if not system.types and (system.copies != 1 or system.prob or system.rate):
            raise UsageError(f"{key}.types: copies, prob and rate need noise types.")
    for name, system in {BASELINE: SystemTable(), **config.systems}.items():
        options = training_options(config, system)
        stream = config.training.stream if system.stream is None else system.stream
        if stream and (
            options.get("after-epochs") or re.search(r"[1-9]\d*e", str(options.get("after")))
        ):
            raise UsageError(
                f"marian.after: system {name} trains from a stream, which is one endless epoch; "
                'count updates instead, as in "5000u".'
            )


def _check_pairs(config: Config) -> None:
    taken: set[str] = set()
    for index, pair in enumerate(config.pairs):
        _check_name(f"pairs[{index}]", pair.name, taken)
        with _key(f"pairs[{index}].source"):
            Noise(pair.source, "paper").preview()
        with _key("evaluation.types"):
            tested = Noise(pair.source, config.evaluation.types).preview().mix
        for name, system in config.systems.items():
            for key in ("types", "prob", "rate") if system.types else ():
                dose = {} if key == "types" else {key: getattr(system, key)}
                with _key(f"systems.{name}.{key}"):
                    Noise(pair.source, system.types or "", **dose).preview()
        for name in pair.real:
            _check_name(f"pairs[{index}].real.{name}", name, {CLEAN, MEAN, *tested})
        held_out = "test" if pair.test else "dev"
        texts = {f"{held_out}[1]": (pair.test or pair.dev)[1]}
        texts |= {f"real.{name}": path for name, path in pair.real.items()}
        expected = len(read_lines((pair.test or pair.dev)[0]))
        for key, path in texts.items():
            if (found := len(read_lines(path))) != expected or not found:
                raise UsageError(
                    f"pairs[{index}].{key}: {path} has {found:,} lines and the source has "
                    f"{expected:,}; they must be parallel, and not empty."
                )
    if config.preparation.pipeline == "moses":
        with _key("preparation.pipeline"):
            Moses(config.pairs[0].source)


def _check_marian(config: Config) -> None:
    executable = config.resources.executable
    with _key("resources.executable") if executable else _key("training"):
        find_marian(executable)
    tables = {"training": config.training.marian, "decoding": config.decoding.marian}
    tables |= {f"systems.{name}": system.marian for name, system in config.systems.items()}
    for key, options in tables.items():
        decoding = key == "decoding"
        with _key(f"{key}.marian"):
            refuse_reserved(options, RESERVED_IN_DECODING if decoding else RESERVED_IN_TRAINING)
            if options:
                check_options("decode" if decoding else "train", options, executable)
