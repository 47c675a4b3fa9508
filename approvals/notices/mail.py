"""One mail for all that a person has yet to hear."""

import logging
from collections.abc import Sequence
from contextlib import suppress
from datetime import timedelta
from typing import Any
from urllib.parse import urljoin

from asgiref.sync import async_to_sync
from django.conf import settings
from django.core.cache.backends.locmem import LocMemCache
from django.db import transaction
from django.db.models import QuerySet
from django.urls import reverse
from django.utils import timezone, translation
from django.utils.text import Truncator
from django.utils.translation import gettext as _
from django.utils.translation import ngettext
from pydantic import BaseModel

from approvals.directory import directory
from approvals.models import Notice
from orchestration import Denied, Failure, Receipt, Withdrawn, chore, effect, workflow
from orchestration.smtp import Mail, check_mail, mail_destination, mail_is_configured, send_mail

logger = logging.getLogger(__name__)

# After one mail to a person, what follows is collected for this long.
GAP = timedelta(minutes=5)
# A refused password is tried this seldom, or the mail server might lock the account.
ASK_AGAIN = timedelta(minutes=10)
MOST_LISTED = 50

# In this process only, so that a restart with the right password sends at once.
_remembered = LocMemCache(__name__, {})


class Bundle(BaseModel):
    key: str
    mail: Mail


@effect(
    name="approvals.notice_mail",
    key=lambda bundle: bundle.key,
    destination=lambda bundle: mail_destination(),
    when_unknown="record",
)
async def send_bundle(bundle: Bundle, key: str) -> Receipt:
    return await send_mail(bundle.mail, key)


@workflow(name="notices.mail", version="1")
async def mail_bundle(bundle: Bundle) -> None:
    """Mail one person's notices, at most once. They stay in the portal whatever happens."""
    with suppress(Failure, Withdrawn):
        await send_bundle(bundle)


@chore(every=timedelta(seconds=20))
def mail_notices() -> None:
    due = Notice.objects.filter(mail_due=True)
    if not mail_is_configured():
        # Setting mail up later must not send the whole past.
        with transaction.atomic():
            Notice.objects.filter(pk__in=_claim(due)).update(mail_due=False)
        return
    just_mailed = Notice.objects.filter(mailed_at__gt=timezone.now() - GAP).values("user")
    people = list(due.exclude(user__in=just_mailed).values_list("user", flat=True).distinct())
    if people:
        _require_a_working_server()
    for user_id in people:
        try:
            _bundle_for(user_id)
        except Exception:
            logger.exception("Could not mail the notices of user %s", user_id)


def _require_a_working_server() -> None:
    """Notices stay due meanwhile, so there is one failing chore, not a stalled mail for each."""
    if refusal := _remembered.get("refusal"):
        raise Denied(refusal)
    try:
        async_to_sync(check_mail)()
    except Denied as denied:
        _remembered.set("refusal", str(denied), ASK_AGAIN.total_seconds())
        raise


@transaction.atomic
def _bundle_for(user_id: Any) -> None:
    """The notices are ticked off in the transaction that starts their run."""
    due = list(_claim(Notice.objects.filter(user=user_id, mail_due=True)).order_by("pk"))
    unread = [notice for notice in due if notice.read_at is None]
    user = directory().people().filter(pk=user_id).first()
    address = getattr(user, user.get_email_field_name(), "") if user else ""
    sends = bool(address and unread)
    Notice.objects.filter(pk__in=[notice.pk for notice in due]).update(
        mail_due=False, mailed_at=timezone.now() if sends else None
    )
    if sends:
        # With the time, since ids are handed out again after a restore.
        key = f"notices:{unread[0].pk}:{unread[0].created_at.timestamp()}"
        mail_bundle.start(Bundle(key=key, mail=compose(user, address, unread)), key)


def _claim(notices: QuerySet[Notice]) -> QuerySet[Notice]:
    return notices.select_for_update(skip_locked=True)


def compose(user: Any, address: str, notices: Sequence[Notice]) -> Mail:
    with (
        translation.override(directory().language(user)),
        timezone.override(directory().time_zone(user)),
    ):
        parts = [
            "\n".join(filter(None, [str(notice), notice.reference, _link(notice.url)]))
            for notice in notices[:MOST_LISTED]
        ]
        everything = _link(reverse("approvals:notices"))
        parts.append(_("All your notices: %(url)s") % {"url": everything})
        count = len(notices)
        several = ngettext("%(count)d new notice", "%(count)d new notices", count) % {
            "count": count
        }
        subject = Truncator(str(notices[0])).chars(120) if count == 1 else several
    return Mail(to=address, subject=subject, body="\n\n".join(parts) + "\n")


def _link(path: str) -> str:
    return path and urljoin(getattr(settings, "PUBLIC_URL", ""), path)
