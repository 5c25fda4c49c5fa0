"""The tables and charts of an evaluation, before any format."""

from fastnoise.evaluate.report.figures import UNDEFINED, count, p_value, with_interval
from fastnoise.evaluate.report.parts import LineChart, Series, Table
from fastnoise.evaluate.results import Results
from fastnoise.evaluate.scoring.metric import BROKEN, KEPT, TER_10NT, UNCHANGED, Metric
from fastnoise.evaluate.sets import CLEAN


def scope(results: Results) -> str:
    """One line that says what was evaluated."""
    parts = [count(len(results.systems), "system"), count(results.sentences, "sentence")]
    if results.sampled_from:
        parts[-1] += f" (a sample of {results.sampled_from:,})"
    if results.types:
        types, variants = len(results.types), results.variants
        parts.append(f"{count(types, 'noise type')} with {count(variants, 'variant')} each")
    if results.real:
        parts.append(count(len(results.real), "real noisy text"))
    return ", ".join(parts) + ". Brackets hold 95% intervals."


def metrics(results: Results) -> list[Metric]:
    """Return 10NT-TER, broken messages, all about quality, and then the rest."""

    def rank(metric: Metric) -> tuple[bool, ...]:
        is_of_quality = metric.is_quality or metric.needs_quality
        return metric is not TER_10NT, metric is not BROKEN, not is_of_quality, metric is UNCHANGED

    return sorted(results.metrics, key=rank)


def qualities(results: Results) -> list[Metric]:
    """The measures of quality that stand beside 10NT-TER in comparisons."""
    return [metric for metric in results.metrics if metric.is_leading and metric.is_quality]


def noises(results: Results, metric: Metric) -> list[str]:
    return [CLEAN, *results.noises] if metric.is_quality else results.noises


def metric_table(results: Results, metric: Metric) -> Table:
    rows = [[noise, *_cells(results, noise, metric)] for noise in noises(results, metric)]
    return Table(metric.label, ["noise", *results.systems], rows, metric.meaning)


def overview(results: Results) -> Table:
    """Every metric on the first leading noise, with the quality on clean text beside it."""
    rows, first = [], results.leading[0]
    for metric in metrics(results):
        if metric.counts == KEPT.counts and metric is not KEPT:
            continue
        shown = {metric.label: first}
        if metric.is_quality:
            shown = {f"{metric.label}, clean": CLEAN, f"{metric.label}, noisy": first}
        rows += [[name, *_cells(results, noise, metric)] for name, noise in shown.items()]
        if metric is TER_10NT and results.floors:
            floors = map(results.floors.get, results.systems)
            cells = (with_interval(floor) if floor else UNDEFINED for floor in floors)
            rows.append([f"{metric.label} without noise (the floor)", *cells])
    for remark in sorted(set().union(*results.remarks.values())):
        counts = (results.remarks.get(system, {}).get(remark, 0) for system in results.systems)
        rows.append([f"Lines {remark}", *(f"{each:,}" for each in counts)])
    title = f"Summary ({first if results.real else 'means over the types'})"
    return Table(title, ["metric", *results.systems], rows)


def main_tables(results: Results) -> list[Table]:
    leading = (metric for metric in metrics(results) if metric.is_leading)
    return [overview(results), *(metric_table(results, metric) for metric in leading)]


def other_tables(results: Results) -> list[Table]:
    return [metric_table(results, metric) for metric in metrics(results) if not metric.is_leading]


def comparison_tables(results: Results) -> list[Table]:
    """Each system against the first."""
    baseline, *others = results.systems
    header = ["noise", "10NT-TER difference", "gain, %", "p (TER)"]
    for metric in qualities(results):
        header += [f"{metric.label} difference", f"p ({metric.label})"]
    note = (
        "Differences from a paired bootstrap over sentences. The gain is the share of the first "
        "system's 10NT-TER that this one removes. The p-values are not corrected for their number."
    )
    shown = [CLEAN, *results.noises] if qualities(results) else results.noises
    return [
        Table(
            f"{system} against {baseline}",
            header,
            [[noise, *_comparison(results, system, baseline, noise)] for noise in shown],
            note,
        )
        for system in others
    ]


def rate_charts(results: Results) -> list[LineChart]:
    """Each system's quality against the share of words edited, from the clean text on."""
    if not results.rates:
        return []
    percentages = [0.0, *(100 * rate for rate in results.rates.values())]
    charts = []
    for metric in [
        *(it for it in results.metrics if it.is_quality and it.counts != KEPT.counts),
        TER_10NT,
    ]:
        series = []
        for system in results.systems:
            clean = results.score(system, CLEAN, metric.name) if metric.is_quality else (0, 0, 0)
            noisy = (results.score(system, noise, metric.name) for noise in results.rates)
            series.append(Series(system, percentages, *zip(clean, *noisy, strict=True)))
        charts.append(LineChart(metric.label, "words edited, %", metric.label, series))
    return charts


def _cells(results: Results, noise: str, metric: Metric) -> list[str]:
    scores = (results.score(system, noise, metric.name) for system in results.systems)
    return [with_interval(score, decimals=metric.decimals) for score in scores]


def _comparison(results: Results, system: str, baseline: str, noise: str) -> list[str]:
    cells = ["", "", ""]
    if noise != CLEAN:
        ter, gain = results.compare(system, baseline, noise), results.gain(system, baseline, noise)
        gained = with_interval(gain) if gain else UNDEFINED
        cells = [with_interval(ter, signed=True), gained, p_value(ter.p)]
    for metric in qualities(results):
        change = results.compare(system, baseline, noise, metric.name)
        cells += [with_interval(change, True, metric.decimals), p_value(change.p)]
    return cells
