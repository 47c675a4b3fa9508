"""Turning values, types and exceptions into JSON and back, without pickle."""
