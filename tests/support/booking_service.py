"""The sample booking service, as a real process with a fresh store."""

import pytest

from lendwright.sample_service.client import SampleService
from tests.support.ports import free_port


class BookingService(SampleService):
    def __init__(self, data, **switches):
        super().__init__(data, **switches)
        self.url = f"http://127.0.0.1:{free_port()}"

    def table(self, **promises):
        """A `[destinations.NAME]` table for this service, which is set to keep those promises."""
        self.set(
            lookup=promises.get("lookup", False),
            deduplicates_for=promises.get("deduplicates_for") or 0,
        )
        return {"kind": "http", "url": self.url, **promises}


@pytest.fixture
def booking_service(tmp_path):
    with BookingService(tmp_path / "bookings.sqlite") as service:
        yield service


@pytest.fixture
def linked_service(tmp_path):
    """A second one, for tests with two destinations."""
    with BookingService(tmp_path / "linked.sqlite") as service:
        yield service
