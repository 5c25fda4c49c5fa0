"""Where Marian computes: GPUs, or CPU threads."""

import os
import shutil
import subprocess
from dataclasses import dataclass

from marian_runner.options import Options


@dataclass(frozen=True)
class Devices:
    """GPUs by their CUDA numbers. Without any, Marian runs on `threads` CPU threads."""

    gpus: tuple[int, ...] = ()
    threads: int = 1

    @classmethod
    def detect(cls) -> "Devices":
        """All visible GPUs, else all cores."""
        affinity = getattr(os, "sched_getaffinity", None)
        cores = len(affinity(0)) if affinity else os.cpu_count() or 1
        return cls(tuple(range(count_gpus() or 0)), cores)

    @property
    def options(self) -> Options:
        """A Marian without CUDA takes one CPU thread unless told 0, whatever its `devices`."""
        if self.gpus:
            return {"devices": list(self.gpus), "cpu-threads": 0}
        return {"cpu-threads": self.threads}


def count_gpus() -> int | None:
    """The GPUs that CUDA will see, or None without nvidia-smi to ask."""
    if not (program := shutil.which("nvidia-smi")):
        return None
    listing = subprocess.run([program, "--list-gpus"], capture_output=True, check=False)
    count = sum(line.startswith(b"GPU ") for line in listing.stdout.splitlines())
    # CUDA numbers the visible devices from 0, and nvidia-smi ignores the variable.
    if (visible := os.environ.get("CUDA_VISIBLE_DEVICES")) is not None:
        count = min(count, sum(name.strip() not in ("", "-1") for name in visible.split(",")))
    return count
