"""Durable async Python workflows.

The public names are listed in `__init__.pyi`. Each loads on first use, so that a script with the
memory store imports neither Django's database layer nor Celery.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
