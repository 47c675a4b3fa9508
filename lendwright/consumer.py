"""Celery's consumer, which no outage of the broker may end."""

from typing import Any

from celery.worker import consumer
from kombu.exceptions import OperationalError


class Consumer(consumer.Consumer):
    """kombu reconnects as it opens a channel, and reports a failure in a class of its own.

    Celery takes that for fatal, so a broker that went twice in quick succession ended the worker.
    """

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self.connection_errors: tuple[type[Exception], ...]
        self.connection_errors += (OperationalError,)
