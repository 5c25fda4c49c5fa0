"""Importing transformers quietly, and working around its templates, tokens and errors."""

import json
import platform
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from typing import Any

from fastnoise.errors import UsageError

DATE = datetime(2025, 1, 1)  # for a chat template that would put today's date into the prompt


@cache
def with_fixed_date(template: str) -> str:
    today = r"""strftime_now\(\s*(["'])(.*?)\1\s*\)"""
    return re.sub(today, lambda call: json.dumps(DATE.strftime(call[2])), template)


def special_tokens(tokenizer: Any) -> re.Pattern[str]:
    added = (it.content for it in tokenizer.added_tokens_decoder.values() if it.special)
    tokens = sorted({*added, *tokenizer.all_special_tokens}, key=len, reverse=True)
    return re.compile("|".join(map(re.escape, tokens)))


def is_out_of_memory(error: Exception) -> bool:
    """A GPU raises torch.OutOfMemoryError, and the CPU's allocator a plain RuntimeError."""
    said = f"{type(error).__name__} {error}"
    return bool(re.search(r"(?i)MemoryError|out of memory|can't allocate memory", said))


def check_installed(*packages: str) -> None:
    if all(map(find_spec, packages)):
        return
    if (sys.platform, platform.machine()) == ("darwin", "x86_64"):
        raise UsageError(
            "Hugging Face models need PyTorch 2.7 or later, which is not made for Intel Macs; "
            "use Linux, Windows, or Apple silicon with an arm64 Python."
        )
    raise UsageError("A Hugging Face model needs pip install '.[hf]' in a clone.")


@contextmanager
def quiet_transformers() -> Iterator[Any]:
    """Give transformers without its advice, and without progress bars other than for downloads."""
    import transformers

    hub = import_module("huggingface_hub.utils")
    logging: Any = transformers.logging
    level = logging.get_verbosity()
    has_bars = logging.is_progress_bar_enabled() and not hub.are_progress_bars_disabled()
    logging.set_verbosity_error()
    if has_bars:
        logging.disable_progress_bar()
        hub.enable_progress_bars()
    try:
        yield transformers
    finally:
        logging.set_verbosity(level)
        if has_bars:
            logging.enable_progress_bar()


def first_line(error: Exception) -> str:
    return str(error).strip().partition("\n")[0] or type(error).__name__
