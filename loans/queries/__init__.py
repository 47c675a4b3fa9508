"""Reads that the staff pages and the API share."""
