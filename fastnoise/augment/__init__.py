"""Noise for corpora: files in order, and shuffled epochs."""

from fastnoise.augment.files import augment_files, noise_file

__all__ = ["augment_files", "noise_file"]
