"""A small desk with one of everything that a URL can name, and the table's lines made concrete."""

import io
from typing import NamedTuple

from allauth.mfa.recovery_codes.internal.auth import RecoveryCodes
from allauth.mfa.totp.internal.auth import TOTP, generate_totp_secret
from django.apps import apps
from django.contrib.contenttypes.models import ContentType
from django.core.files.uploadedfile import SimpleUploadedFile
from PIL import Image

from approvals.models import Proposal, StandIn
from lendwright.accounts import invitations, tokens
from loans import feed
from loans.actions.requests import revise
from loans.destinations.contract import Record
from loans.importing import jobs
from loans.models import Category, Downtime, Kit, LinkedService, Unit
from loans.reading.models import Alias
from loans.recovery.models import Gap, Stray
from loans.terms import Ask
from orchestration.models import Operation, Run, Stop
from orchestration.testing import drain
from tests.approvals.console import flows
from tests.permissions import table
from tests.support.cast import person
from tests.support.desk import ask, at, booked_from_now, give, settled

# In the owner's loans, and so in nothing that is sent to someone with no part in them.
PRIVATE = "A surprise party"
NOBODY = ()


class Call(NamedTuple):
    method: str
    path: str
    audience: tuple[str, ...]
    body: dict


def build(cast, shelf):
    """The value of each name that the table has in braces."""
    booked = booked_from_now(cast.owner)
    loan = ask(cast.owner, "MK190X3", reason="A party")
    loan = settled(revise(cast.owner, loan.reference, Ask(reason=PRIVATE)))
    sent_back = ask(cast.owner, "HDMI 5m", reason=PRIVATE)
    give(sent_back, "request_changes", suggestion={"ends_at": at(2, 12).isoformat()})
    flows.broken.add("reserve")
    try:
        flows.reservation.start("Hall")
        drain()
    finally:
        flows.broken.clear()

    picture = io.BytesIO()
    Image.new("RGB", (8, 8)).save(picture, "JPEG")
    shelf.camera.photo.save("camera.jpg", picture)
    unit = Unit.objects.get(tag="CAM-2")
    spare = Category.objects.create(name="Rooms")
    upload = SimpleUploadedFile("people.csv", b"Username,Name,Role\nnew,New,staff\n")
    tokens.issue(cast.owner)
    for each in vars(cast).values():
        TOTP.activate(each, generate_totp_secret())
        RecoveryCodes.activate(each)
    Gap.objects.create(since=at(-1))
    Stop.objects.create(kind=Stop.Kind.RESTORE, reason="A backup was restored")
    away = {"starts_at": at(30), "ends_at": at(31)}
    stray = Record(
        id="7", status="active", reference="LN-1", borrower="", units=["CAM-1"], reason="", **away
    )
    proposal = loan.latest.proposal
    return {
        "loan": loan.reference,
        "booked": booked.reference,
        "returned_for_changes": sent_back.reference,
        "proposal": proposal.pk,
        "digest": proposal.digest,
        "approved": booked.request.proposal_id,
        "run": Run.objects.get(reference=loan.reference, status="waiting").pk,
        "operation": Operation.objects.get(destination="rooms").pk,
        "model": shelf.camera.pk,
        "model_type": ContentType.objects.get_for_model(Proposal).pk,
        "photo": shelf.camera.photo.name,
        "unit": unit.pk,
        "downtime": Downtime.objects.create(unit=unit, period=(at(40), None), cause="lost").pk,
        "alias": Alias.objects.create(phrase="DSLR", model=shelf.camera).pk,
        "kit": Kit.objects.create(name="Interview").pk,
        "category": spare.pk,
        "service": LinkedService.objects.create(name="Key", category=spare, destination="x").pk,
        "import_job": jobs.upload(cast.admin, "people", upload).pk,
        "person": cast.colleague.pk,
        "token": cast.owner.tokens.get().pk,
        "feed": feed.issue(cast.colleague).rpartition("/")[2].removesuffix(".ics"),
        "invitation": invitations.new_links([cast.colleague])[0].split("/")[-2],
        "stand_in": StandIn.objects.create(
            principal=cast.supervisor, deputy=person("deputy", "supervisor"), **away
        ).pk,
        "stray": Stray.objects.create(reference="LN-1", record=stray.model_dump(mode="json")).pk,
        "day": at(9).date(),
    }


def calls(names):
    for audience, lines in table.TABLE.items():
        for line in filter(str.strip, lines.splitlines()):
            *methods, path = line.split()
            body = {key: text.format(**names) for key, text in table.BODIES.get(path, {}).items()}
            for method in methods:
                yield Call(method, path.format(**names), audience, {} if method == "GET" else body)


def admin_calls(names):
    queued = dict(zip(table.DECIDED_IN_ADMIN, [names["proposal"], names["operation"]], strict=True))
    for name in [*table.READ_IN_ADMIN, *table.ADDED_IN_ADMIN, *queued]:
        row = apps.get_model(*name.split("/")).objects.first()
        pk = queued.get(name) or (row.pk if row else 0)
        adders = table.ADMINISTRATORS if name in table.ADDED_IN_ADMIN else NOBODY
        editors = table.ADMINISTRATORS if name in queued else adders
        for method, path, audience in [
            ("GET", "", table.ADMINISTRATORS),
            ("GET", f"{pk}/", table.ADMINISTRATORS),
            ("GET", f"{pk}/change/", table.ADMINISTRATORS),
            ("GET", f"{pk}/history/", table.ADMINISTRATORS),
            ("POST", "add/", adders),
            ("POST", f"{pk}/change/", editors),
            ("POST", f"{pk}/delete/", NOBODY),
        ]:
            yield Call(method, f"/admin/{name}/{path}", audience, {})
