"""Keeps the time of day, the machine's speed and earlier tests out of every test's result."""

import math
import time

import pytest
from hypothesis import HealthCheck, settings
from hypothesis.internal.conjecture import providers

from loans import rules

DAY = 86_400
# Seconds within which a test asks for all its dates.
DATES_ASKED_WITHIN = 90

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")
# Hypothesis would also draw constants from whichever modules earlier tests happened to import.
providers._get_local_constants = lambda: providers._local_constants

# The zone would be read again every few seconds, in the middle of a count of queries.
rules.ZONE_CACHE_SECONDS = math.inf


@pytest.fixture(autouse=True)
def one_day():
    """Tests count days from today in UTC, so none starts just before that midnight."""
    if (left := DAY - time.time() % DAY) < DATES_ASKED_WITHIN:
        time.sleep(left + 1)
