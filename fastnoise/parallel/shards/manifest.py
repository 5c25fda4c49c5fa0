"""manifest.json: what a folder of shards was made from, and which shards are finished."""

import json
import os
from collections.abc import Callable
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any

import msgspec
from isal.isal_zlib import crc32

from fastnoise.corpus.io.output import open_outputs
from fastnoise.corpus.io.source import Progress
from fastnoise.errors import DataError, FastnoiseError, check_format
from fastnoise.parallel.jobs.lock import folder_lock

FORMAT = 1
NAME = "manifest.json"
LOCKS = ".locks"


class Content(msgspec.Struct, frozen=True):
    size: int = 0
    crc32: int = 0

    def extended(self, data: bytes | memoryview) -> "Content":
        return Content(self.size + len(data), crc32(data, self.crc32))


class Input(msgspec.Struct):
    path: str
    stamp: tuple[int, int, int]
    """Size and times on disk. While they are unchanged, the content is not checked again."""
    content: Content = Content()
    """The size and checksum of the text, after decompression."""


class Piece(msgspec.Struct):
    """The same lines of one group of parallel files."""

    group: int
    first_line: int
    """Counted from 0 through all groups."""
    lines: int
    ranges: list[tuple[int, int | None]]
    """For each file, the first byte and the byte after the last (None at its end)."""


class Result(msgspec.Struct):
    files: list[Content]
    counts: dict[str, Any]
    noise_version: int | None = None
    """The noise version that made the shard. If None, the one in the manifest's settings."""


class Shard(msgspec.Struct):
    pieces: list[Piece]
    result: Result | None = None


class Manifest(msgspec.Struct, kw_only=True):
    format: int = FORMAT
    command: str
    settings: dict[str, Any]
    """Every setting that affects the output, including the signature."""
    suffixes: list[str]
    """A shard has one file per suffix."""
    inputs: list[list[Input]]
    shards: list[Shard]
    other_files: list[str] = []
    """What else was read, such as a lexicon or a list of files. No output may replace them."""

    @property
    def job(self) -> object:
        """Equal for two manifests whose shards have the same bytes."""
        texts = [[each.content for each in group] for group in self.inputs]
        return self.settings, self.suffixes, texts, [shard.pieces for shard in self.shards]

    @property
    def noise_versions(self) -> dict[int, list[int]]:
        """Map each version to the numbers (from 1) of the finished shards that it made."""
        found: dict[int, list[int]] = {}
        for number, shard in enumerate(self.shards, 1):
            if shard.result:
                version = shard.result.noise_version or self.settings.get("noise_version", 2)
                found.setdefault(version, []).append(number)
        return found

    def paths(self, folder: Path, index: int) -> list[Path]:
        return [folder / f"shard-{index + 1:04}{suffix}" for suffix in self.suffixes]

    def input_size(self, index: int) -> int:
        return sum(
            (each.content.size if stop is None else stop) - start
            for piece in self.shards[index].pieces
            for each, (start, stop) in zip(self.inputs[piece.group], piece.ranges, strict=True)
        )

    def is_intact(self, folder: Path, index: int) -> bool:
        """Whether a shard is finished and its files still match their checksums."""
        result = self.shards[index].result
        try:
            return bool(result and result.files == list(map(read_file, self.paths(folder, index))))
        except FileNotFoundError:
            return False

    def reload(self, folder: Path) -> "Manifest":
        """Return the manifest with the results that other processes have recorded since."""
        shared = load_manifest(folder)
        if shared.job != self.job:
            raise FastnoiseError(f"Another job has taken over {folder}; choose another folder.")
        return shared

    def save(self, folder: Path, *, first: bool = False) -> None:
        """Save, unless another job's manifest is there: deleting the folder also frees its lock."""

        def confirm() -> None:
            if not first or (folder / NAME).exists():
                self.reload(folder)

        with open_outputs([folder / NAME], confirm=confirm) as (output,):
            # Unlike msgspec, json can store a path that is not UTF-8.
            output.write(json.dumps(msgspec.to_builtins(self), indent=1).encode() + b"\n")


class _Versioned(msgspec.Struct):
    format: int


def manifest_lock(folder: Path) -> AbstractContextManager[None]:
    """Wait, however long, until no other process is planning or changing the manifest."""
    return folder_lock(folder, f"{LOCKS}/manifest.lock", seconds=-1)


def load_manifest(folder: Path) -> Manifest:
    path = folder / NAME
    try:
        stored = json.loads(path.read_bytes())
        check_format(msgspec.convert(stored, _Versioned).format, FORMAT, path)
        return msgspec.convert(stored, Manifest)
    except (FileNotFoundError, NotADirectoryError) as error:
        raise DataError(
            f"there is no {NAME}; give a folder that --shards or --shard wrote.", str(folder)
        ) from error
    except (msgspec.ValidationError, json.JSONDecodeError, UnicodeDecodeError) as error:
        raise DataError(
            f"the manifest is damaged ({error}); delete the folder and start again.", str(path)
        ) from error


def stamp_of(path: str) -> tuple[int, int, int]:
    """Return the size, mtime and ctime. For a folder, they cover all the files in it."""
    inside = (os.path.join(it[0], name) for it in os.walk(path, followlinks=True) for name in it[2])
    stamps = [(it.st_size, it.st_mtime_ns, it.st_ctime_ns) for it in map(os.stat, [path, *inside])]
    sizes, modified, changed = zip(*stamps, strict=True)
    return sum(sizes), max(modified), max(changed)


def read_file(
    path: Path,
    consume: Callable[[memoryview], object] | None = None,
    progress: Progress | None = None,
) -> Content:
    """Return the checksum of a file's bytes, and pass them to `consume` on the way."""
    content, buffer = Content(), memoryview(bytearray(1 << 20))
    with open(path, "rb", buffering=0) as file:
        while size := file.readinto(buffer):
            content = content.extended(buffer[:size])
            if consume:
                consume(buffer[:size])
            if progress:
                progress(size)
    return content
