"""The product's settings, pointed at a scratch folder. `conftest.py` starts its database."""

import gc
import os
import tempfile
from pathlib import Path

from lendwright import collector
from lendwright.postgres import Cluster

gc.set_threshold(collector.YOUNG_OBJECTS)

SCRATCH = Path(tempfile.gettempdir(), f"lendwright-test-{os.getpid()}")
CLUSTER = Cluster(SCRATCH / "postgres")
os.environ.update(
    LENDWRIGHT_HOME=str(SCRATCH), LENDWRIGHT_SECRET_KEY="test" * 16, DATABASE_URL=CLUSTER.url()
)

from lendwright.settings import *  # noqa: E402, F403

# Counting requests costs a query now and then, which would upset tests that count queries.
REQUESTS_PER_MINUTE = {}
ORCHESTRATION_CELERY_APP = None
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
