"""The chart of speeds, drawn from the tables of docs/performance.md."""

import re
from pathlib import Path

from matplotlib import pyplot

from bench.noise import FITTED, PAPER, PEER, ROBUST

OURS, THEIRS = "#1f6feb", "#9aa4b2"


def figure(page: str, row: str, column: int) -> float:
    cells = re.findall(rf"^\| {re.escape(row)} \|(.*)", page, re.MULTILINE)[0].split("|")
    return float(cells[column].replace(",", ""))


def draw(page: str, path: Path) -> None:
    panels = {
        "Noise: lines a second on one core": {
            "fastnoise, robust": figure(page, ROBUST, 0),
            "fastnoise, fitted rules": figure(page, FITTED, 0),
            "fastnoise, paper mix": figure(page, PAPER, 0),
            "fast-aug": figure(page, PEER, 0),
            "OpusTrainer": figure(page, "OpusTrainer", 0),
        },
        "TER: sentence pairs a second on one core": {
            "fastnoise": figure(page, "sentences", 0),
            "sacreBLEU": figure(page, "sentences", 1),
        },
    }
    pyplot.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "fastnoise"})
    chart, axes = pyplot.subplots(2, figsize=(7, 3.5), height_ratios=[5, 2], layout="constrained")
    for plot, (title, rates) in zip(axes, panels.items(), strict=True):
        colours = [OURS if name.startswith("fastnoise") else THEIRS for name in rates]
        bars = plot.barh(list(rates), rates.values(), color=colours)
        plot.bar_label(bars, fmt="{:,.0f}", padding=5)
        plot.set(xticks=[], xlim=(0, 1.18 * max(rates.values())), frame_on=False)
        plot.set_title(title, loc="left", fontsize=11, fontweight="bold")
        plot.tick_params(left=False)
        plot.invert_yaxis()
    chart.savefig(path, metadata={"Date": None, "Creator": None})
