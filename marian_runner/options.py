"""Marian's options, passed as one YAML file: on its command line a repeated flag is fatal."""

import warnings
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

import yaml

from marian_runner.errors import MarianError, MarianWarning

Options = Mapping[str, Any]

_SHARED = {"config", "vocabs", "devices", "cpu-threads", "quiet", "log-level", "relative-paths"}
RESERVED_IN_TRAINING = _SHARED | {"model", "train-sets", "valid-sets", "dim-vocabs", "sigterm"}
RESERVED_IN_DECODING = _SHARED | {"models", "input", "output", "max-length-crop", "n-best"}


def refuse_reserved(options: Options, reserved: Collection[str]) -> None:
    for name in options:
        if name in reserved:
            raise MarianError(f"Marian's option '{name}' is set for you, so leave it out.")


def warn_of_pre_norm(options: Options) -> None:
    task = str(options.get("task", ""))
    if "n" in options.get("transformer-preprocess", "n" if "prenorm" in task else ""):
        warnings.warn(
            "Marian 1.12 trains a pre-norm Transformer well but decodes it wrongly on a CPU; "
            "check its translations, or leave 'n' out of transformer-preprocess.",
            MarianWarning,
            stacklevel=3,
        )


def to_yaml(options: Options) -> str:
    return yaml.safe_dump(dict(options), allow_unicode=True, default_flow_style=False)


def write_config(path: Path, options: Options) -> None:
    path.write_text(to_yaml(options), encoding="utf-8")
