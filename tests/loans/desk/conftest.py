import pytest

from tests.support.clients import Calling, browsing


@pytest.fixture
def desk(cast, shelf):
    return browsing(cast.desk)


@pytest.fixture
def api(cast, shelf):
    return Calling(cast.desk)
