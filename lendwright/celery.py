"""The Celery app. Its tasks are the engine's."""

import os
from typing import Any

from celery import Celery, signals
from django.conf import settings

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "lendwright.settings")
# Django's checks are for `lendwright check`, not for every start.
os.environ.setdefault("CELERY_SKIP_CHECKS", "1")


def _configuration() -> dict[str, Any]:
    from orchestration.tasks import BEAT_SCHEDULE

    return {
        **_broker(),
        "beat_schedule": BEAT_SCHEDULE,
        # The schedule needs no file: each chore's last turn is in the database.
        "beat_scheduler": "celery.beat:Scheduler",
        "broker_connection_max_retries": None,
        "broker_connection_retry_on_startup": True,
        # Workers also look for due work on a timer, so a request never waits for a dead broker.
        "task_publish_retry": False,
        "task_ignore_result": True,
        # No task is acknowledged late, so this only spares the log a warning at each outage.
        "worker_cancel_long_running_tasks_on_connection_loss": True,
        "worker_enable_remote_control": False,
        "worker_consumer": "lendwright.consumer:Consumer",
        "worker_pool": "solo",
        "worker_concurrency": 1,
        "worker_prefetch_multiplier": 64,
        "worker_redirect_stdouts": False,
    }


def _broker() -> dict[str, Any]:
    if url := settings.CONFIG.celery_broker_url:
        return {
            "broker_url": url.get_secret_value(),
            "broker_connection_timeout": 1,
            "broker_transport_options": {
                "socket_connect_timeout": 1,
                "socket_timeout": 5,
                "max_retries": 0,
            },
        }
    return {
        "broker_url": "pgmq://database",
        "broker_transport": "lendwright.broker:Transport",
        "broker_transport_options": {
            "conn_string": settings.DATABASE_URL,
            "use_notify": True,
            "wait_time_seconds": 0,
            "visibility_timeout": 60,
            "max_retries": 0,
        },
    }


app = Celery("lendwright", include=["orchestration.tasks"])
app.add_defaults(_configuration)


@signals.setup_logging.connect
def keep_our_logging(**_: Any) -> None:
    """Celery leaves logging alone once anything listens here."""
