"""A Marian model folder as a system."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from fastnoise.corpus.io.source import Path as FilePath
from fastnoise.corpus.io.threads import available_cores
from fastnoise.errors import UsageError
from fastnoise.evaluate.cache.fingerprint import Fingerprint, stamp_paths
from fastnoise.evaluate.systems.base import BATCH_LINES, Advance, SystemFailure, Translator
from fastnoise.evaluate.systems.moses import translate_raw
from marian_runner import (
    Devices,
    MarianError,
    Model,
    named_files,
    refuse_other_than_translation,
    with_absolute_files,
)


class Marian(Translator):
    """A model folder, or one checkpoint in it. It runs on all GPUs, or else on all cores.

    `options` are Marian's decoder options, such as `{"beam-size": 1}`. With `cpu`, it leaves the
    GPUs alone.
    """

    def __init__(
        self,
        folder: FilePath,
        *,
        options: Mapping[str, object] | None = None,
        depends: Sequence[FilePath] = (),
        batch_lines: int = BATCH_LINES,
        cpu: bool = False,
    ) -> None:
        super().__init__(depends, batch_lines)
        self._folder = Path(folder).absolute()
        try:
            refuse_other_than_translation(options or {})
            self._options = with_absolute_files(options or {}, Path())
        except MarianError as error:
            raise UsageError(str(error)) from error
        self.depends += map(str, named_files(self._options))
        self._devices = Devices(threads=available_cores()) if cpu else None
        self._open()

    def fingerprint(self, output: Path | None) -> Fingerprint:
        return {
            f"the model in {self._folder}": self._open().fingerprint,
            "its options": repr(sorted(self._options.items())),
            **stamp_paths(self.depends, output),
        }

    def translate(self, lines: list[str], advance: Advance = lambda _: None) -> list[str]:
        try:
            return translate_raw(
                self._open(),
                lines,
                devices=self._devices,
                options=self._options,
                progress=lambda done, total: advance(done),
            )
        except MarianError as error:
            raise SystemFailure(f"failed: {error}") from error

    def _open(self) -> Model:
        """Open the folder anew: training may have put a better checkpoint there meanwhile."""
        try:
            return Model.open(self._folder)
        except MarianError as error:
            raise UsageError(str(error)) from error
