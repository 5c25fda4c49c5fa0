"""fastnoise experiment: from a config file to trained systems and their report."""

from pathlib import Path

import click

from fastnoise.cli.help import Grouped
from fastnoise.cli.sharding import executor_options
from fastnoise.parallel.jobs import Executor


@click.command(cls=Grouped, short_help="Train and compare Marian systems from one config file.")
@click.argument("config", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option(
    "-o",
    "--output",
    required=True,
    metavar="DIR",
    type=click.Path(file_okay=False, path_type=Path),
    help="The folder for data, models and reports.",
)
@click.option("--dry-run", is_flag=True, help="Print the plan and Marian's commands; run nothing.")
@click.option(
    "--until",
    type=click.Choice(["prepare", "train", "decode", "report"]),
    default="report",
    help="Stop after this stage.",
)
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
