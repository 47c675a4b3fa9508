"""The sample booking service, as a real process with a fresh store."""

import pytest

from lendwright.sample_service.client import SampleService


class BookingService(SampleService):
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
