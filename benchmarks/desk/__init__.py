"""The desk itself, measured on generated data."""
