"""What the noise types need to know about a language and its keyboard."""

from fastnoise.languages.codes import LanguageCode, resolve_code
from fastnoise.languages.keyboard import keyboard_names
from fastnoise.languages.language import Language, language_codes, load_language

__all__ = [
    "Language",
    "LanguageCode",
    "keyboard_names",
    "language_codes",
    "load_language",
    "resolve_code",
]
