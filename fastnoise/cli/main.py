"""The entry point, and the one place that turns errors into messages and exit codes."""

import gc
import re
import sys
import warnings
from functools import cache
from importlib import import_module
from typing import Any, NoReturn

import click

from fastnoise._core.newlines import keep_freed_memory
from fastnoise._version import __version__
from fastnoise.cli import process
from fastnoise.corpus.io.output import is_closed_pipe
from fastnoise.errors import (
    DataError,
    FailedSystemError,
    FastnoiseError,
    FastnoiseWarning,
    UsageError,
    printable,
)

COMMANDS = (
    *("show", "noise", "augment", "stream", "fit", "lexicon", "merge", "languages"),
    *("ter", "evaluate", "report", "harden", "experiment"),
)


class _Commands(click.Group):
    """Imports only the command that runs."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            ctx.fail(f"There is no command {cmd_name!r}; choose from {', '.join(COMMANDS)}.")
        command: click.Command = import_module(f"fastnoise.cli.{cmd_name}").command
        command.name = cmd_name
        if _DEBUG not in command.params:
            command.params.append(_DEBUG)
        return command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except DataError as error:  # drop advice about options that this command lacks
            command = self.get_command(ctx, ctx.invoked_subcommand or "")
            own = {flag for each in command.params for flag in each.opts} if command else set()
            error.advice = [it for it in error.advice if own >= {*re.findall(r"--[a-z-]+", it)}]
            raise


_DEBUG = click.Option(
    ["--debug"], is_flag=True, expose_value=False, help="Show the traceback of an error."
)


@click.group(
    "fastnoise",
    cls=_Commands,
    params=[_DEBUG],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(__version__, message="fastnoise %(version)s")
def _group() -> None:
    """Make machine translation robust to typos, and measure how robust it is.

    Start with: fastnoise show 'Balta jūra, zaļa zeme.' --lang lv
    """


def _explain(error: BaseException) -> tuple[int, str | None]:
    """Return the exit code and the message."""
    match error:
        case KeyboardInterrupt() | click.Abort():
            return 130, "Interrupted."
        case process.Terminated():
            return 128 + error.args[0], "Terminated."
        case OSError() if is_closed_pipe(error):
            return 0, None
        case FailedSystemError():
            return 3, f"Error: {error}"
        case FastnoiseError():
            return 2 if isinstance(error, UsageError) else 1, f"Error: {error}"
        case OSError(filename=str(path)):
            return 1, f"Error: {path}: {error.strerror}."
        case OSError():
            return 1, f"Error: {error.strerror or error}."
        case MemoryError():
            return 1, "Error: out of memory; try fewer workers."
    return 1, f"Error: unexpected {error!r}; --debug shows where it happened."


def run_command(arguments: list[str]) -> int:
    """Return the exit code."""
    # Several passes over a corpus, or several jobs, may warn of the same thing.
    print_once = cache(lambda text: click.echo(printable(f"Warning: {text}"), err=True))
    warnings.simplefilter("always", FastnoiseWarning)
    warnings.showwarning = lambda message, *_, **__: print_once(str(message))
    try:
        process.stop_on_signals()
        with _group.make_context("fastnoise", list(arguments)) as context:
            _group.invoke(context)
        sys.stdout.flush()
    except click.exceptions.Exit as stop:
        return stop.exit_code
    except click.ClickException as error:
        error.show()
        return error.exit_code
    except (Exception, KeyboardInterrupt, process.Terminated) as error:
        if "--debug" in arguments:
            raise
        code, message = _explain(error)
        if message:
            click.echo(printable(message), err=True)
        process.flush_or_discard()
        return code
    return 0


def main() -> NoReturn:
    """Run the command line."""
    gc.set_threshold(200_000)  # modules and tables are many objects, and no garbage
    keep_freed_memory()
    process.prepare_streams()
    code = run_command(sys.argv[1:])
    process.ignore_signals()
    gc.freeze()  # or Python would collect everything once more
    sys.exit(code)
