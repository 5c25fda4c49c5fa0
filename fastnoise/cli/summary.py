"""The closing summary of a command that makes noise."""

from collections.abc import Mapping
from typing import Any

import click

_DOSES = {"prob": "lines changed", "rate": "words edited", "edits_per_line": "edits per line"}
_ENOUGH_LINES = 20


def print_summary(summary: Mapping[str, Any], quiet: bool) -> None:
    """Print what --stats holds. Warnings are printed even when `quiet`."""
    lines = [] if quiet else _describe(summary)
    copies = summary["changed"] + summary["unchanged"]
    if summary["bad_lines"]:
        fate = "dropped" if summary["settings"]["bad_lines"] == "drop" else "kept as they were"
        lines.append(f"Warning: bad lines were {fate}: {summary['bad_lines']:,}.")
    if unknown := summary.get("unknown_language"):
        which = "records whose language is unknown or supports none of the noise types"
        lines.append(f"Warning: {which} were kept as they were: {unknown:,}.")
    if not summary["lines_in"]:
        lines.append("Warning: the input is empty.")
    elif copies >= _ENOUGH_LINES and summary["changed"] < copies / 20 and not summary["doses"]:
        lines.append(
            "Warning: almost nothing could be changed; check --lang, --types and the text."
        )
    if lines:
        click.echo("\n".join(lines), err=True)


def print_count(words: int, min_count: int) -> None:
    click.echo(f"{words:,} words have a count of {min_count} or more.", err=True)


def _describe(summary: Mapping[str, Any]) -> list[str]:
    width = max(map(len, summary["types"]))
    return [
        f"{summary['lines_in']:,} lines in, {summary['lines_out']:,} out, "
        f"in {summary['seconds']:.2f} s ({summary['lines_per_second']:,} lines per second)",
        f"  {'type':<{width}} {'drawn':>11} {'changed':>11}",
        *(
            f"  {name:<{width}} {counts['drawn']:>11,} {counts['changed']:>11,}"
            for name, counts in summary["types"].items()
        ),
        *(
            f"{_DOSES[name].replace('words', dose.get('unit', 'words'))}: "
            f"requested {dose['requested']:g}, achieved {dose['achieved']:.4g}"
            for name, dose in summary["doses"].items()
        ),
        *(
            f"  {code:<{width}} {own['lines_in']:>11,} records, "
            f"{own.get('changed', 0):,} copies changed"
            for code, own in summary.get("languages", {}).items()
        ),
        *([f"null or empty values: {empty:,}"] if (empty := summary.get("empty_values")) else []),
        f"signature: {summary['signature']}",
    ]
