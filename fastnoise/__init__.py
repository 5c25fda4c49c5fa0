"""Fast, reproducible noise for machine translation corpora, and the metrics to judge it."""

from importlib import import_module
from typing import TYPE_CHECKING

from fastnoise._version import __version__ as __version__
from fastnoise.errors import DataError as DataError
from fastnoise.errors import FailedSystemError as FailedSystemError
from fastnoise.errors import FastnoiseError as FastnoiseError
from fastnoise.errors import FastnoiseWarning as FastnoiseWarning
from fastnoise.errors import UsageError as UsageError

if TYPE_CHECKING:
    from fastnoise.augment.stream import Stream as Stream
    from fastnoise.fitting.fit import fit as fit
    from fastnoise.hardening.harden import harden as harden
    from fastnoise.hardening.transform import NoisyTransform as NoisyTransform
    from fastnoise.metrics.ter import ter as ter
    from fastnoise.metrics.ter_class import TER as TER
    from fastnoise.noise.by_language import ByLanguage as ByLanguage
    from fastnoise.noise.lexicon import Lexicon as Lexicon
    from fastnoise.noise.noiser import Edit as Edit
    from fastnoise.noise.noiser import Noiser as Noiser
    from fastnoise.noise.rules import Rules as Rules

# Loaded on first use, so that no command pays for the imports of another.
_MODULES = {
    "ByLanguage": "noise.by_language",
    "Edit": "noise.noiser",
    "Lexicon": "noise.lexicon",
    "Noiser": "noise.noiser",
    "NoisyTransform": "hardening.transform",
    "Rules": "noise.rules",
    "Stream": "augment.stream",
    "TER": "metrics.ter_class",
    "fit": "fitting.fit",
    "harden": "hardening.harden",
    "ter": "metrics.ter",
}

if not TYPE_CHECKING:
    __all__ = ["DataError", "FailedSystemError", "FastnoiseError", "FastnoiseWarning", "UsageError"]
    __all__ += _MODULES

    def __getattr__(name: str) -> object:
        if name not in _MODULES:
            raise AttributeError(f"module 'fastnoise' has no attribute {name!r}")
        globals()[name] = getattr(import_module(f"fastnoise.{_MODULES[name]}"), name)
        return globals()[name]

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})
