"""The tables and charts of an evaluation, before any format."""

from fastnoise.evaluate.results import Results
from fastnoise.evaluate.scoring import QUALITY
from fastnoise.evaluate.sets import CLEAN
from fastnoise.report.figures import METRICS, UNDEFINED, count, p_value, with_interval
from fastnoise.report.parts import LineChart, Series, Table


def scope(results: Results) -> str:
    """One line that says what was evaluated."""
    parts = [count(len(results.systems), "system"), count(results.sentences, "sentence")]
    if results.types:
        types, variants = len(results.types), results.variants
        parts.append(f"{count(types, 'noise type')} with {count(variants, 'variant')} each")
    if results.real:
        parts.append(count(len(results.real), "real noisy text"))
    return ", ".join(parts) + ". Brackets hold 95% intervals."


def metrics(results: Results) -> list[str]:
    present = {metric for _, _, metric in results}
    return [metric for metric in METRICS if metric in present]


def noises(results: Results, metric: str) -> list[str]:
    return [CLEAN, *results.noises] if metric in QUALITY else results.noises


def metric_table(results: Results, metric: str) -> Table:
    rows = [
        [noise, *(with_interval(results.score(name, noise, metric)) for name in results.systems)]
        for noise in noises(results, metric)
    ]
    return Table(METRICS[metric].label, ["noise", *results.systems], rows, METRICS[metric].meaning)


def overview(results: Results) -> Table:
    """Every metric on the headline noise, with the quality on clean text beside it."""
    rows = []
    for metric in metrics(results):
        label = METRICS[metric].label
        shown = {label: results.headline}
        if metric in QUALITY:
            shown = {f"{label}, clean": CLEAN, f"{label}, noisy": results.headline}
        for name, noise in shown.items():
            scores = (results.score(system, noise, metric) for system in results.systems)
            rows.append([name, *map(with_interval, scores)])
    title = f"Summary ({'means over the types' if results.types else results.headline})"
    return Table(title, ["metric", *results.systems], rows)


def main_tables(results: Results) -> list[Table]:
    wanted = ["10nt-ter", "bleu"] if results.has_references else ["10nt-ter"]
    return [overview(results), *(metric_table(results, metric) for metric in wanted)]


def other_tables(results: Results) -> list[Table]:
    rest = [metric for metric in metrics(results) if metric not in ("10nt-ter", "bleu")]
    return [metric_table(results, metric) for metric in rest]


def comparison_tables(results: Results) -> list[Table]:
    """Each system against the first."""
    baseline, *others = results.systems
    header = ["noise", "10NT-TER difference", "gain, %", "p (TER)"]
    if results.has_references:
        header += ["BLEU difference", "p (BLEU)"]
    note = (
        "Differences from a paired bootstrap over sentences. The gain is the share of the first "
        "system's 10NT-TER that this one removes. The p-values are not corrected for their number."
    )
    shown = noises(results, "bleu" if results.has_references else "10nt-ter")
    return [
        Table(
            f"{system} against {baseline}",
            header,
            [[noise, *_comparison(results, system, baseline, noise)] for noise in shown],
            note,
        )
        for system in others
    ]


def _comparison(results: Results, system: str, baseline: str, noise: str) -> list[str]:
    cells = ["", "", ""]
    if noise != CLEAN:
        ter, gain = results.compare(system, baseline, noise), results.gain(system, baseline, noise)
        gained = with_interval(gain) if gain else UNDEFINED
        cells = [with_interval(ter, signed=True), gained, p_value(ter.p)]
    if results.has_references:
        bleu = results.compare(system, baseline, noise, "bleu")
        cells += [with_interval(bleu, signed=True), p_value(bleu.p)]
    return cells


def rate_charts(results: Results) -> list[LineChart]:
    """Each system's quality against the share of words edited, from the clean text on."""
    if not results.rates:
        return []
    wanted = [*QUALITY, "10nt-ter"] if results.has_references else ["10nt-ter"]
    percentages = [0.0, *(100 * rate for rate in results.rates.values())]
    charts = []
    for metric in wanted:
        series = []
        for system in results.systems:
            clean = (0, 0, 0) if metric == "10nt-ter" else results.score(system, CLEAN, metric)
            scores = [clean, *(results.score(system, noise, metric) for noise in results.rates)]
            series.append(Series(system, percentages, *zip(*scores, strict=True)))
        label = METRICS[metric].label
        charts.append(LineChart(label, "words edited, %", label, series))
    return charts
