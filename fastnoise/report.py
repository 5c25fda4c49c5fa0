"""Results as a terminal summary, CSV, JSON, Markdown, LaTeX and one HTML page."""

from fastnoise.evaluate.report.files import FILES, write_reports
from fastnoise.evaluate.report.parts import LineChart, Section, Series, Table
from fastnoise.evaluate.report.terminal import print_summary

__all__ = ["FILES", "LineChart", "Section", "Series", "Table", "print_summary", "write_reports"]
