"""Checking the shards of a folder and joining them."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

from fastnoise.corpus.io.blocks import BLOCK_SIZE
from fastnoise.corpus.io.codecs import codec_suffix
from fastnoise.corpus.io.output import Output
from fastnoise.corpus.io.source import Progress, Source, open_source
from fastnoise.corpus.io.threads import ordered_map
from fastnoise.errors import DataError, listing, warn
from fastnoise.parallel.shards.manifest import NAME, Content, Manifest, Result, read_file

_REDO = "rerun the command that made the folder."
_NAMED = 8


class Finished:
    """Some shards of a folder, all of which are recorded as finished."""

    def __init__(self, folder: Path, manifest: Manifest, indices: range | None = None) -> None:
        self.folder = folder
        self.manifest = manifest
        self._results: dict[int, Result] = {}
        missing = []
        for index in range(len(manifest.shards)) if indices is None else indices:
            result = manifest.shards[index].result
            if result and all(path.exists() for path in manifest.paths(folder, index)):
                self._results[index] = result
            else:
                missing.append(str(index + 1))
        if missing:
            named = listing(missing, _NAMED)
            raise DataError(
                f"{len(missing)} of {len(manifest.shards)} shards are missing ({named}); {_REDO}",
                str(folder),
            )

    def warn_of_mixed_versions(self) -> None:
        if len(versions := self.manifest.noise_versions) > 1:
            made = "; ".join(
                f"{version} made {listing(list(map(str, numbers)), _NAMED)}"
                for version, numbers in sorted(versions.items())
            )
            message = f"{self.folder}: the shards have different noise versions ({made})."
            warn(f"{message} {NAME} lists them.")

    @property
    def counts(self) -> list[dict[str, Any]]:
        return [result.counts for result in self._results.values()]

    @property
    def inputs(self) -> list[str]:
        return [each.path for group in self.manifest.inputs for each in group]

    def size(self, side: int) -> int:
        return sum(result.files[side].size for result in self._results.values())

    def own_paths(self) -> list[Path]:
        """Return what an output must not replace: the folder's files, and the job's inputs."""
        shards = [p for index in self._results for p in self.manifest.paths(self.folder, index)]
        return [self.folder / NAME, *shards, *map(Path, self.inputs + self.manifest.other_files)]

    def checked(self, side: int) -> list[Path]:
        """Return each shard's file number `side`, after verifying the checksums."""
        for path, content in self._files(side):
            _expect(content, read_file(path), path)
        return [path for path, _ in self._files(side)]

    def join(
        self, outputs: Mapping[int, Output], workers: int | None, progress: Progress | None = None
    ) -> None:
        """Concatenate the shards' files number n into `outputs[n]`, compressed as its name says."""

        def write(side: int) -> None:
            self._join(side, outputs[side], workers, progress)

        # One program may read several pipes in lockstep, so they are written concurrently.
        pipes = sum(output.is_behind for output in outputs.values())
        for _ in ordered_map(write, outputs, len(outputs) if pipes else 1):
            pass

    def _join(
        self, side: int, output: Output, workers: int | None, progress: Progress | None
    ) -> None:
        if codec_suffix("shard" + self.manifest.suffixes[side]) != codec_suffix(output.name):
            _recode(self.checked(side), output, workers, progress)
            return
        if output.is_stream:  # a stream cannot be rolled back, so verify first
            self.checked(side)
        for path, content in self._files(side):
            _expect(content, read_file(path, output.write, progress), path)

    def _files(self, side: int) -> list[tuple[Path, Content]]:
        return [
            (self.manifest.paths(self.folder, index)[side], result.files[side])
            for index, result in self._results.items()
        ]


def _recode(
    paths: Sequence[Path], output: Output, workers: int | None, progress: Progress | None
) -> None:
    def blocks() -> Iterator[memoryview]:
        for path in paths:
            with open_source(Source(path), progress) as read:
                while size := read(buffer := memoryview(bytearray(BLOCK_SIZE))):
                    yield buffer[:size]

    with closing(ordered_map(output.encode, blocks(), workers)) as results:
        for encoded in results:
            output.write(encoded)


def _expect(recorded: Content, found: Content, path: Path) -> None:
    if found != recorded:
        raise DataError(f"the shard is damaged (its checksum differs); {_REDO}", str(path))
