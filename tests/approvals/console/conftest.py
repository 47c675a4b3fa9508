import pytest
from django.test import Client

from orchestration.models import Operation
from tests.approvals.console import flows
from tests.support.booking_service import BookingService
from tests.support.desk import approve_meeting, ask, at


class Console(Client):
    """A signed-in client for pages, with short ways to call the API."""

    def __init__(self, person):
        super().__init__()
        self.force_login(person)

    def read(self, path, **query):
        response = self.get(f"/api/v1/{path}", query)
        assert response.status_code == 200, response.content
        return response.json()

    def send(self, path, **body):
        return self.post(f"/api/v1/{path}", body, content_type="application/json")

    def text(self, path, **query):
        response = self.get(path, query)
        assert response.status_code == 200
        return response.content.decode()


@pytest.fixture
def console(cast):
    return Console(cast.admin)


@pytest.fixture(scope="package")
def shared_service(tmp_path_factory):
    with BookingService(tmp_path_factory.mktemp("console") / "bookings.sqlite") as service:
        yield service


@pytest.fixture
def service(shared_service, settings):
    """The system of record. It promises nothing, so every unknown outcome goes to a person."""
    shared_service.set(next=[], down=False, token="")
    settings.LOANS_DESTINATIONS = {"booking": shared_service.table()}
    return shared_service


@pytest.fixture
def troubled(cast, shelf, service):
    """Approves a loan whose booking meets this fault. Returns its operation."""

    def troubled(fault="lose_reply", days=5, person=None, item="EOS 90D", **options):
        loan = ask(person or cast.owner, item, start=at(days), **options)
        approve_meeting(fault, service, loan)
        return Operation.objects.get(reference=loan.reference)

    return troubled


def held_for(service, operation):
    return [b for b in service.bookings("active") if b["reference"] == operation.reference]


@pytest.fixture
def broken():
    """Add a name to make that part of `flows` fail."""
    flows.calls.clear()
    yield flows.broken
    flows.broken.clear()
