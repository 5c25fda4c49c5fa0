"""Where a pickled ByLanguage of 4b4fc8d looks for its module."""

import sys

from fastnoise.noise import by_language

sys.modules["fastnoise.records.by_language"] = by_language
