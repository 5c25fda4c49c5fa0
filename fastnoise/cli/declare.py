"""Shorthands for click.option. `names` holds the flags, separated by spaces: "-o --output"."""

import functools
from collections.abc import Callable, Iterable
from typing import Any

import click

Function = Callable[..., Any]
Decorator = Callable[[Function], Function]


def value(names: str, metavar: str, help: str, **more: Any) -> Decorator:
    return click.option(*names.split(), metavar=metavar, help=help, show_default=True, **more)


def values(names: str, metavar: str, help: str, **more: Any) -> Decorator:
    """An option that can be repeated."""
    return value(names, metavar, help, multiple=True, **more)


def flag(names: str, help: str, **more: Any) -> Decorator:
    return click.option(*names.split(), is_flag=True, help=help, **more)


def number(
    names: str,
    help: str,
    default: int | None = None,
    least: int = 1,
    most: int | None = None,
    metavar: str = "N",
) -> Decorator:
    return value(names, metavar, help, type=click.IntRange(least, most), default=default)


def choice(names: str, choices: Iterable[str], help: str, default: str | None = None) -> Decorator:
    kind = click.Choice(list(choices), case_sensitive=False)
    return click.option(names, type=kind, help=help, default=default, show_default=True)


def stacked(*options: Decorator) -> Decorator:
    """Join decorators into one; the first comes first in the help."""
    return lambda command: functools.reduce(lambda done, add: add(done), options[::-1], command)
