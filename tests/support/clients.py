"""In-process clients for a person: one with a session, one with a token."""

from django.test import Client
from rest_framework.test import APIClient

from lendwright.accounts.tokens import issue


def browsing(person):
    client = Client()
    client.force_login(person)
    return client


class Calling(APIClient):
    """Paths are relative to the API's root, and bodies are JSON unless a format is given."""

    default_format = "json"

    def __init__(self, person):
        super().__init__()
        self.credentials(HTTP_AUTHORIZATION=f"Bearer {issue(person)}")

    def generic(self, method, path, *arguments, **options):
        return super().generic(method, f"/api/v1/{path}", *arguments, **options)
