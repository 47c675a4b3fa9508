"""Measurements. `python -m benchmarks --help` lists the parts."""
