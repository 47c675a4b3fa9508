"""`lendwright web`: granian, with Django loaded only in its workers."""

import multiprocessing
import sys
from typing import Any

from django.conf import settings
from granian import Granian
from granian.constants import HTTPModes, Interfaces
from granian.log import LogLevels

from lendwright.errors import SetupError
from lendwright.launcher import demo, ports
from lendwright.launcher.tether import exit_after
from lendwright.web.leftovers import discarding_leftovers

CONNECTIONS = 4096


def serve() -> None:
    config = settings.CONFIG
    if settings.HOME.is_demo:
        demo.require_loopback(config.host)
    address = ports.require_free(config.host, config.port)
    if settings.PRIVATE_CLUSTER:
        settings.PRIVATE_CLUSTER.hold()
    Granian(
        "lendwright.wsgi:application",
        address=address,
        port=config.port,
        interface=Interfaces.WSGI,
        http=HTTPModes.http1,
        websockets=False,
        workers=config.web_workers,
        blocking_threads=config.web_threads,
        backpressure=CONNECTIONS,
        respawn_failed_workers=True,
        respawn_interval=0.1,
        workers_kill_timeout=5,
        log_level=LogLevels.error,
        log_dictconfig=settings.LOGGING,
    ).serve(target_loader=load_application, wrap_loader=False)


def load_application() -> Any:
    """Runs in each worker, which would otherwise keep the port after its parent was killed."""
    if parent := multiprocessing.parent_process():
        exit_after(parent.join)
    from lendwright import schema
    from lendwright.wsgi import application

    try:
        schema.require_current_if_reachable()
    except SetupError as error:
        sys.exit(str(error))
    return discarding_leftovers(application)
