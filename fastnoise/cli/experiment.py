"""fastnoise experiment: from a config file to trained systems and their report."""

from pathlib import Path

import click

from fastnoise.cli.command import Command
from fastnoise.cli.declare import choice, flag, value
from fastnoise.cli.sharding import executor_options
from fastnoise.parallel.jobs import Executor

_FOLDER = click.Path(file_okay=False, path_type=Path)


@click.command(cls=Command, short_help="Train and compare Marian systems from one config file.")
@click.argument("config", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@value(
    "-o --output", "DIR", "The folder for data, models and reports.", required=True, type=_FOLDER
)
@flag("--dry-run", "Print the plan and Marian's commands; run nothing.")
@choice("--until", ["prepare", "train", "decode", "report"], "Stop after this stage.", "report")
@executor_options
def command(config: Path, output: Path, dry_run: bool, until: str, executor: Executor) -> None:
    """Prepare a corpus, add noise, train and decode with Marian, evaluate and report.

    Running it again does only what is missing or changed, and resumes interrupted training.

    \b
    fastnoise experiment examples/toy/experiment.toml -o toy
    """
    from fastnoise.experiment.config import load_config
    from fastnoise.experiment.run import describe, run

    if dry_run:
        for line in describe(load_config(config), output, executor, until, config_file=config):
            click.echo(line)
    else:
        run(load_config(config), output, executor, until, config_file=config)
