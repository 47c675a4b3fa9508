"""A person who is told by mail, such as the technician behind a linked service."""

from datetime import tzinfo

from asgiref.sync import sync_to_async
from django.conf import settings
from django.db import connection
from django.utils import translation
from django.utils.translation import gettext as _

from loans.destinations.contract import Adapter, Order
from loans.rules import desk_zone
from orchestration import Receipt
from orchestration.smtp import Mail, check_mail, send_mail


class Mailbox(Adapter):
    async def send(self, order: Order, key: str) -> Receipt:
        zone = await _zone()
        with translation.override(settings.LOANS_MAIL_LANGUAGE):
            letter = _letter(order, str(self.config.to), zone)
        return await send_mail(letter, key)

    async def check(self) -> str:
        return await check_mail()


@sync_to_async(thread_sensitive=False)
def _zone() -> tzinfo:
    try:
        return desk_zone()
    finally:
        # Nothing else would hand this thread's connection back to the pool.
        connection.close()


def _letter(order: Order, to: str, zone: tzinfo) -> Mail:
    subjects = {
        "book": _("Please arrange: loan %(reference)s"),
        "change": _("Changed: loan %(reference)s"),
        "cancel": _("Cancelled: loan %(reference)s"),
    }
    booking = order.booking
    subject = subjects[order.action] % {"reference": booking.reference}
    start, end = (
        f"{moment.astimezone(zone):%Y-%m-%d %H:%M %Z}"
        for moment in (booking.starts_at, booking.ends_at)
    )
    details = _(
        "Borrower: %(borrower)s\nEquipment: %(units)s\n"
        "From: %(start)s\nUntil: %(end)s\nReason: %(reason)s"
    ) % {
        "borrower": booking.borrower,
        "units": ", ".join(booking.units),
        "start": start,
        "end": end,
        "reason": booking.reason,
    }
    return Mail(to=to, subject=subject, body=f"{subject}\n\n{details}\n")
