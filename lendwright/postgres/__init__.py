"""The private PostgreSQL cluster, and the Django backend (`base.py`) that starts it on demand."""

from lendwright.postgres.cluster import Cluster

__all__ = ["Cluster"]
