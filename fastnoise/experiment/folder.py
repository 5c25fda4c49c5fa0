"""experiment.json: what an experiment's folder keeps from the day it was begun."""

import json
from pathlib import Path

from msgspec.structs import replace

from fastnoise.corpus.io.output import write_text
from fastnoise.errors import FastnoiseError, UsageError
from fastnoise.experiment.schema import Config
from fastnoise.noise.versions import NEWEST_VERSION

RECORD = "experiment.json"
_VERSION = 1


def with_noise_version(config: Config, output: Path) -> Config:
    """Settle the noise version: the folder's, else the config's, else the newest."""
    begun = _begun_with(output)
    if begun and config.noise_version not in (None, begun):
        raise UsageError(
            f"noise_version: {output} was begun with noise version {begun}, and keeps it; "
            f"use another folder for version {config.noise_version}."
        )
    return replace(config, noise_version=begun or config.noise_version or NEWEST_VERSION)


def note_noise_version(config: Config, output: Path) -> None:
    if not (output / RECORD).exists():
        record = {"version": _VERSION, "noise_version": config.noise_version}
        write_text(output / RECORD, json.dumps(record, indent=1) + "\n")


def _begun_with(output: Path) -> int | None:
    path = output / RECORD
    if not path.exists():
        # A folder with work in it and no record is from before there was a second version.
        return 1 if any(output.glob("*/stamps/*.json")) else None
    try:
        record = json.loads(path.read_bytes())
        if record["version"] > _VERSION or record["noise_version"] > NEWEST_VERSION:
            raise FastnoiseError(f"{path} is from a newer release; upgrade fastnoise.")
        return int(record["noise_version"])
    except (ValueError, TypeError, KeyError):
        raise FastnoiseError(f"{path} is damaged, or not ours; use another folder.") from None
