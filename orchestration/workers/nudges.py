"""Telling the workers that a run has become due. A nudge that is lost only delays the run."""

import logging
import os
import sys
import threading
from collections.abc import Callable
from time import monotonic, sleep

from django.conf import settings
from django.utils.module_loading import import_string

logger = logging.getLogger("orchestration")

TASK = "orchestration.work"

# A worker that has just had work keeps looking for more, so a busy process need seldom tell it.
_BURST = 5
_PER_SECOND = 4
_AFTER_FAILURE_SECONDS = 5


class Nudger:
    """Publishes from a thread of its own, so that a slow or dead broker never delays a request."""

    def __init__(self) -> None:
        self._reset()
        os.register_at_fork(after_in_child=self._reset)

    def _reset(self) -> None:
        # Set by a worker in this process. It says whether that worker has room for the run.
        self.local: Callable[[], bool] | None = None
        self._wanted = threading.Event()
        self._started = threading.Lock()

    def nudge(self) -> None:
        if self._wanted.is_set() or (self.local and self.local()):
            return
        if _named_app() or "celery.app.base" in sys.modules:
            self._wanted.set()
            if self._started.acquire(blocking=False):
                threading.Thread(target=self._work, name="orchestration-nudge", daemon=True).start()

    def _work(self) -> None:
        allowance, counted_at, failing = float(_BURST), monotonic(), False
        while self._wanted.wait():
            allowance = min(_BURST, allowance + (monotonic() - counted_at) * _PER_SECOND) - 1
            counted_at = monotonic()
            sleep(max(0, -allowance / _PER_SECOND))
            self._wanted.clear()
            try:
                _publish()
                failing = False
            except Exception as error:
                if not failing:
                    logger.warning("The broker is unreachable, so runs begin later: %s", error)
                failing = True
                sleep(_AFTER_FAILURE_SECONDS)


def _named_app() -> str | None:
    """For a project that keeps Celery out of its web processes until it is needed."""
    return getattr(settings, "ORCHESTRATION_CELERY_APP", None)


def _publish() -> None:
    from celery import current_app

    app = import_string(path) if (path := _named_app()) else current_app
    if app.conf.broker_url:
        app.send_task(TASK, retry=False, ignore_result=True)


nudger = Nudger()
