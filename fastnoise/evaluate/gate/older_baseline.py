"""A baseline of 4b4fc8d or before, which has no counts for each sentence.

It has every figure with its interval, and the main ones on every resample. With the same texts,
those get a paired test. The others are tested by their intervals, which finds only larger losses.
"""

import math
from dataclasses import replace
from statistics import NormalDist

import numpy as np

from fastnoise.errors import DataError
from fastnoise.evaluate.gate.baseline import Baseline, TooLittleShared, loss_check, shared_noises
from fastnoise.evaluate.gate.checks import Check
from fastnoise.evaluate.gate.significance import Outcome, Test
from fastnoise.evaluate.results import Results
from fastnoise.evaluate.scoring.counts import SOURCE, Noise, SentenceCounts, mean_of
from fastnoise.evaluate.scoring.metric import TER_10NT, Metric
from fastnoise.evaluate.sets import CLEAN, MEAN, NoisySets
from fastnoise.evaluate.stored import signature_fields
from fastnoise.evaluate.texts import hashes_of
from fastnoise.metrics.bootstrap import LEVEL, resampled_sums
from fastnoise.metrics.ngrams import Floats
from fastnoise.noise.noiser import Noiser

_WITH_HABITS = " with habits"
_RESAMPLES = 1000
_SIMILAR = 0.9
_ROUNDING_ERROR = 1e-5
_Z = NormalDist().inv_cdf(1 - LEVEL / 2)


class OlderBaseline(Baseline):
    def prepare(self, sets: NoisySets) -> None:
        """Those releases gave `robust` a row for each of its typos, and its habits to every row."""
        noiser, names = sets.noiser, {column.name for column in sets.columns}
        if not (isinstance(noiser, Noiser) and "robust" in names and self._noise.get("always")):
            return
        settings = noiser.settings
        always = settings.with_rules(settings.older.always)
        for name in self.stored.types:
            if name in settings.mix and name + _WITH_HABITS not in names:
                rate = settings.rate if name in settings.word_types else None
                own = noiser.replace(types=name, always=always, rate=rate)
                sets.add_for_baseline(name + _WITH_HABITS, own)

    def default_metrics(self, results: Results) -> list[Metric]:
        stored = {figure.metric for figure in self.stored.scores}
        qualities = (it for it in results.metrics if it.is_quality)
        return [TER_10NT, *(it for it in qualities if it.counts != "kept" or it.name in stored)]

    @property
    def _noise(self) -> dict[str, str]:
        return signature_fields(self.stored.signatures.get("noise", ""))

    def _checks(
        self, results: Results, counts: SentenceCounts, chosen: list[Metric], notes: list[str]
    ) -> list[Check]:
        stored, figures = self.stored, self.stored.figures()
        is_paired = self._has_same_texts(results, counts, notes) and not results.blank_lines
        names = self._shared_noises(results, counts, notes)
        places = {CLEAN: [0]} | {old: [counts.place(new)] for old, new in names.items()}
        if stored.types and names.keys() >= set(stored.types):
            places[MEAN] = [places[name][0] for name in stored.types]
        seed = int(signature_fields(stored.signatures.get("bootstrap", "")).get("seed", 1))
        # Those releases counted each blank line as a sentence with a TER of 0.
        with_text = results.sentences / (results.sentences + results.blank_lines)
        outcomes = []
        for system in results.systems:
            other = self.counterpart(system)
            own = {metric.counts: counts.counts[system][metric.counts] for metric in chosen}
            sums = resampled_sums(own, _RESAMPLES, seed)
            for metric in chosen:
                by_column = metric.score(sums[metric.counts])
                for noise, columns in places.items():
                    if not (before := figures.get((other, noise, metric.name))):
                        continue
                    scale = with_text if metric is TER_10NT else 1
                    value, now = before.value / scale, mean_of(by_column, columns)
                    old = self._resampled(other, noise, metric) if is_paired else None
                    if old is None:
                        error = math.hypot(np.nanstd(now), (before.high - before.low) / 2 / _Z)
                    else:
                        error = float(np.nanstd(now[: len(old)] - old[: len(now)]))
                    size = abs(now[0] - value)
                    p = 2 * NormalDist().cdf(-size / max(error, _ROUNDING_ERROR))
                    test = Test(system, names.get(noise, noise), metric, columns)
                    outcomes += [Outcome(test, value, float(now[0]), p)] if size >= 0 else []
        notes.append("The baseline is from an older release. A new one would find smaller losses.")
        return [  # with Bonferroni's correction
            loss_check(each._replace(p=min(1.0, each.p * len(outcomes))), stored.path)
            for each in outcomes
        ]

    def _has_same_texts(self, results: Results, counts: SentenceCounts, notes: list[str]) -> bool:
        """Other texts must be nearly the same, as far as their size and the examples show."""
        old = signature_fields(self.stored.signatures.get("texts", ""))
        new = signature_fields(results._texts_with_blanks)
        if old.get("source") == new["source"]:
            for role in old.keys() & new.keys():
                if not any(digest in new[role] for digest in old[role].split(",")):
                    raise TooLittleShared(f"its {role} text differs, and it cannot tell where")
            return True
        sizes = sorted([self.stored.sentences, results.sentences + results.blank_lines])
        examples = hashes_of({it.source for it in self.stored.examples}, number_repeats=True)
        present = np.isin(examples, counts.hashes[SOURCE])
        if sizes[0] < _SIMILAR * sizes[1] or present.sum() < max(1, _SIMILAR * len(present)):
            raise TooLittleShared(
                f"it has {self.stored.sentences:,} sentences, this run has other ones, and a "
                "baseline of an older release cannot tell which are shared"
            )
        notes.append(
            f"The baseline has {self.stored.sentences:,} sentences and this run "
            f"{results.sentences:,}, not all the same. Each is compared as a whole."
        )
        return False

    def _shared_noises(
        self, results: Results, counts: SentenceCounts, notes: list[str]
    ) -> dict[str, str]:
        """Map the baseline's noises to this run's."""
        rows = {noise.name: noise for noise in counts.noises}
        names = {name: name for name in (*self.stored.types, *self.stored.real)}
        names |= {name: name + _WITH_HABITS for name in names if name + _WITH_HABITS in rows}
        whole = signature_fields(results.signatures.get("noise", ""))
        old = [rows[CLEAN], *(Noise(name, "real", 1, "") for name in self.stored.real)]
        for name in self.stored.types:
            row = rows.get(names[name], Noise(name, "type", 1, ""))
            now = signature_fields(row.signature)
            # The baseline has one signature for all its types, with the hash of each rules file.
            fields = self._noise | {"lexicon": now.get("lexicon", "")}
            if "@" not in now.get("types", "") or now["types"] in fields.get("types", ""):
                fields["types"] = now.get("types", "")
            if fields.get("rate") == whole.get("rate"):
                fields["rate"] = now.get("rate", "")
            signature = "|".join(f"{key}:{value}" for key, value in fields.items() if value)
            old.append(replace(row, signature=signature))
        now_made = [it for it in counts.noises if names.get(it.name, it.name) == it.name]
        shared = shared_noises(old, now_made, notes)
        changed = counts.changed().sum(axis=0)
        return {
            it: own for it, own in names.items() if own in shared and changed[counts.place(own)]
        }

    def _resampled(self, system: str, noise: str, metric: Metric) -> Floats | None:
        draws = {it.metric: it for it in self.stored.resampled if it.system == system}
        if noise == CLEAN and metric.name in draws:  # the noisy figure and its drop add up to it
            noisy = draws[metric.name].noise
            parts = [self._resampled(system, noisy, each) for each in (metric, metric.drop)]
            if parts[0] is None or parts[1] is None:
                return None
            return parts[0] + parts[1] if metric.higher_is_better else parts[0] - parts[1]
        for each in self.stored.resampled:
            if (each.system, each.noise, each.metric) == (system, noise, metric.name):
                try:
                    return np.array(each.values.split(), np.float64)
                except ValueError as error:
                    problem = f"its resampled figures are damaged ({error})."
                    raise DataError(problem, self.stored.path) from None
        return None
