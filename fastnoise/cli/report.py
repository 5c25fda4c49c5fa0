"""fastnoise report: several evaluations in one report."""

import os

import click

from fastnoise.cli.command import Command
from fastnoise.cli.declare import value
from fastnoise.errors import UsageError, printable


@click.command(cls=Command, short_help="Join evaluations: languages side by side, or over time.")
@click.argument("evaluations", metavar="[NAME=]DIR...", nargs=-1, required=True)
@value("-o --output", "DIR", "The folder for the report.", required=True)
@value("--title", "TEXT", "The report's title.", default="Robustness to noise")
def command(evaluations: tuple[str, ...], output: str, title: str) -> None:
    """Join the results of several runs of evaluate, with charts, and tables for a paper.

    Each DIR is an output folder of evaluate, or its results.json. Evaluations of one language
    pair are charted over time, in the order given. Others stand side by side.

    \b
    fastnoise report runs/january runs/february -o history
    """
    from fastnoise.evaluate.report.joined import folder_names, join_reports
    from fastnoise.evaluate.report.terminal import print_sections

    if output == "-" or (os.path.exists(output) and not os.path.isdir(output)):
        raise UsageError(f"-o needs a folder, which {output} is not.")
    given = [
        ("", it) if os.path.exists(it) or "=" not in it else it.split("=", 1) for it in evaluations
    ]
    usual = iter(folder_names([path for name, path in given if not name]))
    named = {name or next(usual): path for name, path in given}
    if len(named) < len(given):
        raise UsageError("Two evaluations have the same name; write NAME=DIR for each.")
    print_sections(join_reports(named, output, title)[:1])
    click.echo(printable(f"Report: {os.path.join(output, 'report.html')}"), err=True)
