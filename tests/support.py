"""What many tests share."""

import os

import pytest


def require(condition, reason):
    """Skip where something is missing, but fail in CI, which must have everything."""
    if not condition:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)
