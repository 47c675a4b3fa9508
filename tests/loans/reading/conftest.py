import pytest

from tests.loans.reading.model_server import ModelServer


@pytest.fixture
def model(settings):
    """`model(*replies, **table)` makes a local server the desk's language model."""
    server = ModelServer()

    def configure(*replies, **table):
        server.replies = list(replies)
        settings.LOANS_MODEL = {"name": "local", "url": server.url, "timeout": 120, **table}
        return server

    yield configure
    server.close()
