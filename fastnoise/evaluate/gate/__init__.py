"""The checks that fail a CI job: limits, and a comparison with a baseline."""
