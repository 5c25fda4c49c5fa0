"""Marian's checkpoints: training progress, the best checkpoint, and sanity checks."""

import math
import mmap
import re
import zipfile
from array import array
from pathlib import Path
from typing import Any

import yaml

from marian_runner.options import Options
from marian_runner.record import MODEL

_AMOUNT = re.compile(r"([\d.]+)([kKMG]?)([uet]?)")  # as in "5Ku": updates, epochs or labels
_PRE_NORM = re.compile(rb"transformer-preprocess: *[\"']?[a-z]*n")
_PREFIXES = {"": 1, "K": 1e3, "M": 1e6, "G": 1e9}


def _progress(folder: Path) -> dict[str, Any]:
    path = folder / f"{MODEL}.progress.yml"
    return dict((yaml.safe_load(path.read_bytes()) if path.exists() else None) or {})


def updates(folder: Path) -> int:
    """The updates done at the last checkpoint."""
    return int(_progress(folder).get("batches", 0))


def sentences(folder: Path) -> int:
    """The sentences of this epoch that Marian had trained on at the last checkpoint."""
    return int(_progress(folder).get("samples", 0))


def last_update(options: Options) -> float:
    """The update at which the options end training; infinite if they count in other units."""
    amounts = (amount for amount, unit in _stops(options) if unit == "u")
    return min(amounts, default=math.inf)


def is_past(folder: Path, limits: Options) -> bool:
    """Whether training has gone beyond the limits already. Marian would just keep that model."""
    progress = _progress(folder)
    before_last_update = {
        "u": progress.get("batches", 0) - 1,
        "e": progress.get("prev-epochs", 0) - 1,
        "t": progress.get("prev-labels-total", 0),
    }
    return any(amount <= before_last_update[unit] for amount, unit in _stops(limits))


def _stops(options: Options) -> list[tuple[float, str]]:
    stops = [
        str(options.get("after", "")),
        f"{options.get('after-batches', 0)}u",
        f"{options.get('after-epochs', 0)}e",
    ]
    return [
        (float(number) * _PREFIXES[prefix.upper()], unit or "u")
        for number, prefix, unit in _AMOUNT.findall(",".join(stops))
        if float(number)
    ]


def best(folder: Path) -> Path:
    """The best checkpoint by the first validation metric, else the last one."""
    progress = _progress(folder)
    # Marian leaves the name empty if validation began only after a restart.
    metric = progress.get("validator") or next(iter(progress.get("validators") or ()), None)
    kept = folder / f"{MODEL}.best-{metric}.npz"
    return kept if kept.exists() else folder / MODEL


def is_pre_norm(path: Path) -> bool:
    """Whether the options in a model file put layer normalisation before each sublayer."""
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            names = [name for name in archive.namelist() if name.startswith("special:model.yml")]
            return any(_PRE_NORM.search(archive.read(name)) for name in names)
    if not path.stat().st_size:
        return False
    # Marian's .bin format holds the same YAML among its tensors.
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
        return bool(_PRE_NORM.search(data))


def is_finite(path: Path) -> bool:
    """Whether the weights are finite. A NaN spreads to all tensors, so each is only sampled."""
    with zipfile.ZipFile(path) as archive:
        for name in archive.namelist():
            with archive.open(name) as tensor:
                header = tensor.read(int.from_bytes(tensor.read(10)[8:], "little"))
                if b"'<f4'" in header and not math.isfinite(sum(array("f", tensor.read(4096)))):
                    return False
    return True
