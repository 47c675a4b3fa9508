"""The outside systems that hold bookings. Each kind is one file; `contract` says what it owes."""

from django.conf import settings
from django.utils.module_loading import import_string

from loans.destinations.config import DestinationConfig
from loans.destinations.contract import Adapter, BookingBody, Order

__all__ = ["Adapter", "BookingBody", "Order", "adapter", "names"]

# By name, so that a desk on the built-in ledger never loads an HTTP or calendar library.
ADAPTERS = {
    "http": "loans.destinations.http.BookingService",
    "caldav": "loans.destinations.caldav.Calendar",
    "smtp": "loans.destinations.mail.Mailbox",
}


def names() -> list[str]:
    return list(settings.LOANS_DESTINATIONS)


def adapter(name: str) -> Adapter:
    """Raises KeyError for a name that the settings do not hold."""
    config = DestinationConfig.model_validate(settings.LOANS_DESTINATIONS[name])
    return import_string(ADAPTERS[config.kind])(name, config)
