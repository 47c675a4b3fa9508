"""Giving each chore its turn: once per period, never two at a time, on any number of workers."""

import logging
import threading

from django.db import connection
from django.utils import timezone

from orchestration.models import ChoreTurn
from orchestration.periodic import CHORES, Chore
from orchestration.values.exceptions import summary

logger = logging.getLogger("orchestration")

_running: dict[str, threading.Thread] = {}


def start_due_chores() -> list[threading.Thread]:
    """Each runs on its own thread, so that a slow one holds up neither Celery nor the others."""
    last = dict(ChoreTurn.objects.values_list("name", "started_at"))
    now, started = timezone.now(), []
    for name, chore in CHORES.items():
        is_due = name not in last or last[name] + chore.every <= now
        if is_due and not (name in _running and _running[name].is_alive()):
            _running[name] = threading.Thread(
                target=_take_turn, args=[chore], name=name, daemon=True
            )
            _running[name].start()
            started.append(_running[name])
    return started


def _take_turn(chore: Chore) -> None:
    try:
        if _lock("pg_try_advisory_lock", chore):
            try:
                _run_if_due(chore)
            finally:
                _lock("pg_advisory_unlock", chore)
    except Exception:
        logger.exception("The chore %s could not take its turn.", chore.name)
    finally:
        connection.close()


def _lock(function: str, chore: Chore) -> bool:
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT {function}(hashtextextended(%s, 0))", [f"chore:{chore.name}"])
        return cursor.fetchone()[0]


def _run_if_due(chore: Chore) -> None:
    now = timezone.now()
    turn = ChoreTurn.objects.filter(name=chore.name)
    if turn.filter(started_at__gt=now - chore.every).exists():
        return
    ChoreTurn.objects.update_or_create(name=chore.name, defaults={"started_at": now})
    try:
        chore.function()
    except Exception as error:
        logger.exception("The chore %s failed.", chore.name)
        turn.update(error=summary(error))
    else:
        turn.update(succeeded_at=timezone.now(), error="")
