"""Somebody else's Django project, which the embedding test runs against the built wheel."""
