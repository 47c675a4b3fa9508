import pytest
from rest_framework.test import APIClient


class Api(APIClient):
    def __init__(self, person):
        super().__init__(HTTP_HOST="localhost")
        self.default_format = "json"
        self.force_authenticate(person)

    def generic(self, method, path, *args, **options):
        return super().generic(method, f"/api/v1/{path}", *args, **options)


@pytest.fixture
def api(cast, shelf):
    """`api()` calls as the owner, and `api(person)` as someone else."""
    return lambda person=cast.owner: Api(person)
