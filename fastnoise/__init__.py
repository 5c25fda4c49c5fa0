"""Fast, reproducible noise for machine translation corpora, and the metrics to judge it."""

from importlib import import_module
from typing import TYPE_CHECKING

from fastnoise._version import __version__ as __version__
from fastnoise.errors import DataError, FastnoiseError, FastnoiseWarning, UsageError

if TYPE_CHECKING:
    from fastnoise.augment.stream import Stream
    from fastnoise.fitting.fit import fit
    from fastnoise.metrics.ter import ter
    from fastnoise.metrics.ter_class import TER
    from fastnoise.noise.by_language import ByLanguage
    from fastnoise.noise.lexicon import Lexicon
    from fastnoise.noise.noiser import Edit, Noiser
    from fastnoise.noise.rules import Rules

__all__ = [
    "TER",
    "ByLanguage",
    "DataError",
    "Edit",
    "FastnoiseError",
    "FastnoiseWarning",
    "Lexicon",
    "Noiser",
    "Rules",
    "Stream",
    "UsageError",
    "fit",
    "ter",
]

# Loaded on first use, so that no command pays for the imports of another.
_MODULES = {
    "ByLanguage": "noise.by_language",
    "Edit": "noise.noiser",
    "Lexicon": "noise.lexicon",
    "Noiser": "noise.noiser",
    "Rules": "noise.rules",
    "Stream": "augment.stream",
    "TER": "metrics.ter_class",
    "fit": "fitting.fit",
    "ter": "metrics.ter",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in _MODULES:
            raise AttributeError(f"module 'fastnoise' has no attribute {name!r}")
        globals()[name] = getattr(import_module(f"fastnoise.{_MODULES[name]}"), name)
        return globals()[name]

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})
