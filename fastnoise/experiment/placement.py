"""Which devices each training or decoding job gets, locally or under Slurm."""

import dataclasses
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

from fastnoise.corpus.io.threads import available_cores
from fastnoise.errors import FastnoiseError, UsageError
from fastnoise.experiment.schema import Config
from fastnoise.parallel.jobs import Executor, Local, Slurm
from fastnoise.parallel.jobs.lock import folder_lock
from marian_runner import PRESETS, Devices, count_gpus


@dataclass(frozen=True)
class Placement:
    executor: Executor
    slots: tuple[Devices, ...]
    """The sets of devices that jobs take turns on. If there is one, all jobs use it."""
    folder: Path

    @contextmanager
    def claim(self) -> Iterator[Devices]:
        """Lock a free set of devices. No more jobs run at once than there are sets."""
        if len(self.slots) == 1:
            yield self.slots[0]
            return
        with ExitStack() as stack:
            for number, devices in enumerate(self.slots):
                (self.folder / str(number)).mkdir(parents=True, exist_ok=True)
                try:
                    stack.enter_context(folder_lock(self.folder / str(number)))
                except FastnoiseError:
                    continue
                yield devices
                return
        raise FastnoiseError("Jobs of an earlier run still hold the GPUs; wait for them to end.")


def place(
    config: Config, executor: Executor, folder: Path, *, assume_gpus: bool = False
) -> Placement:
    """Fit the config's [resources] to the executor. `assume_gpus` is for runs that start no job."""
    resources = config.resources
    gpus = resources.gpus
    if gpus is None:
        gpus = int(PRESETS[config.training.preset].needs_gpu or bool(resources.devices))
    if isinstance(executor, Slurm):
        gpus, cpus = executor.gpus or gpus, max(executor.cpus, resources.threads)
        if (asked := executor.gpus_in_options) is not None and asked < gpus:
            raise UsageError(
                f"resources.gpus: each job needs {gpus}, but the Slurm options ask for {asked}."
            )
        # A job uses all that is reserved for it, and sees its GPUs numbered from 0.
        devices = Devices(tuple(range(asked or gpus)), executor.cpus_in_options or cpus)
        return Placement(dataclasses.replace(executor, gpus=gpus, cpus=cpus), (devices,), folder)
    if not gpus:
        parallel = min(executor.parallel, max(1, available_cores() // resources.threads))
        return Placement(Local(parallel), (Devices(threads=resources.threads),), folder)
    present = count_gpus()
    free = tuple(resources.devices or range(present or 0))
    # Without nvidia-smi, only Marian can tell. A machine without GPUs may still plan and prepare.
    if (present or (present == 0 and not assume_gpus)) and free and max(free) >= present:
        raise UsageError(
            f"resources.devices: there is no GPU {max(free)}; this machine shows {present}, "
            "numbered from 0."
        )
    if len(free) < gpus:
        if not assume_gpus:
            raise UsageError(
                f"resources.gpus: each job needs {gpus} but {len(free)} GPUs are available; "
                "list them in resources.devices, or set gpus = 0 to train on the CPU."
            )
        free = tuple(range(gpus))
    slots = tuple(Devices(free[i : i + gpus]) for i in range(0, len(free) - gpus + 1, gpus))
    if any(len(set(slot.gpus)) < gpus for slot in slots):
        raise UsageError(
            f"resources.devices: each job takes {gpus} consecutive entries, which must differ; "
            "to share two GPUs, write [0, 1, 0, 1]."
        )
    return Placement(Local(min(executor.parallel, len(slots))), slots, folder)
