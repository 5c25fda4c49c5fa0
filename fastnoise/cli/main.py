"""The entry point, and the one place that turns errors into messages and exit codes."""

import gc
import sys
import warnings
from importlib import import_module
from typing import NoReturn

import click

from fastnoise._core.newlines import keep_freed_memory
from fastnoise._version import __version__
from fastnoise.cli import process
from fastnoise.cli.repeats import check_repeats
from fastnoise.errors import FastnoiseError, FastnoiseWarning, UsageError, printable

COMMANDS = (
    "show",
    "noise",
    "augment",
    "stream",
    "fit",
    "lexicon",
    "merge",
    "languages",
    "ter",
    "evaluate",
    "experiment",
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

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        name, command, rest = super().resolve_command(ctx, args)
        if command:
            check_repeats(command, rest)
        return name, command, rest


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


def _print_warning(message: Warning | str, *_: object, **__: object) -> None:
    click.echo(printable(f"Warning: {message}"), err=True)


def _explain(error: BaseException) -> tuple[int, str | None]:
    """Return the exit code and the message."""
    match error:
        case KeyboardInterrupt() | click.Abort():
            return 130, "Interrupted."
        case process.Terminated():
            return 128 + error.number, "Terminated."
        case BrokenPipeError():
            return 0, None
        case FastnoiseError():
            return 2 if isinstance(error, UsageError) else 1, f"Error: {error}"
        case OSError(filename=str(path)):
            return 1, f"Error: {path}: {error.strerror}."
        case OSError():
            return 1, f"Error: {error.strerror or error}."
        case MemoryError():
            return 1, "Error: out of memory; try fewer workers."
    return 1, f"Error: unexpected {error!r}; --debug shows where it happened."


def _run() -> int:
    try:
        process.stop_on_signals()
        with _group.make_context("fastnoise", sys.argv[1:]) as context:
            _group.invoke(context)
        sys.stdout.flush()
    except click.exceptions.Exit as stop:
        return stop.exit_code
    except click.ClickException as error:
        error.show()
        return error.exit_code
    except (Exception, KeyboardInterrupt, process.Terminated) as error:
        if "--debug" in sys.argv:
            raise
        code, message = _explain(error)
        if message:
            click.echo(printable(message), err=True)
        process.flush_or_discard()
        return code
    return 0


def main() -> NoReturn:
    """Run the command line."""
    gc.freeze()  # collecting the imported modules would only slow start-up and exit
    keep_freed_memory()
    process.prepare_streams()
    warnings.simplefilter("default", FastnoiseWarning)
    warnings.showwarning = _print_warning
    code = _run()
    process.ignore_signals()
    sys.exit(code)
