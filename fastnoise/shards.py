"""The Python API of the --shards option and the `merge` command."""

from fastnoise.parallel.shards.augment import augment_in_shards
from fastnoise.parallel.shards.lexicon import count_in_shards
from fastnoise.parallel.shards.merge import merge_shards
from fastnoise.parallel.shards.sharding import Sharding
from fastnoise.parallel.shards.ter import ter_in_shards

__all__ = ["Sharding", "augment_in_shards", "count_in_shards", "merge_shards", "ter_in_shards"]
