"""Adding noise to corpora: from file to file, or as a stream of shuffled epochs."""

from fastnoise.augment.files import augment_files, noise_file

__all__ = ["augment_files", "noise_file"]
