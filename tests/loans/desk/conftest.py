from datetime import UTC, datetime

import pytest
import time_machine

from tests.support.clients import Calling, browsing


@pytest.fixture
def desk(cast, shelf):
    return browsing(cast.desk)


@pytest.fixture
def api(cast, shelf):
    return Calling(cast.desk)


@pytest.fixture
def morning():
    """Early today, so that a loan of a few hours starts and ends on one day."""
    with time_machine.travel(datetime.now(UTC).replace(hour=8, minute=0)) as clock:
        yield clock
