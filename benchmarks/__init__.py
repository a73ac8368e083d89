"""Measurements behind docs/benchmarks.md. Run each from the checkout: python -m benchmarks.NAME."""
