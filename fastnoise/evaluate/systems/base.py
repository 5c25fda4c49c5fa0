"""What `evaluate` needs from a system, and the options that several kinds of system take."""

import os
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, ClassVar, NamedTuple

from fastnoise.corpus.io.source import Path as FilePath
from fastnoise.errors import FastnoiseError, UsageError
from fastnoise.evaluate.cache.fingerprint import Fingerprint
from fastnoise.evaluate.sets import Grid, NoisySets
from fastnoise.evaluate.texts import fault

MOST_BATCH_LINES = 20_000


class Option(NamedTuple):
    """A command-line option. Without a `metavar` it is a flag."""

    flag: str
    metavar: str | None
    help: str
    type: "type | None" = None
    can_repeat: bool = False

    @property
    def name(self) -> str:
        return self.flag.removeprefix("--").replace("-", "_")


PROMPT = Option(
    "--prompt",
    "TEXT",
    "The prompt of --chat and --hf, with {text}, {source_lang} and {target_lang}.",
)
BEAMS = Option("--beams", "N", "The beam size of --hf and --marian.", int)
CPU = Option("--cpu", None, "Run --hf and --marian on the CPU, even if there is a GPU.")
TIMEOUT = Option(
    "--timeout",
    "SECONDS",
    "Stop a command that writes nothing for this long, or retry a chat request.  "
    "[default: 3600; 300]",
    float,
)
BATCH_LINES = Option(
    "--batch-lines", "N", "The most lines that a system gets at once.  [default: 20000]", int
)


class SystemFailure(FastnoiseError):
    """A system went wrong. The message continues a sentence that begins with the system's name."""


class Answer(NamedTuple):
    """A system's output for a line. `remarks` name what was wrong with it, for the report."""

    line: str
    text: str
    remarks: tuple[str, ...] = ()


Keep = Callable[[list[Answer]], None]
Advance = Callable[[int], None]


class System(ABC):
    """Something that translates lines. A subclass needs only `answer`."""

    option: ClassVar[Option]
    """The option that names such a system, as NAME=VALUE."""
    takes: ClassVar[tuple[Option, ...]] = ()
    """The other options that it uses."""
    is_run = True
    """False for translations that exist already."""
    may_vary = False
    """Whether some lines are translated twice, to measure the floor under 10NT-TER."""
    signature: str | None = None
    """The model and its settings, for the report."""
    to_harden: str | None = None
    """The model's name, if `fastnoise harden` can train it."""
    is_hardened = False

    def __init__(self, depends: Sequence[FilePath] = ()) -> None:
        paths = [depends] if isinstance(depends, str | os.PathLike) else depends
        self.depends = [os.path.abspath(path) for path in paths]
        for path in self.depends:
            if not os.path.exists(path):
                raise UsageError(f"A system is said to depend on {path}, which does not exist.")
        self.files: list[FilePath] = list(self.depends)
        """The files and folders that it is known to read, which no output may replace."""
        self.is_identified = bool(self.depends)
        """Whether an equal fingerprint means the same system, so that its cache can be reused."""

    @classmethod
    def from_options(cls, name: str, values: Sequence[Any], options: Mapping[str, Any]) -> "System":
        """Make the system `name`. `values` has an item for each time that `option` named it.

        `options` has those of `takes` that were given, `depends`, `source_lang` and `target_lang`.
        """
        raise NotImplementedError

    @abstractmethod
    def answer(self, lines: list[str], keep: Keep, advance: Advance) -> None:
        """Hand `keep` an answer to each line, as soon as some are ready and in any order.

        `advance` may be told how many more lines are done than `keep` has had.
        """

    def fingerprint(self, output: Path | None) -> Fingerprint | None:
        """Return the key of its cached translations, or None if nothing is to be cached.

        `output` is the folder that the evaluation itself writes to.
        """
        return None

    def prepared(self, name: str, sets: NoisySets, systems: Sequence["System"]) -> "System":
        """Return it ready for one run with these `systems`, or raise before anything has run."""
        return self

    def for_language(self, code: str) -> "System":
        """Return the system that translates one source language of a test set with several."""
        return self

    def arrange(self, sets: NoisySets, output: Grid) -> None:
        """Change `output` where a line's translation depends on its place."""
        return


class Translator(System):
    """A system that turns a batch of lines into as many translations."""

    def __init__(self, depends: Sequence[FilePath], batch_lines: int) -> None:
        super().__init__(depends)
        self.batch_lines = checked_batch(batch_lines)

    @abstractmethod
    def translate(self, lines: list[str], advance: Advance) -> list[str]:
        """Translate one batch. `advance` may be told how many of its lines are done so far."""

    def answer(self, lines: list[str], keep: Keep, advance: Advance) -> None:
        for start in range(0, len(lines), self.batch_lines):
            batch = lines[start : start + self.batch_lines]
            translations = self.translate(batch, advance)
            if len(translations) != len(batch):
                raise SystemFailure(
                    f"returned {len(translations):,} lines for {len(batch):,}, "
                    "but must return exactly one for each."
                )
            for line, translation in zip(batch, translations, strict=True):
                if problem := fault(translation):
                    raise SystemFailure(f"gave unusable output for {line[:80]!r}: {problem}")
            keep(list(map(Answer, batch, translations)))


def checked_batch(lines: int) -> int:
    if lines < 1:
        raise UsageError("A batch must have at least one line.")
    return lines


def among(options: Mapping[str, Any], *names: str) -> dict[str, Any]:
    """Return these options, as far as they were given."""
    return {name: options[name] for name in names if name in options}
