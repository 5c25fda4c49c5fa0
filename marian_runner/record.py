"""model.json: what a model folder was trained from, and how to translate with it."""

import dataclasses
import hashlib
import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from marian_runner.errors import MarianError, check_format

VERSION = 1
RECORD = "model.json"
MODEL = "model.npz"
VOCABULARY = "vocab.spm"
TRUECASER = "truecaser.txt"
LOG = "train.log"


@dataclass
class Record:
    settings: dict[str, Any]
    """The settings that must stay the same for training to resume."""
    limits: dict[str, Any] = field(default_factory=dict)
    """The stopping criteria, such as `after` and `early-stopping`."""
    checkpoint: str | None = None
    """The best checkpoint's name, once training has finished."""
    decoding: dict[str, Any] = field(default_factory=dict)
    moses: list[str] | None = None
    """The source and the target language, if the model reads and writes Moses-style text."""
    cpu_seconds: float = 0.0

    @classmethod
    def load(cls, folder: Path) -> "Record | None":
        path = folder / RECORD
        if not path.exists():
            return None
        try:
            stored = json.loads(path.read_bytes())
            check_format(stored.pop("version"), VERSION, path)
            return cls(**stored)
        except (ValueError, TypeError, KeyError, AttributeError):
            raise MarianError(f"{path} is damaged; restore it or train again.") from None

    def save(self, folder: Path) -> None:
        partial = folder / f".{RECORD}.partial"
        text = json.dumps({"version": VERSION, **dataclasses.asdict(self)}, indent=2)
        partial.write_text(text + "\n", encoding="utf-8")
        partial.replace(folder / RECORD)


def vocabulary_names(record: Record) -> list[str]:
    """The source and target vocabulary files. Only a fine-tuned model has non-default names."""
    return list(record.settings.get("vocabulary names", [VOCABULARY] * 2))


def digest(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()
