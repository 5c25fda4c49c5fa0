"""One job cut into shards that separate processes can make, check, redo and join."""
