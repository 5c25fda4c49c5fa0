"""One job cut into shards that separate processes can make, check, redo and join."""

from fastnoise.shards.augment import augment_in_shards
from fastnoise.shards.lexicon import count_in_shards
from fastnoise.shards.merge import merge_shards
from fastnoise.shards.sharding import Sharding
from fastnoise.shards.ter import ter_in_shards

__all__ = ["Sharding", "augment_in_shards", "count_in_shards", "merge_shards", "ter_in_shards"]
