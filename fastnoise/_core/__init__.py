"""The compiled modules, built from src/. Bytes in, bytes out; no I/O and no language data."""

from importlib.util import find_spec

if find_spec(f"{__name__}.newlines") is None:
    raise ImportError(
        f"The fastnoise in {__path__[0]} is a checkout whose core is not built. "
        "Run 'make' there, or leave that folder to use an installed copy."
    )
