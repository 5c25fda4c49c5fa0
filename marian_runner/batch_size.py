"""Keeping the batch size the same on any number of devices.

With mini-batch-fit, a batch is what fits one device, times the devices, times optimizer-delay.
A resumed Marian skips a count of batches, so another size would also repeat or miss pairs.
"""

from pathlib import Path

import yaml

from marian_runner.options import Options


def delay_for_same_batch(config: Options, earlier: Path | None, devices: int | None) -> Options:
    """Return the optimizer-delay for the batch size of the `earlier` config, or of `devices`."""
    if not all(config.get(name, "task" in config) for name in ("mini-batch-fit", "sync-sgd")):
        return {}
    begun = yaml.safe_load(earlier.read_bytes()) if earlier and earlier.exists() else None
    like = begun or config
    parts = float(like.get("optimizer-delay", 1)) * ((not begun and devices) or _count(like))
    delay = parts / _count(config)
    return {"optimizer-delay": int(delay) if delay.is_integer() else delay}


def _count(config: Options) -> int:
    return int(config.get("cpu-threads") or len(config["devices"]))
