"""Noise applied to whole corpora, as ordered streams of blocks."""
