"""How training went: each system's cost, and its learning curves."""

from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path

from fastnoise.report import LineChart, Section, Series, Table
from marian_runner import LOG, Record, Update, read_log, updates

_MOST_POINTS = 200


def training_section(models: Mapping[str, Path]) -> Section:
    curves: dict[str, list[Series]] = defaultdict(list)
    rows = []
    for name, folder in models.items():
        points: dict[str, list[tuple[int, float]]] = defaultdict(list)
        for event in read_log(folder / LOG) if (folder / LOG).exists() else ():
            if isinstance(event, Update):
                points["training cost"].append((event.updates, event.cost))
            else:
                points[f"{event.metric} on the development set"].append(
                    (event.updates, event.value)
                )
        for label, curve in points.items():
            thinned = curve[:: -(len(curve) // _MOST_POINTS + 1)][::-1]
            curves[label].append(Series(name, *zip(*thinned, strict=True)))
        if record := Record.load(folder):
            done, minutes = updates(folder), record.cpu_seconds / 60
            rows.append([name, f"{done:,}", f"{minutes:.1f}", str(record.checkpoint)])
    return Section(
        "Learning curves",
        tables=[Table("Training", ["system", "updates", "CPU minutes", "checkpoint"], rows)],
        charts=[
            LineChart(label[0].upper() + label[1:], "updates", label.split(" on ")[0], series)
            for label, series in sorted(curves.items())
        ],
    )
