"""Claiming due runs and executing them on a long-lived event loop."""
