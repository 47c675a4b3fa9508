from contextlib import ExitStack

import pytest

from orchestration.workers.worker import Worker
from tests.orchestration.engine.tally import Tally


@pytest.fixture
def tally(tmp_path):
    return Tally(str(tmp_path))


@pytest.fixture
def start_worker(database, settings):
    """Starts the worker's threads in this process, with the given engine settings."""
    with ExitStack() as running:

        def start(**config):
            settings.ORCHESTRATION = {"poll_seconds": 0.05, "shutdown_seconds": 0.2, **config}
            worker = Worker()
            worker.start()
            running.callback(worker.stop)
            return worker

        yield start
