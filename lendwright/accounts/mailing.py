"""Invitations by mail. Each link is made inside its step, so that no journal holds one."""

import uuid
from contextlib import suppress

from asgiref.sync import async_to_sync
from django.db import transaction
from django.db.models import QuerySet
from django.utils import translation
from django.utils.translation import gettext as _

from approvals.directory import directory
from lendwright.accounts import invitations
from lendwright.models import Invitation
from loans.access import require_admin
from loans.models import Person
from orchestration import Failure, Invalid, Retry, RunContext, Unknown, audit, smtp, step, workflow
from orchestration.refusals import Conflict

PEOPLE_PER_RUN = 1000


def invite_by_mail(actor: Person, people: QuerySet[Person]) -> int:
    require_admin(actor)
    if not smtp.mail_is_configured():
        raise Conflict(_("To send them by mail, name a mail server in the settings."))
    try:
        async_to_sync(smtp.check_mail)()
    except Failure as failure:
        message = _("Nobody was invited, because mail cannot be sent: %(cause)s")
        raise Conflict(message % {"cause": failure}) from None
    return _queue(actor, people)


@transaction.atomic
def _queue(actor: Person, people: QuerySet[Person]) -> int:
    invited = list(people.filter(is_active=True).exclude(email="").order_by("pk"))
    # Links that nobody sees. They count as invitations at once, so a second click sends nothing.
    invitations.new_links(invited)
    for start in range(0, len(invited), PEOPLE_PER_RUN):
        batch = [person.pk for person in invited[start : start + PEOPLE_PER_RUN]]
        mail_invitations.start(batch, lock="invitations")
    audit.record("account.invited", actor=actor, manual=True, count=len(invited))
    return len(invited)


@workflow(name="site.invitations")
async def mail_invitations(person_ids: list[int], ctx: RunContext) -> None:
    for person_id in person_ids:
        await mail_invitation(person_id, ctx)


@step(retry=Retry(attempts=12, backoff=5))
async def mail_invitation(person_id: int, ctx: RunContext) -> None:
    """Not an effect: running again after a crash only replaces the link with a newer one."""
    if not (mail := await ctx.read(_compose, person_id)):
        return
    try:
        with suppress(Unknown):
            await smtp.send_mail(mail, str(uuid.uuid4()))
    except Invalid:
        await ctx.read(Invitation.objects.filter(person=person_id).delete)


def _compose(person_id: int) -> smtp.Mail | None:
    """None if they have joined or been deactivated since, either of which ends an invitation."""
    person = Person.objects.filter(pk=person_id, is_active=True, invitation__isnull=False).first()
    if person is None:
        return None
    link, days = invitations.new_links([person])[0], invitations.LIFETIME.days
    with translation.override(directory().language(person)):
        body = _(
            "You have an account at the equipment desk. Your username is %(username)s.\n\n"
            "Choose your password at this link, which works once and lasts %(days)s days:\n\n"
            "%(link)s\n"
        ) % {"username": person.username, "days": days, "link": link}
        return smtp.Mail(to=person.email, subject=_("Your invitation to Lendwright"), body=body)
