"""A mix that spends its noise where an evaluation found a system weakest."""

import csv
from collections.abc import Mapping
from pathlib import Path

from fastnoise.errors import UsageError

_COLUMNS = ("system", "noise", "metric", "value")


def weighted_types(weights: Mapping[str, float], results: Path, pair: str) -> str:
    """Multiply each type's weight by the first system's 10NT-TER on it in a results.csv."""
    measured = _first_system(results, pair)
    if missing := [name for name in weights if Path(name).name not in measured]:
        raise UsageError(
            f"{results} has no 10NT-TER for {', '.join(missing)}; evaluate with those."
        )
    products = {name: weight * measured[Path(name).name] for name, weight in weights.items()}
    if not (total := sum(products.values())):
        raise UsageError(f"{results} shows no weak spot: every 10NT-TER is 0.")
    return ",".join(f"{name}={100 * product / total:.3g}" for name, product in products.items())


def _first_system(results: Path, pair: str) -> dict[str, float]:
    try:
        with results.open(encoding="utf-8-sig", newline="") as file:
            rows = [[row[name] for name in _COLUMNS] for row in csv.DictReader(file)]
        # An experiment on several pairs names a system PAIR/NAME.
        rows = [row for row in rows if row[0].startswith(f"{pair}/")] or rows
        first = rows[0][0]
        return {n: float(v) for system, n, m, v in rows if system == first and m == "10nt-ter"}
    except (LookupError, ValueError, TypeError, csv.Error):
        raise UsageError(f"{results} is not a results.csv as fastnoise writes it.") from None
