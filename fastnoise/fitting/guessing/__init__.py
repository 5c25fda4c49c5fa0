"""Guessing the corrections of a raw log from clean text, so that rules can be fitted to both."""
