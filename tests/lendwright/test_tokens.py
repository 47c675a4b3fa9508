from datetime import timedelta
from io import StringIO

import pytest
import time_machine
from django.core.management import CommandError, call_command
from django.test import Client
from django.utils import timezone

from lendwright.accounts import tokens
from lendwright.models import ApiToken
from loans.actions.people import deactivate
from tests.support.desk import ask, at, settled

LOANS = "/api/v1/loans/"


def bearing(token):
    return Client(headers={"Authorization": f"Bearer {token}"}, enforce_csrf_checks=True)


def post(client, path, body):
    return client.post(path, body, content_type="application/json")


def test_the_command_prints_only_a_token_and_stores_only_its_digest(cast):
    printed = StringIO()
    call_command("create_token", "OWNER", stdout=printed)
    (token,) = printed.getvalue().splitlines()
    assert bearing(token).get(LOANS).status_code == 200
    assert token[3:] not in str(ApiToken.objects.values().get())
    with pytest.raises(CommandError, match="nobody"):
        call_command("create_token", "nobody")


@pytest.mark.parametrize("ending", ["expired", "revoked", "deactivated", "mistyped"])
def test_a_token_stops_working(cast, ending):
    token, later = tokens.issue(cast.owner, days=1), timedelta(hours=23)
    if ending == "expired":
        later = timedelta(hours=25)
    elif ending == "revoked":
        tokens.revoke(cast.admin, ApiToken.objects.get().pk)
    elif ending == "deactivated":
        deactivate(cast.admin, cast.owner)
    else:
        token += "é"
    with time_machine.travel(timezone.now() + later):
        answer = bearing(token).get(LOANS)
    assert (answer.status_code, answer["Content-Type"]) == (401, "application/problem+json")


def test_an_agents_token_can_ask_but_never_approve(cast, shelf):
    loan = ask(cast.owner)
    path = f"/api/v1/proposals/{loan.latest.proposal.pk}/decisions/"
    approval = {"verdict": "approve", "digest": loan.latest.proposal.digest}
    items = [{"model": "EOS 90D", "quantity": 1}]
    wanted = {"items": items, "starts_at": at(5), "ends_at": at(6), "reason": "Open day"}
    agent, reader, full = (
        bearing(tokens.issue(cast.supervisor, scope=scope)) for scope in ("request", "read", "full")
    )

    assert post(agent, LOANS, wanted).status_code == 201
    assert post(agent, path, approval).status_code == 403
    assert post(agent, "/api/v1/stand-ins/", {}).status_code == 403
    assert reader.get(LOANS).status_code == 200
    assert post(reader, LOANS, wanted).status_code == 403
    assert settled(loan).state == "ready_for_review"
    assert post(full, path, approval).status_code == 201


def test_a_token_opens_no_page(cast):
    assert bearing(tokens.issue(cast.admin)).get("/people/").status_code == 302


def test_the_profile_shows_a_token_once_and_only_its_owner_revokes_it(cast, client):
    client.force_login(cast.owner)
    made = client.post("/profile/", {"part": "token", "name": "Bot", "scope": "read", "days": 5})
    token, path = made.context["secret"], f"/profile/tokens/{ApiToken.objects.get().pk}/revoke/"
    assert token in made.text
    assert token not in client.get("/profile/").text
    client.force_login(cast.colleague)
    assert client.post(path).status_code == 404
    client.force_login(cast.owner)
    client.post(path)
    assert bearing(token).get(LOANS).status_code == 401


def test_a_metrics_token_reads_nothing_else(cast, client):
    bearer = {"Authorization": f"Bearer {tokens.issue(cast.admin, scope='metrics')}"}
    assert client.get("/api/v1/metrics/", headers=bearer).status_code == 200
    assert client.get("/api/v1/loans/", headers=bearer).status_code == 403


def test_the_desks_request_token_has_no_hold_on_other_peoples_loans(cast, shelf):
    theirs, own = ask(cast.owner), ask(cast.desk)
    agent = bearing(tokens.issue(cast.desk, scope="request"))
    assert [each["reference"] for each in agent.get(LOANS).json()["results"]] == [own.reference]
    for loan, status in [(theirs, 404), (own, 200)]:
        answer = agent.post(f"{LOANS}{loan.reference}/cancel/", {}, "application/json")
        assert answer.status_code == status
    cast.desk.refresh_from_db()
    assert cast.desk.role == "desk"
