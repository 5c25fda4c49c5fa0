"""Validating an experiment's config up front, before any work starts."""

import re
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager

from fastnoise.corpus.io.blocks import read_blocks
from fastnoise.corpus.io.lines import read_lines
from fastnoise.corpus.io.source import Source
from fastnoise.errors import FastnoiseError, UsageError
from fastnoise.evaluate.sets import CLEAN, MEAN
from fastnoise.evaluate.systems.moses import Moses
from fastnoise.experiment.noising import Noise
from fastnoise.experiment.schema import Config, PairTable, SystemTable
from fastnoise.experiment.systems import BASELINE, System, systems_of, tested_noise
from fastnoise.metrics.bleu import Words
from fastnoise.noise.languages import resolve_code
from marian_runner import (
    RESERVED_IN_DECODING,
    RESERVED_IN_TRAINING,
    MarianError,
    Model,
    check_links,
    check_options,
    check_start,
    find_marian,
    last_update,
    options_by_line,
    refuse_other_than_translation,
    refuse_reserved,
)

_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9._+-]{0,63}")
_DOSES = ("prob", "rate", "edits_per_line", "always")
_NEED_TYPES = ("copies", "noisy_share", "schedule", *_DOSES)
_EXCLUSIVE = [
    ("copies", "noisy_share", "schedule"),
    ("rate", "edits_per_line"),
    ("start_from", "vocabulary_size"),
    ("start_from", "vocabulary_text"),
]


@contextmanager
def blamed(key: str) -> Iterator[None]:
    """Re-raise an error from the block as a UsageError that names the config key."""
    try:
        yield
    except (FastnoiseError, MarianError) as error:
        raise UsageError(f"{key}: {error}") from None


def check_config(config: Config) -> None:
    taken = set() if BASELINE in config.systems else {BASELINE}
    for name, table in config.systems.items():
        _check_name(f"systems.{name}", name, taken)
        _check_keys(f"systems.{name}", table)
        if name == BASELINE and table.types:
            raise UsageError(
                f"systems.{name}.types: the baseline trains on clean text; rename this system."
            )
    taken = set()
    for index, pair in enumerate(config.pairs):
        _check_name(f"pairs[{index}]", pair.name, taken)
        _check_pair(config, pair, f"pairs[{index}]")
        for name in systems_of(config, pair):
            system = System(config, pair, name, config.seed)
            _check_noise(system)
            _check_origin(system)
            if not system.table.model:
                _check_training(system)
    if config.preparation.pipeline == "moses":
        with blamed("preparation.pipeline"):
            Moses(config.pairs[0].source)
    _check_marian(config)


def _check_name(key: str, name: str, taken: set[str]) -> None:
    if not _NAME.fullmatch(name):
        raise UsageError(
            f"{key}: {name!r} must be a letter or digit, then up to 63 of A-Z a-z 0-9 . _ + -"
        )
    if name.lower() in taken:
        raise UsageError(f"{key}: {name!r} is taken; use each name once.")
    taken.add(name.lower())


def _check_keys(at: str, table: SystemTable) -> None:
    default = SystemTable()
    given = [key for key in table.__struct_fields__ if getattr(table, key) != getattr(default, key)]
    if table.model and (others := [key for key in given if key != "model"]):
        raise UsageError(f"{at}.{others[0]}: a model is only scored; to train it, use start_from.")
    if not table.types and (needy := [key for key in _NEED_TYPES if key in given]):
        raise UsageError(f"{at}.types: {needy[0]} needs noise types.")
    for group in _EXCLUSIVE:
        if len(both := [key for key in group if key in given]) > 1:
            raise UsageError(f"{at}.{both[1]}: give {both[0]} or {both[1]}, not both.")
    if not table.schedule:
        return
    if table.stream is False:
        raise UsageError(f"{at}.schedule: a schedule needs a stream; leave out stream = false.")
    *ends, last = (phase.until or 0 for phase in table.schedule)
    if last or not all(ends) or ends != sorted(set(ends)):
        raise UsageError(
            f"{at}.schedule: each phase needs a later `until` than the one before; "
            "the last has none, and runs until training ends."
        )


def _check_pair(config: Config, pair: PairTable, at: str) -> None:
    with blamed(f"{at}.source"):
        Noise(pair.source, "paper").preview()
    with blamed(f"{at}.target"):
        Words(code.language if (code := resolve_code(pair.target)) else pair.target)
    with blamed("evaluation.types"):
        tested = tested_noise(config, pair).preview().mix
    for name in pair.real:
        _check_name(f"{at}.real.{name}", name, {CLEAN, MEAN, *tested})
    with blamed(f"{at}.train"):
        _head(*pair.train)
    for key, files in (("dev", pair.dev), ("test", pair.test)):
        if files:
            real = pair.real if files is (pair.test or pair.dev) else {}
            texts = {f"{key}[0]": files[0], f"{key}[1]": files[1]}
            _check_parallel(at, texts | {f"real.{name}": path for name, path in real.items()})
    taken = {CLEAN, MEAN, "dev", "test"}
    for key, sets in (("real_dev", pair.real_dev), ("real_test", pair.real_test)):
        for name, each in sets.items():
            _check_name(f"{at}.{key}.{name}", name, taken)
            texts = {"clean": each.clean, "noisy": each.noisy, "reference": each.reference or ""}
            _check_parallel(f"{at}.{key}.{name}", {k: path for k, path in texts.items() if path})


def _check_parallel(at: str, texts: Mapping[str, str]) -> None:
    """Check that the texts are not blank and have as many lines as the first, the source."""
    expected = None
    for key, path in texts.items():
        with blamed(f"{at}.{key}"):
            lines = read_lines(path)
            expected = expected or len(lines)
            if not any(map(str.strip, lines)):
                raise UsageError(f"{path} holds no text.")
            if len(lines) != expected:
                raise UsageError(
                    f"{path} has {len(lines):,} lines and the source has {expected:,}; "
                    "they must be parallel."
                )


def _head(*paths: str) -> list[list[bytes]]:
    """The first lines of each file."""
    heads = []
    for path in paths:
        with closing(read_blocks([Source(path)])) as blocks:
            heads.append(
                bytes(block.parts[0]).split(b"\n") if (block := next(blocks, None)) else []
            )
    return heads


def _check_noise(system: System) -> None:
    at, table = f"systems.{system.name}", system.table
    for key in ("types", *_DOSES) if table.types else ():
        dose = {} if key == "types" else {key: getattr(table, key)}
        with blamed(f"{at}.{key}"):
            Noise(system.pair.source, table.types or "", **dose).preview()
    with blamed(at):  # the doses together
        system.noise.preview()


def _check_origin(system: System) -> None:
    with blamed(f"systems.{system.name}.{'model' if system.table.model else 'start_from'}"):
        if not (path := system.outside_model):
            return
        if len(system.config.pairs) > 1:
            raise UsageError("a model translates one pair; give each pair a config of its own.")
        model = Model.open(path)
        if system.table.model:
            return
        check_start(model, system.options)
        pipeline = "moses" if model.moses else "raw"
        if pipeline != system.config.preparation.pipeline:
            raise UsageError(f'{path} needs preparation.pipeline = "{pipeline}".')


def _check_training(system: System) -> None:
    name, table, options = system.name, system.table, system.options
    if system.streams and (
        options.get("after-epochs") or re.search(r"[1-9]\d*e", str(options.get("after")))
    ):
        raise UsageError(
            f"marian.after: system {name} trains from a stream, which is one endless epoch; "
            'count updates instead, as in "5000u".'
        )
    until = max((phase.until or 0 for phase in table.schedule), default=0)
    if until >= last_update(options):
        raise UsageError(
            f"systems.{name}.schedule: training ends before the last phase, which begins at "
            f"update {until:,}; raise marian.after."
        )
    if system.parent and (options.get("pretrained-model") or options.get("no-reload")):
        raise UsageError(f"systems.{name}.start_from: leave out pretrained-model and no-reload.")
    for option, file in options_by_line(options).items():
        with blamed(f"marian.{option}"):
            if system.streams or file.isdigit():
                raise UsageError(f"system {name} has only a source and a target to give to Marian.")
            if option == "guided-alignment":
                sides = [
                    [b" ".join(line.split()) for line in head]
                    for head in _head(*system.pair.train, file)
                ]
                check_links(map(b"\t".join, zip(*sides, strict=False)), options)


def _check_marian(config: Config) -> None:
    executable = config.resources.executable
    with blamed("resources.executable" if executable else "training"):
        find_marian(executable)
    tables = {"training": config.training.marian, "decoding": config.decoding.marian}
    tables |= {f"systems.{name}": system.marian for name, system in config.systems.items()}
    for key, options in tables.items():
        decoding = key == "decoding"
        with blamed(f"{key}.marian"):
            refuse_reserved(options, RESERVED_IN_DECODING if decoding else RESERVED_IN_TRAINING)
            if decoding:
                refuse_other_than_translation(options)
            if options:
                check_options("decode" if decoding else "train", options, executable)
