"""The model card: what was done to the model, and how to do it again."""

import json
import re
from collections.abc import Mapping
from typing import Any

import yaml

from fastnoise._version import __version__
from fastnoise.hardening.check import Hardened


def model_card(
    result: Hardened, settings: Mapping[str, Any], hub_name: str | None, command: str | None
) -> str:
    header: dict[str, Any] = {
        "library_name": "transformers",
        "pipeline_tag": "translation",
        "tags": ["fastnoise"],
    }
    if hub_name:
        header["base_model"] = hub_name
    targets = "their references" if result.has_references else "its translations of the clean lines"
    parts = [
        f"---\n{yaml.safe_dump(header, allow_unicode=True)}---",
        "# A translation model hardened against noisy input",
        f"fastnoise {__version__} trained this model's encoder on noisy lines, with {targets} as "
        "the targets. Use it as you use the original, whose licence applies.",
        "## Check",
        "\n".join(result.describe()),
        "## Noise",
        _block(settings["noise"]),
        *(["## Command", _block(command)] if command else []),
        "## Settings",
        _block(json.dumps(dict(settings), ensure_ascii=False, indent=1)),
    ]
    return "\n\n".join(parts) + "\n"


def _block(text: str) -> str:
    """The fence is longer than any run of backticks inside."""
    fence = "`" * max(3, 1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence}text\n{text}\n{fence}"
