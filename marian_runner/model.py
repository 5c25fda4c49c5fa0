"""Opening a trained Marian model, and translating with it."""

import hashlib
import json
import os
import tempfile
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from marian_runner.checkpoints import is_pre_norm
from marian_runner.devices import Devices
from marian_runner.errors import MarianError, MarianWarning
from marian_runner.foreign import read_folder
from marian_runner.options import (
    RESERVED_IN_DECODING,
    Options,
    map_files,
    named_files,
    refuse_reserved,
    with_absolute_files,
    write_config,
)
from marian_runner.process import find_marian, run
from marian_runner.record import TRUECASER, Record, digest, vocabulary_names
from marian_runner.subwords import SUBWORD_MODELS, load_subwords

_DEFAULTS: Options = {"mini-batch": 32, "maxi-batch": 100, "maxi-batch-sort": "src"}
_MAX_LENGTH = 512


@dataclass(frozen=True)
class Model:
    checkpoints: tuple[Path, ...]
    vocabularies: tuple[Path, ...]
    options: Options = field(default_factory=dict)
    moses: tuple[str, str, Path] | None = None
    """Source language, target language and source truecaser, for a model of Moses-style text."""
    subwords: tuple[Path, Path] | None = None
    """The source's and the target's SentencePiece model, where Marian does not apply them."""

    @classmethod
    def open(cls, path: str | os.PathLike[str]) -> "Model":
        """Open a model folder, trained here or elsewhere, or one checkpoint or config in it."""
        path = Path(path).absolute()
        if not path.exists():
            raise MarianError(f"The Marian model {path} does not exist.")
        folder, chosen = (path, None) if path.is_dir() else (path.parent, path)
        if path.suffix in (".yml", ".yaml") or not (record := Record.load(folder)):
            found = read_folder(folder, chosen)
            model = cls(found.checkpoints, found.vocabularies, found.options, None, found.subwords)
        elif chosen or record.checkpoint:
            names = vocabulary_names(record)
            source, target = (folder / name for name in SUBWORD_MODELS)
            model = cls(
                (chosen or folder / str(record.checkpoint),),
                tuple(folder / name for name in names),
                record.decoding,
                (record.moses[0], record.moses[1], folder / TRUECASER) if record.moses else None,
                (source, target) if record.settings.get("subwords") else None,
            )
        else:
            raise MarianError(
                f"Training in {folder} has not finished; resume it, or name one of its .npz files."
            )
        for file in model.files:
            if not file.is_file():
                raise MarianError(f"The Marian model needs {file}, which is missing.")
        if model.subwords:
            load_subwords(model.subwords, model.vocabularies[0])
        return model

    @property
    def files(self) -> list[Path]:
        """The files that decide the translations."""
        extra = [*(self.moses or ())[2:], *(self.subwords or ()), *named_files(self.options)]
        return list(dict.fromkeys([*self.checkpoints, *self.vocabularies, *extra]))

    @property
    def fingerprint(self) -> str:
        """A digest of the files' contents and the settings; moving the folder keeps it."""
        options = map_files(self.options, lambda *_: "")
        parts = [[digest(f) for f in self.files], options, self.moses and self.moses[:2]]
        return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()

    def check_decodable(self) -> None:
        for checkpoint in filter(is_pre_norm, self.checkpoints):
            raise MarianError(
                f"{checkpoint} is a pre-norm Transformer, which Marian 1.12 decodes wrongly; run "
                "it through a command, with a decoder that you have checked."
            )

    def config(self, devices: Devices, options: Options | None = None) -> Options:
        """The options that Marian's decoder gets."""
        refuse_reserved(options or {}, RESERVED_IN_DECODING)
        return {
            **_DEFAULTS,
            "max-length": _MAX_LENGTH,
            **with_absolute_files({**self.options, **(options or {})}, Path()),
            **devices.options,
            "models": [str(path.absolute()) for path in self.checkpoints],
            "vocabs": [str(path.absolute()) for path in self.vocabularies],
            "input": ["input.txt"],
            "output": "output.txt",
            # Without this, Marian drops an over-long line and all that follow, and exits with 0.
            "max-length-crop": True,
            "quiet-translation": True,
        }

    def translate(
        self,
        lines: Sequence[str],
        *,
        devices: Devices | None = None,
        options: Options | None = None,
        executable: str | None = None,
        progress: Callable[[int, int], None] | None = None,
        prepared: bool = False,
    ) -> list[str]:
        """Translate text, one result a line. `progress` gets (done, total) distinct lines.

        A model of Moses-style text needs Moses-processed lines (`prepared`), and returns the same.
        """
        if self.moses and not prepared:
            raise MarianError(
                "This model reads text that Moses has prepared; translate raw text with "
                "fastnoise.evaluate.Marian(folder).translate(lines)."
            )
        self.check_decodable()
        lines = [" ".join(line.split()) for line in lines]
        subwords = self.subwords and load_subwords(self.subwords, self.vocabularies[0])
        if subwords:
            lines = [line and subwords[0].split(line) for line in lines]
        # Output can vary with a line's neighbours in the batch, so equal lines are decoded once.
        distinct = [line for line in dict.fromkeys(lines) if line]
        config = self.config(devices or Devices.detect(), options)
        if long := sum(line.count(" ") + 1 >= config["max-length"] for line in distinct):
            warnings.warn(
                f"Marian translates only the first {config['max-length']} subwords of a line, "
                f"which crops at least {long:,}; split them or raise max-length.",
                MarianWarning,
                stacklevel=2,
            )
        output = _decode(distinct, config, executable, progress) if distinct else []
        if subwords:
            output = list(map(subwords[1].join, output))
        translations = {"": "", **dict(zip(distinct, output, strict=True))}
        return [translations[line] for line in lines]


def decode_command(executable: str | None) -> list[str]:
    """The decoder's command line, to run in a folder with decode.yml and input.txt."""
    return [*find_marian(executable), "decode", "-c", "decode.yml"]


def _decode(
    lines: list[str],
    config: Options,
    executable: str | None,
    progress: Callable[[int, int], None] | None,
) -> list[str]:
    with tempfile.TemporaryDirectory(prefix="marian-") as scratch:
        folder = Path(scratch)
        (folder / "input.txt").write_bytes("".join(f"{line}\n" for line in lines).encode())
        write_config(folder / "decode.yml", config)
        done = 0
        with (folder / "output.txt").open("w+b") as written:

            def count() -> None:
                nonlocal done
                done += written.read().count(b"\n")
                if progress:
                    progress(done, len(lines))

            run(decode_command(executable), folder / "log", count)
            written.seek(0)
            output = [line.decode(errors="replace").rstrip("\r\n") for line in written]
    if len(output) != len(lines):
        raise MarianError(f"Marian returned {len(output):,} lines for {len(lines):,}.")
    return output
