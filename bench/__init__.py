"""Benchmarks. `python -m bench.performance` regenerates docs/performance.md."""
