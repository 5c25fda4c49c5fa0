"""A user's TOML file, parsed in linear time and memory."""

import re
import tomllib
from collections.abc import Callable
from typing import Any

from fastnoise.errors import DataError

LONGEST_LINE = 20_000
_MOST_LEVELS = 8
_KEY = r"""(?:[\w-]++|"(?:[^"\\]|\\.)*+"|'[^']*+')"""
_DEEP_KEY = rf"(?:^[ \t\[]*+|[{{,][ \t]*+)(?:{_KEY}[ \t]*+\.[ \t]*+){{{_MOST_LEVELS}}}{_KEY}"


def parse_toml(content: bytes, path: str, tidy: Callable[[str], str] = str) -> dict[str, Any]:
    try:
        text = tidy(content.decode("utf-8-sig"))
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise DataError("the file is not UTF-8; save it as UTF-8.", path, line) from None
    for number, row in enumerate(text.split("\n"), 1):
        if len(row) > LONGEST_LINE:
            raise DataError(f"a line may have {LONGEST_LINE:,} characters at most.", path, number)
        # tomllib's memory grows with the square of a key's levels.
        if row.count(".") >= _MOST_LEVELS and re.search(_DEEP_KEY, row):
            raise DataError(f"a key may have {_MOST_LEVELS} dotted parts at most.", path, number)
    try:
        document = tomllib.loads(text)
    except ValueError as error:
        problem = f"the file is not valid TOML: {error}. Keys with non-ASCII letters need quotes."
        raise DataError(problem, path) from None
    except RecursionError:
        raise DataError("the file's brackets are nested too deeply.", path) from None
    level: list[Any] = [document]
    for _ in range(2 * _MOST_LEVELS):
        items = (item for it in level for item in (it.values() if isinstance(it, dict) else it))
        level = [item for item in items if type(item) in (dict, list)]
    if level:
        raise DataError("the file's brackets are nested too deeply.", path)
    return document
