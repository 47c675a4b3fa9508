import pytest
import time_machine

from tests.support.desk import at


@pytest.fixture
def morning():
    """08:00, so that a few hours fit in the day. Yesterday's, so always behind PostgreSQL."""
    with time_machine.travel(at(-1, hour=8)) as clock:
        yield clock
