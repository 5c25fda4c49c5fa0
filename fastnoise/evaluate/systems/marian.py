"""A Marian model folder as a system."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from fastnoise.corpus.io.source import Path as FilePath
from fastnoise.corpus.io.threads import available_cores
from fastnoise.errors import UsageError
from fastnoise.evaluate.cache.fingerprint import Fingerprint, stamp_paths
from fastnoise.evaluate.systems import base, opus_mt
from fastnoise.evaluate.systems.base import Advance, Option, SystemFailure, Translator, among
from fastnoise.evaluate.systems.moses import Moses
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

    option = Option("--marian", "NAME=FOLDER", "A Marian model folder or checkpoint.")
    takes = (base.BEAMS, base.CPU, base.BATCH_LINES)

    def __init__(
        self,
        folder: FilePath,
        *,
        options: Mapping[str, object] | None = None,
        depends: Sequence[FilePath] = (),
        batch_lines: int = base.MOST_BATCH_LINES,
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
        model = self._open()
        self.files += [*model.files, self._folder, *_scripts(model)]
        self.is_identified = True
        for script in _scripts(model):
            opus_mt.normaliser(script)

    @classmethod
    def from_options(cls, name: str, values: Sequence[Any], options: Mapping[str, Any]) -> "Marian":
        beams = {"beam-size": options["beams"]} if "beams" in options else {}
        return cls(*values, options=beams, **among(options, "depends", "cpu", "batch_lines"))

    def fingerprint(self, output: Path | None) -> Fingerprint:
        model = self._open()
        return {
            f"the model in {self._folder}": model.fingerprint,
            "its options": repr(sorted(self._options.items())),
            **stamp_paths([*self.depends, *map(str, _scripts(model))], output),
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
            model = Model.open(self._folder)
            model.check_decodable()
        except MarianError as error:
            raise UsageError(str(error)) from error
        return model


def translate_raw(model: Model, lines: Sequence[str], **options: Any) -> list[str]:
    """As `Model.translate`, with the preprocessing that the model was trained behind."""
    for script in _scripts(model):
        lines = list(map(opus_mt.normaliser(script), lines))
    if not model.moses:
        return model.translate(lines, **options)
    source, target = Moses(model.moses[0], model.moses[2]), Moses(model.moses[1])
    prepared = [source.truecase(source.tokenize(line)) for line in lines]
    return list(map(target.restore, model.translate(prepared, prepared=True, **options)))


def _scripts(model: Model) -> list[Path]:
    """Return OPUS-MT's preprocess.sh, if it lies beside the source's SentencePiece model."""
    scripts = [it.with_name("preprocess.sh") for it in (model.subwords or ())[:1]]
    return [script for script in scripts if script.is_file()]
