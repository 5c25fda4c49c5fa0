"""Options that take one value and got several, of which click would silently keep the last."""

import warnings
from collections.abc import Sequence
from copy import copy

import click

from fastnoise.errors import FastnoiseWarning, UsageError


def check_repeats(command: click.Command, args: Sequence[str]) -> None:
    """Refuse a second file. Another setting may override the first, as scripts do, but aloud."""
    single = [
        each
        for each in command.params
        if isinstance(each, click.Option) and not (each.multiple or each.is_flag or each.count)
    ]
    params = [copy(each) for each in command.params if isinstance(each, click.Option)]
    for each in params:
        each.multiple = True
    twin = click.Command(command.name, params=list(params))
    try:
        given, _, _ = twin.make_parser(click.Context(twin)).parse_args(list(args))
    except click.UsageError:  # the command's own parser will say so
        return
    for option in single:
        values = given.get(option.name or "")
        if not isinstance(values, list) or len(set(values)) < 2:
            continue
        flag = max(option.opts, key=len)
        if option.metavar == "PATH":
            raise UsageError(
                f"{flag} takes one path, but got {' and '.join(values)}; give it once."
            )
        warnings.warn(
            f"{flag} takes one value, so only the last counts: {values[-1]}.",
            FastnoiseWarning,
            stacklevel=1,
        )
