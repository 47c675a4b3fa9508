"""A day in the shop, played while its own Celery worker runs."""

import sys
import time
from datetime import date

from django.contrib.staticfiles.finders import find
from django.test import Client

import shop.celery  # noqa: F401
from approvals import chores
from approvals.queries import without_reviewer
from shop.models import Employee, Refund
from shop.workflows import refund

API = "/back-office/api"


def signed_in(employee):
    client = Client()
    client.force_login(employee)
    return client


def next_proposal(client):
    deadline = time.monotonic() + 90
    while not (waiting := client.get(f"{API}/proposals/?q=clerk").json()["results"]):
        assert time.monotonic() < deadline, "The worker published nothing"
        time.sleep(0.05)
    return waiting[0]


def play():
    owner = Employee.objects.create(email="owner@shop.example", is_superuser=True)
    boss = Employee.objects.create(email="boss@shop.example", boss=owner)
    clerk = Employee.objects.create(email="clerk@shop.example", boss=boss)
    assert list(without_reviewer()) == [owner]
    as_boss, as_owner = signed_in(boss), signed_in(owner)

    first = refund.start({"order": "17", "amount": 40, "clerk": str(clerk.pk)})
    proposal = next_proposal(as_boss)
    page = f"/back-office/reviews/{proposal['id']}/"
    approval = {"verdict": "approve", "digest": proposal["digest"]}
    assert page in as_boss.get("/back-office/reviews/").text
    assert "Refund for order 17" in as_boss.get(page).text
    assert Client().get(page).status_code == 302
    assert signed_in(clerk).post(page, approval).status_code == 403
    assert as_boss.post(page, approval).status_code == 302
    assert first.result(timeout=60) == "approved"

    period = {"starts_at": date(2020, 1, 1), "ends_at": date(2099, 1, 1)}
    assert (
        as_boss.post("/back-office/stand-ins/", {"deputy": owner.pk, **period}).status_code == 302
    )
    second = refund.start({"order": "18", "amount": 900, "clerk": str(clerk.pk)})
    proposal = next_proposal(as_owner)
    chores.keep_routes()
    rejection = {"verdict": "reject", "digest": proposal["digest"], "comment": "No receipt"}
    path = f"{API}/proposals/{proposal['id']}/decisions/"
    assert Client().post(path, rejection, "application/json").status_code == 403
    decision = as_owner.post(path, rejection, "application/json").json()
    assert decision["on_behalf_of"]["id"] == str(boss.pk)
    assert second.result(timeout=60) == "rejected"
    assert list(Refund.objects.values_list("order", "amount")) == [("17", 40)]

    rules = {"fallback_reviewers": [str(boss.pk)]}
    assert as_owner.patch(f"{API}/policy/", rules, "application/json").status_code == 200
    for path in ("policy/", "policy/history/", "stand-ins/", "notices/", "console/"):
        assert as_owner.get(f"/back-office/{path}").status_code == 200, path
    assert find("approvals/portal.css") and find("approvals/reviews.js")
    assert not {"loans", "lendwright"} & set(sys.modules)
    print(sys.modules["approvals"].__file__)
