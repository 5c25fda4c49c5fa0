"""Noisy forms and their probabilities, in the format of a rules file."""

import unicodedata
from collections.abc import Mapping

from fastnoise.noise.rules_check import LONGEST_TEXT, MOST_FORMS, is_plain_text


def is_storable(text: str) -> bool:
    is_tidy = is_plain_text(text) and unicodedata.is_normalized("NFC", text)
    return is_tidy and len(text) <= LONGEST_TEXT and not any(map(str.isdigit, text))


def rounded(chances: Mapping[str, float]) -> dict[str, float]:
    """Sort by probability and round to three digits, keeping the sum at most 1."""
    ranked = sorted(chances.items(), key=lambda pair: (-pair[1], pair[0]))[:MOST_FORMS]
    scale = min(1, 0.995 / sum(chances.values()))
    return {form: float(f"{max(chance * scale, 1e-6):.3g}") for form, chance in ranked}
