"""Translation metrics: TER and the measures built on it."""
