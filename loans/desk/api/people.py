"""What a person holds, and deactivating them."""

from django.http import Http404
from rest_framework.request import Request
from rest_framework.response import Response

from loans.actions.people import deactivate
from loans.desk.api.base import DeskView, Oldest, documented, whole_list
from loans.desk.api.shapes import CustodySerializer
from loans.models import Person
from loans.terms import named_like


def _person(username: str) -> Person:
    if person := named_like(Person.objects.all(), "username", username):
        return person
    raise Http404


class Held(DeskView):
    pagination_class = Oldest

    @documented("people_held", "The units that a person holds", CustodySerializer(many=True))
    def get(self, request: Request, username: str) -> Response:
        held = _person(username).custodies.filter(back_at=None)
        return self.page(held.select_related("unit", "loan"), CustodySerializer)


class Deactivation(DeskView):
    @documented(
        "people_deactivate",
        "Deactivate a person, cancel what they have not collected, and list what they hold",
        CustodySerializer(many=True),
    )
    def post(self, request: Request, username: str) -> Response:
        return whole_list(CustodySerializer, deactivate(self.actor, _person(username)))
