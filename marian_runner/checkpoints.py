"""The files that training leaves: which is best, and whether they are sound."""

import math
import zipfile
from array import array
from pathlib import Path

import yaml

from marian_runner.errors import MarianError
from marian_runner.record import MODEL


def state(folder: Path) -> tuple[int, str]:
    """The updates done at the last checkpoint, and the first validation metric (or "")."""
    path = folder / f"{MODEL}.progress.yml"
    progress = (yaml.safe_load(path.read_bytes()) if path.exists() else None) or {}
    return int(progress.get("batches", 0)), str(progress.get("validator") or "")


def best(folder: Path) -> Path:
    """The best checkpoint by the first validation metric, else the last one."""
    kept = folder / f"{MODEL}.best-{state(folder)[1]}.npz"
    return kept if kept.exists() else folder / MODEL


def check_whole(folder: Path) -> None:
    """Marian overwrites checkpoints in place, so a kill at that moment leaves half of one."""
    for path in folder.glob(f"{MODEL}*"):
        if path.suffix == ".npz" and not zipfile.is_zipfile(path):
            raise MarianError(
                f"{path} was cut short, so training cannot resume; restore it from a backup, "
                f"or delete {folder} to start again."
            )


def is_finite(path: Path) -> bool:
    """Whether the weights are numbers. A NaN reaches all tensors, so a little of each will do."""
    with zipfile.ZipFile(path) as archive:
        for name in archive.namelist():
            with archive.open(name) as tensor:
                header = tensor.read(int.from_bytes(tensor.read(10)[8:], "little"))
                if b"'<f4'" in header and not math.isfinite(sum(array("f", tensor.read(4096)))):
                    return False
    return True
