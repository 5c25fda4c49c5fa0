"""The paper's choice of noise types: drop a type that training on another one handles as well."""

from collections.abc import Mapping, Sequence

from fastnoise.evaluate import Results
from fastnoise.evaluate.report.figures import p_value, with_interval
from fastnoise.experiment.systems import BASELINE
from fastnoise.metrics.bootstrap import Comparison
from fastnoise.report import Section, Table

Rivals = Mapping[str, Mapping[str, Comparison]]
"""rivals[type][other]: the BLEU of other's system minus that of type's system, on `type` noise."""


def redundant(rivals: Rivals) -> dict[str, str]:
    """Map each dropped type to the kept type whose system does best on it.

    A system covers a type unless it is significantly worse there than the type's own system. The
    best covered types go first, and a type stays while it is the only cover of a dropped one.
    """
    covers = {
        name: {
            other: c.difference
            for other, c in row.items()
            if c.difference >= 0 or not c.significant
        }
        for name, row in rivals.items()
    }
    dropped: list[str] = []
    for name in sorted(filter(covers.get, covers), key=lambda n: -max(covers[n].values())):
        trial = [*dropped, name]
        if all(covers[each].keys() - set(trial) for each in trial):
            dropped = trial
    return {
        name: max((o for o in covers[name] if o not in dropped), key=covers[name].__getitem__)
        for name in dropped
    }


def redundancy_sections(results: Results) -> list[Section]:
    """The BLEU matrix, and the analysis that ends in a value for --types."""
    types = results.types
    rivals = {
        name: {
            other: results.compare(other, name, name, "bleu") for other in types if other != name
        }
        for name in types
    }
    dropped = redundant(rivals)
    kept = [name for name in types if name not in dropped]
    gains = {name: results.compare(name, BASELINE, name, "bleu") for name in types}
    rows = []
    for name, own in gains.items():
        others = [other for other in kept if other != name] or list(rivals[name])
        best = max(others, key=lambda other: rivals[name][other].difference, default=None)
        rival = [best, *_cells(rivals[name][best])] if best else ["", "", ""]
        rows.append([name, *_cells(own), *rival, "drop" if name in dropped else "keep"])
    header = ["noise", "own - baseline", "p", "best other kept", "other - own", "p", "verdict"]
    note = (
        "BLEU differences on each noisy set, from a paired bootstrap. A type is dropped when a "
        "kept type's system is not significantly worse on it (p < 0.05) than its own system; "
        "a small test set or weak systems therefore drop more. "
        "The tests do not cover the training seed."
    )
    analysis = Table("Redundancy", header, rows, note)
    return [
        Section("One system per type", tables=[_matrix(results, [BASELINE, *types]), analysis]),
        *cautions({name: gain for name, gain in gains.items() if name in dropped}),
        Section("Recommended noise", f"--types {','.join(kept)}"),
    ]


def cautions(gains: Mapping[str, Comparison]) -> list[Section]:
    """Warn of dropped types whose own system did not beat the baseline, so was easy to match."""
    weak = [name for name, gain in gains.items() if gain.difference <= 0 or not gain.significant]
    text = (
        f"Training with {', '.join(weak)} did not clearly beat the baseline on that same noise. "
        "Either the noise does little harm, or the systems stopped too early and the analysis "
        "drops too much. If the learning curves still rise, train for longer."
    )
    return [Section("Weak evidence", text)] if weak else []


def _cells(comparison: Comparison) -> list[str]:
    return [with_interval(comparison, signed=True), p_value(comparison.p)]


def _matrix(results: Results, systems: Sequence[str]) -> Table:
    noises = ["clean", *results.types]
    rows = [
        [f"{number} {system}", *(f"{results.score(system, n, 'bleu').value:.1f}" for n in noises)]
        for number, system in enumerate(systems)
    ]
    header = ["trained with", "clean", *map(str, range(1, len(noises)))]
    return Table("BLEU matrix", header, rows, "Column N is the test set with the noise of row N.")
