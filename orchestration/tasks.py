"""The Celery side. Messages carry nothing: they only tell a worker to look in PostgreSQL now."""

from typing import Any

from celery import shared_task, signals

from orchestration.workers.nudges import TASK

_TICK_SECONDS = 5

BEAT_SCHEDULE = {
    "orchestration.chores": {
        "task": "orchestration.chores",
        "schedule": _TICK_SECONDS,
        "options": {"expires": _TICK_SECONDS * 6},
    }
}

_worker: Any = None


@shared_task(name=TASK, ignore_result=True)
def work() -> None:
    if _worker:
        _worker.note_message()
        _worker.poke()


@shared_task(name="orchestration.chores", ignore_result=True)
def chores() -> None:
    from orchestration.workers.turns import start_due_chores

    if _worker:
        _worker.note_message()
    start_due_chores()


@signals.worker_init.connect
def _before_the_pool(sender: Any, **_: Any) -> None:
    """Not `worker_ready`, which never comes while the broker is down."""
    from celery.concurrency import get_implementation

    from orchestration.setup import ensure_django

    try:
        ensure_django()
    except Exception as error:
        # Celery logs and ignores a signal handler's exception, but not an exit.
        raise SystemExit(f"The worker cannot start. {error}") from error
    if "prefork" not in get_implementation(sender.pool_cls).__module__:
        _start()


@signals.worker_process_init.connect
def _start(**_: Any) -> None:
    from orchestration.workers.worker import Worker

    global _worker
    if _worker is None:
        _worker = Worker()
        _worker.start()


@signals.worker_shutting_down.connect
def _begin_stopping(**_: Any) -> None:
    if _worker:
        _worker.begin_stopping()


@signals.worker_shutdown.connect
@signals.worker_process_shutdown.connect
def _stop(**_: Any) -> None:
    global _worker
    if _worker:
        _worker.stop()
        _worker = None
