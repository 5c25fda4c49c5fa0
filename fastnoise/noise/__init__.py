"""Noise: settings and their signature, the Noiser and the lexicon."""
