"""The output folder. It holds `work` until the model is finished, and hardening.json always."""

import json
import os
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from fastnoise.corpus.io.output import write_text
from fastnoise.errors import DataError, UsageError, check_format
from fastnoise.parallel.jobs.lock import folder_lock

RECORD = "hardening.json"
_FORMAT = 1
_LOCK = ".hardening.lock"


class Folder:
    def __init__(self, path: str | os.PathLike[str], model: str | os.PathLike[str]) -> None:
        """Refuse a folder with foreign files, or one that overlaps the model. Write nothing."""
        self.path = Path(path)
        self.work = self.path / "work"
        self.translations = self.work / "translations.sqlite"
        self.checkpoints = self.work / "checkpoints"
        self.model = self.work / "model"
        """Where the trained model waits until it is checked."""
        own, theirs = self.path.resolve(), Path(model).resolve()
        if os.path.isdir(model) and (own.is_relative_to(theirs) or theirs.is_relative_to(own)):
            raise UsageError(f"The output {path} overlaps the model's folder; choose another.")
        if os.fspath(path) in ("", "-") or (self.path.exists() and not self.path.is_dir()):
            raise UsageError(f"The output {os.fspath(path)!r} must be a folder.")
        self._record = self._read()

    @contextmanager
    def claimed(self, settings: Mapping[str, Any]) -> Iterator[None]:
        """Lock the folder for a new run, or to resume one with the same settings."""
        with folder_lock(self.path, _LOCK):
            self._record = self._read()
            if not (self.result or self.model.exists() or any(self.checkpoints.glob("*"))):
                self._write({"format": _FORMAT, "settings": dict(settings)})
            elif other := [
                it for it in settings if settings[it] != self._record["settings"].get(it)
            ]:
                raise UsageError(
                    f"{self.path} holds a run with other settings ({', '.join(other)}); "
                    "choose another folder, or delete this one."
                )
            yield

    @property
    def result(self) -> dict[str, Any] | None:
        return self._record.get("result")

    def keep_result(self, result: Mapping[str, Any]) -> None:
        self._write(self._record | {"result": dict(result)})

    def publish(self) -> None:
        """Move the model into the folder and delete `work`, which holds user text. Idempotent."""
        # config.json goes last, so that a partly moved model cannot be loaded.
        for file in sorted(self.model.glob("*"), key=lambda it: it.name == "config.json"):
            file.replace(self.path / file.name)
        if self.work.exists():
            shutil.rmtree(self.work)

    def _read(self) -> dict[str, Any]:
        path = self.path / RECORD
        if not path.exists():
            if any(not it.name.startswith((_LOCK, f".{RECORD}")) for it in self.path.glob("*")):
                raise UsageError(
                    f"{self.path} has files that `fastnoise harden` did not write; "
                    "choose a new or empty folder."
                )
            return {}
        try:
            record = dict(json.loads(path.read_bytes()))
            version, record["settings"] = int(record["format"]), dict(record["settings"])
        except (ValueError, TypeError, KeyError):
            problem = "the file is damaged, or fastnoise did not write it; use another folder."
            raise DataError(problem, str(path)) from None
        check_format(version, _FORMAT, path)
        return record

    def _write(self, record: dict[str, Any]) -> None:
        write_text(self.path / RECORD, json.dumps(record, ensure_ascii=False, indent=1) + "\n")
        self._record = record
