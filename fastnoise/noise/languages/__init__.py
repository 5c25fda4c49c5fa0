"""What the noise types need to know about a language and its keyboard."""

import sys

from fastnoise.noise.languages import language, spelling
from fastnoise.noise.languages.codes import resolve_code
from fastnoise.noise.languages.keyboard import keyboard_names
from fastnoise.noise.languages.language import Language, language_codes, load_language

__all__ = ["Language", "keyboard_names", "language_codes", "load_language", "resolve_code"]

# Pickles from 4b4fc8d and before name these modules by their old paths.
sys.modules["fastnoise.languages.language"] = language
sys.modules["fastnoise.languages.spelling"] = spelling
