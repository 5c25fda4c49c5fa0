"""A backup checkpoint. Marian saves several files, some in place, so a kill can corrupt them."""

import shutil
import warnings
import zipfile
from pathlib import Path

from marian_runner import checkpoints
from marian_runner.errors import MarianError, MarianWarning
from marian_runner.record import MODEL

_OPTIMIZER = f"{MODEL}.optimizer.npz"


class Spare:
    """A copy of the last complete checkpoint, kept in a subfolder while training is unfinished."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._copy, self._partial = folder / "spare", folder / ".spare.partial"
        self._copied: dict[str, int] = {}

    def restore(self) -> None:
        """Restore the copy if the checkpoint is truncated. Marian must not be running."""
        if not (damaged := _damaged(self._folder)):
            return
        if not self._copy.exists():
            raise MarianError(
                f"{damaged} is truncated, so training cannot resume; restore it from a backup, "
                f"or delete {self._folder} to start again."
            )
        # The damaged file goes last, so that an interrupted restore is retried.
        for name in sorted(_write_times(self._folder), key=damaged.name.__eq__):
            if (self._copy / name).exists():
                shutil.copyfile(self._copy / name, self._folder / name)
            else:
                (self._folder / name).unlink()
        warnings.warn(
            f"{damaged} is truncated, so training resumes from the previous checkpoint, "
            f"at update {checkpoints.updates(self._folder):,}.",
            MarianWarning,
            stacklevel=3,
        )

    def renew(self) -> None:
        """Copy the checkpoint if it is new, unless Marian is writing it."""
        times = _write_times(self._folder)
        if times == self._copied or _OPTIMIZER not in times or _damaged(self._folder):
            return
        # Marian writes the optimizer's state last, so an older one shows a save in progress.
        if times[_OPTIMIZER] < times[MODEL]:
            return
        self._partial.mkdir(exist_ok=True)
        for name in times:
            shutil.copyfile(self._folder / name, self._partial / name)
        if times == _write_times(self._folder):
            shutil.rmtree(self._copy, ignore_errors=True)
            self._partial.rename(self._copy)
            self._copied = times

    def discard(self) -> None:
        for path in (self._copy, self._partial):
            shutil.rmtree(path, ignore_errors=True)


def _files(folder: Path) -> list[Path]:
    """The checkpoint's files, without the temporary ones (model.npz$$) that Marian renames."""
    return sorted(path for path in folder.glob(f"{MODEL}*") if path.suffix in (".npz", ".yml"))


def _write_times(folder: Path) -> dict[str, int]:
    return {path.name: path.stat().st_mtime_ns for path in _files(folder)}


def _damaged(folder: Path) -> Path | None:
    for path in _files(folder):
        if not (zipfile.is_zipfile(path) if path.suffix == ".npz" else path.stat().st_size):
            return path
    return None
