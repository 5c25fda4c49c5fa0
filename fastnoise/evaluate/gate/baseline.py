"""A stored results.json, and the test of whether a system has lost robustness since.

The file holds each main figure on every resample. With the same sentences and the same seed, a new
run draws the same resamples, so the two runs get the paired test that two systems get.
"""

import math
import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import NormalDist

import msgspec
import numpy as np

from fastnoise.corpus.io.source import Path as FilePath
from fastnoise.errors import DataError, UsageError, check_format, warn
from fastnoise.evaluate.results import Results
from fastnoise.evaluate.run import texts_signature
from fastnoise.evaluate.scoring.metric import TER_10NT, UNCHANGED, Metric
from fastnoise.evaluate.sets import MEAN, NoisySets
from fastnoise.metrics.bootstrap import LEVEL, Comparison, Score, paired_test
from fastnoise.noise.noiser import Noiser
from fastnoise.noise.settings import NOISE_VERSION, warn_of_older_noise

FORMAT = 1
NAME = "results.json"
_STORED_RESAMPLES = 1000
_DECIMALS = 6
_INCIDENTAL = re.compile(r"\|(?:version|resamples):[^|]*")
_OF_RELEASE = re.compile(r"^noise:\d+|@\w+(?=\|types:)")
"""The noise version and the language's hash, which the same options need not give again."""
_Z = NormalDist().inv_cdf(1 - LEVEL / 2)


class _Figure(msgspec.Struct):
    system: str
    noise: str
    metric: str
    value: float | None = None
    low: float | None = None
    high: float | None = None


class _Draw(msgspec.Struct):
    system: str
    noise: str
    metric: str
    values: str


class _Versioned(msgspec.Struct):
    format: int


class _Stored(msgspec.Struct):
    systems: list[str]
    signatures: dict[str, str]
    scores: list[_Figure]
    resampled: list[_Draw] = []


def resampled(results: Results) -> list[dict[str, str]]:
    """What results.json holds for a later run to be tested against."""
    return [
        {
            "system": system,
            "noise": noise,
            "metric": metric.name,
            "values": " ".join(
                f"{value:.{_DECIMALS}f}"
                for value in results._draw(system, noise, metric.name)[: _STORED_RESAMPLES + 1]
            ),
        }
        for system in results.systems
        for noise in _tested(results)
        for metric in results.metrics
        if metric is not UNCHANGED
    ]


class Earlier:
    """The results of an earlier run: its results.json, or the folder that holds it."""

    def __init__(self, path: FilePath) -> None:
        self.path = os.path.join(path, NAME) if os.path.isdir(path) else os.fspath(path)
        try:
            text = Path(self.path).read_text("utf-8-sig")
            check_format(msgspec.json.decode(text, type=_Versioned).format, FORMAT, self.path)
            stored = msgspec.json.decode(text, type=_Stored)
        except (msgspec.DecodeError, UnicodeDecodeError) as error:
            raise DataError(f"this is no {NAME} of evaluate ({error}).", self.path) from error
        self._systems, self._signatures = stored.systems, stored.signatures
        found = re.match(r"noise:(\d+)", self._signatures.get("noise", ""))
        self._version = int(found[1]) if found else NOISE_VERSION
        self._figures = {(it.system, it.noise, it.metric): it for it in stored.scores}
        self._draws = {(it.system, it.noise, it.metric): it.values for it in stored.resampled}

    def comparable(self, noiser: Noiser) -> Noiser:
        """Return the noiser with the types and weights that its options had in this result."""
        if self._version == NOISE_VERSION:
            return noiser
        older = noiser.settings.of_older_release()
        return noiser.replace(types=older.mix, always=older.always)

    def check(self, sets: NoisySets, systems: Sequence[str], metrics: Sequence[str]) -> None:
        """Refuse, before any translating, a run that cannot be compared with this one."""
        texts = self._signatures.get("texts", "").partition("|references:")[0]
        self._require("test set", texts, texts_signature(sets, []))
        self._require("noise", self._signatures.get("noise"), sets.signatures.get("noise"))
        warn_of_older_noise(self.path, self._version, "Store a new baseline for the finest test.")
        for system in map(self._counterpart, systems):
            for noise in [MEAN] * bool(sets.names("type")) + sets.names("real"):
                for metric in metrics:
                    self._figure(system, noise, metric)

    def losses(self, results: Results, metrics: Sequence[str] = (TER_10NT.name,)) -> Iterator[str]:
        """A phrase for each figure that is significantly worse than it was."""
        by_name = {metric.name: metric for metric in results.metrics}
        for name in ("noise", "ter"):
            self._require(name, self._signatures.get(name), results.signatures.get(name))
        for system in results.systems:
            for noise in _tested(results):
                for name in metrics:
                    now = results.score(system, noise, name).value
                    change = self._change(results, system, noise, by_name[name])
                    is_worse = (change.difference < 0) == by_name[name].higher_is_better
                    if is_worse and change.significant:
                        yield (
                            f"{system!r} has {name} {now:.4g} on {noise}, worse than the "
                            f"{now - change.difference:.4g} in {self.path} (p = {change.p:.2g})"
                        )

    def _change(self, results: Results, system: str, noise: str, metric: Metric) -> Comparison:
        texts = [each.get("texts", "") for each in (self._signatures, results.signatures)]
        if not (metric.is_quality or metric.needs_quality):
            texts = [text.partition("|references:")[0] for text in texts]
        self._require("test set", *texts)
        key = (self._counterpart(system), noise, metric.name)
        before = self._figure(*key)
        then, now = (
            _settings(it.get("bootstrap")) for it in (self._signatures, results.signatures)
        )
        if key in self._draws and then == now:
            try:
                old = np.array(self._draws[key].split(), np.float64)
            except ValueError as error:
                raise DataError(
                    f"its resampled figures are damaged ({error}).", self.path
                ) from None
            new = results._draw(system, noise, metric.name)[: len(old)]
            differences = new - old[: len(new)]
            return paired_test(np.where(abs(differences) < 10**-_DECIMALS, 0, differences))
        warn(
            f"{self.path} does not hold this run's resamples, so only a large loss will show; "
            "store a new result for a paired test."
        )
        return _unpaired_test(results.score(system, noise, metric.name), before)

    def _counterpart(self, system: str) -> str:
        if system in self._systems:
            return system
        if len(self._systems) == 1:
            return self._systems[0]
        raise UsageError(
            f"{self.path} has no system {system!r}; name it as one of {', '.join(self._systems)}."
        )

    def _figure(self, system: str, noise: str, metric: str) -> Score:
        found = self._figures.get((system, noise, metric))
        if not found or found.value is None or found.low is None or found.high is None:
            raise UsageError(f"{self.path} has no {metric} for {system!r} on {noise}.")
        return Score(found.value, found.low, found.high)

    def _require(self, what: str, then: str | None, now: str | None) -> None:
        settings = [_settings(then), _settings(now)]
        if what == "noise" and self._version < NOISE_VERSION:
            settings = [_OF_RELEASE.sub("", each) for each in settings]
        if settings[0] != settings[1]:
            raise UsageError(
                f"{self.path} differs in its {what} ({then}, now {now}); give the files and "
                "options of that run."
            )


def _tested(results: Results) -> list[str]:
    return [MEAN, *results.real] if results.types else results.real


def _settings(signature: str | None) -> str:
    return _INCIDENTAL.sub("", signature or "")


def _unpaired_test(now: Score, before: Score) -> Comparison:
    """From the two intervals alone, each taken as normal."""
    difference = round(now.value, _DECIMALS) - before.value
    margin = math.hypot(now.high - now.low, before.high - before.low) / 2
    p = 2 * NormalDist().cdf(-abs(difference) * _Z / margin) if margin else float(not difference)
    return Comparison(difference, difference - margin, difference + margin, p)
