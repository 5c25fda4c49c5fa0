"""Starting, resuming and refusing a sharded job in a folder."""

import os
import pickle
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

from fastnoise.corpus import Corpus
from fastnoise.corpus.io.output import open_outputs
from fastnoise.corpus.io.source import Bar
from fastnoise.corpus.io.threads import available_cores, ordered_map
from fastnoise.errors import DataError, FastnoiseError
from fastnoise.noise.settings import NOISE_VERSION
from fastnoise.parallel.jobs import Executor, Local, run_jobs
from fastnoise.parallel.jobs.lock import folder_lock
from fastnoise.parallel.shards.manifest import (
    NAME,
    Input,
    Manifest,
    load_manifest,
    manifest_lock,
    stamp_of,
)
from fastnoise.parallel.shards.plan import identify, plan
from fastnoise.parallel.shards.task import Task, make_shard

MakeTask: TypeAlias = Callable[[Manifest | None], Task]
"""Gets the folder's manifest, if it has one. Other processes wait while it runs."""

_ORDERS = ".orders.pickle"
_START_OVER = "delete that folder to start again, or choose another."


class Folder(NamedTuple):
    """The folder of one sharded job. Any number of processes may work on the same path."""

    path: Path
    corpus: Corpus
    total: int
    bar: Bar

    def run_all(self, make_task: MakeTask, executor: Executor, workers: int | None) -> int:
        """Make every shard that is missing or damaged, each as a job, and return how many."""
        with folder_lock(self.path):
            task, manifest = self._prepare(make_task)
            intact = ordered_map(partial(manifest.is_intact, self.path), range(self.total))
            due = {f"shard {n + 1}/{self.total}": n for n, good in enumerate(intact) if not good}
            if not due:
                return 0
            sizes = {name: manifest.input_size(index) for name, index in due.items()}
            workers = workers or _threads(executor, len(due))
            jobs = {name: partial(_follow, self.path, n, workers) for name, n in due.items()}
            with self._orders(task, manifest), self.bar("Shards", sum(sizes.values())) as advance:
                logs = self.path / "slurm"
                made = run_jobs(jobs, executor, logs, lambda name, _: advance(sizes[name]))
        return sum(made.values())

    def run_one(self, make_task: MakeTask, index: int, workers: int | None) -> int:
        """Make one shard in this process, unless it is intact, and return 1 or 0."""
        return make_shard(*self._prepare(make_task), self.path, index, workers)

    def _prepare(self, make_task: MakeTask) -> tuple[Task, Manifest]:
        with manifest_lock(self.path):
            if (self.path / NAME).exists():
                manifest = load_manifest(self.path)
                moved = self._find_inputs(manifest)
                task = make_task(manifest)
                self._check_settings(manifest, task)
                others = sorted({*manifest.other_files, *self._other_files(task)})
                if moved or others != manifest.other_files:
                    manifest.other_files = others
                    manifest.save(self.path)
                return task, manifest
            if any(self.path.glob("shard-*")):
                raise FastnoiseError(f"{self.path} has shards but no {NAME}; {_START_OVER}")
            # The stamps come first, since making the task may read the inputs too.
            inputs = [[Input(path, stamp_of(path)) for path in group] for group in self._paths]
            task = make_task(None)
            size = sum(each.stamp[0] for group in inputs for each in group)
            with self.bar("Planning", size) as advance:
                shards = plan(task.corpus, inputs, self.total, advance)
            manifest = Manifest(
                command=task.command,
                settings=task.settings(),
                suffixes=list(task.suffixes),
                inputs=inputs,
                shards=shards,
                other_files=sorted(self._other_files(task)),
            )
            manifest.save(self.path, first=True)
            return task, manifest

    @property
    def _paths(self) -> list[list[str]]:
        return [[str(Path(it.path).absolute()) for it in group] for group in self.corpus.groups]

    def _other_files(self, task: Task) -> set[str]:
        """Return the other files that were read. Input folders are omitted: they may gain files."""
        lists = set(self.corpus.files) - {source.path for source in self.corpus.sources}
        return {*(os.path.abspath(it) for it in lists if os.path.isfile(it)), *task.files}

    def _check_settings(self, manifest: Manifest, task: Task) -> None:
        then, now = manifest.settings, task.settings()
        if then.get("noise_version", NOISE_VERSION) < NOISE_VERSION:
            then = then | {name: now[name] for name in self._decided_by_release(then, now)}
        # Compare the signature last: other settings give a clearer message. Old TER runs have one.
        names = sorted(now | then, key="signature".__eq__)
        for name, old, new in [
            ("command", manifest.command, task.command),
            ("shards", len(manifest.shards), self.total),
            *((it, then.get(it), now.get(it)) for it in names if it in now or it != "signature"),
            ("shard files", " ".join(manifest.suffixes), " ".join(task.suffixes)),
        ]:
            if old != new:
                raise FastnoiseError(
                    f"{self.path} was made with other settings "
                    f"({name.replace('_', ' ')}: {old}, now {new}); {_START_OVER}"
                )

    def _decided_by_release(self, then: dict[str, Any], now: dict[str, Any]) -> Iterator[str]:
        """Yield the settings that may differ only because an older release made the folder."""
        yield from now.keys() & {"noise_version", "signature", "language_hash"}
        options = self.corpus.options
        if options.column is None and options.field is None and then["column"] <= 1:
            yield from now.keys() & {"column", "field"}
        if options.alignments is None and not then["alignments"]:
            yield "alignments"

    def _find_inputs(self, manifest: Manifest) -> bool:
        """Accept moved, copied or touched inputs with the same text; return if there were any."""
        if list(map(len, manifest.inputs)) != list(map(len, self._paths)):
            raise FastnoiseError(
                f"{self.path} was made from a different number of files; {_START_OVER}"
            )
        moved = False
        for known, paths, group in zip(
            manifest.inputs, self._paths, self.corpus.groups, strict=True
        ):
            for n, path in enumerate(paths):
                found = Input(path, stamp_of(path))
                if (known[n].path, known[n].stamp) == (path, found.stamp):
                    continue
                with self.bar("Comparing", found.stamp[0]) as advance:
                    identify(self.corpus, group[n], found, advance)
                if found.content != known[n].content:
                    raise DataError(
                        f"this input changed since {self.path} was started; "
                        f"restore it, {_START_OVER}",
                        path,
                    )
                known[n], moved = found, True
        return moved

    @contextmanager
    def _orders(self, task: Task, manifest: Manifest) -> Iterator[None]:
        """Pickle the task once for all jobs, since it may hold a large lexicon."""
        with open_outputs([self.path / _ORDERS]) as (output,):
            output.write(pickle.dumps((task, manifest)))
        try:
            yield
        finally:
            (self.path / _ORDERS).unlink(missing_ok=True)


def _threads(executor: Executor, jobs: int) -> int:
    if isinstance(executor, Local):
        return max(1, available_cores() // min(executor.parallel, jobs))
    return executor.cpus


def _follow(folder: Path, index: int, workers: int) -> bool:
    task, manifest = pickle.loads((folder / _ORDERS).read_bytes())
    return make_shard(task, manifest, folder, index, workers)
