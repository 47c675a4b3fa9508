from django.contrib import admin
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from approvals.actions import reassign
from loans.actions.custody import hand_over
from loans.actions.requests import revise
from loans.models import Loan, Unit
from loans.terms import Ask
from tests.approvals.console.conftest import held_for
from tests.support.desk import ask, at, booked, booked_from_now, settled


def url(model, page, *args):
    return reverse(f"admin:{model._meta.app_label}_{model._meta.model_name}_{page}", args=args)


def test_every_record_opens_and_none_shows_a_secret(console, cast, troubled):
    cast.owner.set_password("secret")
    cast.owner.save()
    hand_over(cast.desk, booked_from_now(cast.owner, "MK190X3").reference)
    troubled()

    for model in admin.site._registry:
        assert console.get(url(model, "changelist"), {"q": "LN-1 \"'"}).status_code == 200, model
        if not model._meta.proxy and (row := model.objects.order_by("pk").last()):
            assert console.get(url(model, "change", row.pk)).status_code == 200, model
    assert "md5" not in console.text(url(type(cast.owner), "change", cast.owner.pk))
    assert {model._meta.app_label for model in admin.site._registry} == {
        "orchestration",
        "approvals",
        "loans",
        "lendwright",
    }


def test_a_loan_shows_its_own_requests_and_bookings_as_text(console, cast, shelf):
    cast.owner.name = "<b>Noor</b>"
    cast.owner.save()
    loan, other = booked(cast.owner), booked(cast.colleague, start=at(10))
    page = console.get(url(Loan, "change", loan.pk)).content.decode()
    for rows in ("requests", "bookings"):
        own, others = (getattr(each, rows).get() for each in (loan, other))
        assert url(type(own), "change", own.pk) in page
        assert url(type(others), "change", others.pk) not in page
    assert "<b>Noor" not in page


def test_no_list_makes_more_queries_for_more_rows(console, cast, shelf):
    def queries():
        counts = {}
        for model in admin.site._registry:
            with CaptureQueriesContext(connection) as captured:
                console.text(url(model, "changelist"))
            counts[model] = len(captured)
        return counts

    booked(cast.owner)
    few = queries()
    booked(cast.colleague, start=at(10)), booked(cast.outsider, start=at(20))

    assert queries() == few


def test_a_unit_is_added_and_described_but_keeps_its_tag_and_model(console, shelf):
    values = {"tag": "cam-1", "model": shelf.camera.pk}
    assert console.post(url(Unit, "add"), values).status_code == 200
    assert console.post(url(Unit, "add"), values | {"tag": "CAM-3"}).status_code == 302
    unit = Unit.objects.get(tag="CAM-3")

    console.post(
        url(Unit, "change", unit.pk), {"tag": "X", "model": shelf.tripod.pk, "serial": "9"}
    )

    unit.refresh_from_db()
    assert (unit.tag, unit.model, unit.serial) == ("CAM-3", shelf.camera, "9")
    assert "Saved CAM-3" in console.text("/console/log/")


def test_the_reconciliation_queue_records_a_finding_through_the_action(console, troubled, service):
    operation = troubled()
    [booking] = held_for(service, operation)
    page = f"/admin/approvals/reconciliation/{operation.pk}/change/"
    assert page in console.text("/admin/approvals/reconciliation/")
    assert operation.key in console.text(page)
    finding = {"finding": "happened", "receipt_id": booking["id"], "seen": 1}

    assert console.post(page, finding).status_code == 400
    assert console.post(page, finding | {"evidence": "Seen there"}).status_code == 302
    assert console.post(page, finding | {"evidence": "Again"}).status_code == 409

    assert settled(Loan.objects.get()).state == "confirmed"
    assert page not in console.text("/admin/approvals/reconciliation/")


def test_the_reapproval_queue_decides_only_as_the_portal_would(console, cast, shelf):
    loan = settled(revise(cast.owner, ask(cast.owner).reference, Ask(reason="Graduation")))
    proposal = loan.request.proposal
    page = f"/admin/approvals/reapproval/{proposal.pk}/change/"
    assert page in console.text("/admin/approvals/reapproval/")
    assert "Open day" in console.text(page) and "Graduation" in console.text(page)
    approval = {"verdict": "approve", "digest": proposal.digest}

    assert console.post(page, approval).status_code == 403
    reassign(cast.admin, proposal.pk, [cast.admin.pk])
    assert console.post(page, approval | {"digest": "0" * 64}).status_code == 409
    assert console.post(page, approval).status_code == 302

    assert settled(loan).state == "confirmed"
