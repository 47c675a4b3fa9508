import pytest

from loans.models import DeskRules


@pytest.fixture
def rules(database):
    def set_rules(**fields):
        DeskRules.objects.update_or_create(pk=1, defaults=fields)

    return set_rules


@pytest.fixture
def outside(settings, booking_service):
    """The sample service as the system of record, under the promises given."""

    def use(**promises):
        settings.LOANS_DESTINATIONS = {
            **settings.LOANS_DESTINATIONS,
            "booking": booking_service.table(**promises),
        }
        return booking_service

    return use
