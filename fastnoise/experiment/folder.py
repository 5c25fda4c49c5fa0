"""experiment.json: the noise version that an experiment's folder was started with."""

import json
from pathlib import Path

from msgspec.structs import replace

from fastnoise.corpus.io.output import write_text
from fastnoise.errors import FastnoiseError, check_format
from fastnoise.experiment.schema import Config
from fastnoise.noise.settings import NOISE_VERSION, warn_of_older_noise

RECORD = "experiment.json"
_VERSION = 1


def with_noise_version(config: Config, output: Path) -> Config:
    """Return the config with the folder's original noise version, which the stamps use."""
    begun = _begun_with(output) or NOISE_VERSION
    if begun != NOISE_VERSION:
        kept = "Its finished corpora and models are kept; test sets and new work get the new noise."
        warn_of_older_noise(str(output), begun, kept)
    elif config.noise_version:
        warn_of_older_noise("The config", config.noise_version, "Delete its noise_version.")
    return replace(config, noise_version=begun)


def note_noise_version(config: Config, output: Path) -> None:
    if not (output / RECORD).exists():
        record = {"version": _VERSION, "noise_version": config.noise_version}
        write_text(output / RECORD, json.dumps(record, indent=1) + "\n")


def _begun_with(output: Path) -> int | None:
    path = output / RECORD
    if not path.exists():
        # A folder with stamps but no record predates noise version 2.
        return 1 if any(output.glob("*/stamps/*.json")) else None
    try:
        record = json.loads(path.read_bytes())
        version, begun = int(record["version"]), int(record["noise_version"])
    except (ValueError, TypeError, KeyError):
        raise FastnoiseError(
            f"{path} is damaged, or fastnoise did not write it; use another folder."
        ) from None
    check_format(version, _VERSION, path)
    check_format(begun, NOISE_VERSION, path)
    return begun
