"""Results as a terminal summary, CSV, JSON, Markdown, LaTeX, JUnit XML and one HTML page."""

from fastnoise.evaluate.report.files import FILES, write_reports
from fastnoise.evaluate.report.joined import join_reports
from fastnoise.evaluate.report.parts import LineChart, Section, Series, Table
from fastnoise.evaluate.report.terminal import print_summary

__all__ = [
    "FILES", "LineChart", "Section", "Series", "Table", "join_reports", "print_summary",
    "write_reports",
]  # fmt: skip
