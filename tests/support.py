"""What many tests share."""

import os
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parent.parent / "examples"


def require(condition, reason):
    """Skip where something is missing, but fail in CI, which must have everything."""
    if not condition and os.environ.get("CI"):
        pytest.fail(reason)
    if not condition:
        pytest.skip(reason, allow_module_level=True)


def need(module, load=True):
    """Import a module of an extra."""
    require(find_spec(module.partition(".")[0]), f"needs {module}, which `make test` installs")
    return import_module(module) if load else None
