"""Notices: shown in the portal at once, and bundled into mail by a chore."""

from typing import Any

from django.db.models import QuerySet
from django.utils import timezone

from approvals.models import Notice
from orchestration.prepared import prepared


def notify(
    user_id: Any,
    code: str,
    *,
    reference: str = "",
    url: str = "",
    once: str | None = None,
    **data: Any,
) -> None:
    """Write in the caller's transaction. A `once` key that this person has had is ignored."""
    notice = Notice(user_id=user_id, code=code, reference=reference, url=url, once=once, data=data)
    if once is not None:
        Notice.objects.bulk_create([notice], ignore_conflicts=True)
    else:
        notice.save()


def mark_read(user: Any, up_to: int) -> None:
    """Only as far as the newest one seen, so that one which has just arrived stays unread."""
    unread = Notice.objects.filter(user=user, read_at=None, pk__lte=up_to)
    unread.update(read_at=timezone.now())


def notices_of(user: Any) -> QuerySet[Notice]:
    return Notice.objects.filter(user=user).order_by("-pk")


def unread_count(user: Any) -> int:
    """At most 100, so that a neglected list costs no page any time."""
    return len(_unread(user.pk))


@prepared
def _unread(user_id: Any) -> QuerySet[Notice, Any]:
    return Notice.objects.filter(user=user_id, read_at=None).values_list("user", flat=True)[:100]
