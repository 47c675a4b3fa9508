import pytest
from django.test import Client
from django.utils import timezone

from lendwright.accounts import tokens
from lendwright.web import rate

LOANS = "/api/v1/loans/"


@pytest.fixture
def two_a_minute(database, settings, time_machine, monkeypatch):
    settings.REQUESTS_PER_MINUTE = dict.fromkeys(["reads", "writes", "anonymous"], 2)
    monkeypatch.setattr(rate, "_purse", rate.Purse())
    time_machine.move_to(timezone.now().replace(second=20), tick=False)


def bearing(token):
    return Client(headers={"Authorization": f"Bearer {token}"})


def test_a_limit_holds_across_processes_and_resets(database):
    first, second = rate.Purse(), rate.Purse()
    spent = [purse.spend("one", 7, 1001) for _ in range(600) for purse in (first, second)]
    assert sum(spent) == 1001
    assert first.spend("another", 7, 1001)
    assert first.spend("one", 8, 1001)


def test_a_person_who_reads_too_fast_is_told_when_to_return_and_can_still_write(
    two_a_minute, cast, client
):
    program = bearing(tokens.issue(cast.owner))
    client.force_login(cast.owner)
    answers = [each.get(LOANS) for each in (program, client, program, client)]
    assert [answer.status_code for answer in answers] == [200, 200, 429, 429]
    assert answers[2]["Retry-After"] == "40"
    assert answers[2]["Content-Type"] == "application/problem+json"
    writes = [program.post(LOANS, {}, "application/json").status_code for _ in range(3)]
    assert writes == [400, 400, 429]


def test_strangers_count_by_address_and_lock_out_nobody_who_is_known(two_a_minute, cast, client):
    assert bearing("wrong").get(LOANS).status_code == 401
    assert client.get("/nowhere/").status_code == 404
    assert client.get("/accounts/login/").status_code == 429
    assert client.get("/accounts/login/", REMOTE_ADDR="127.0.0.2").status_code == 200
    assert client.get("/healthz").status_code == 200
    assert bearing(tokens.issue(cast.owner)).get(LOANS).status_code == 200


def test_behind_a_proxy_a_stranger_cannot_choose_their_address(two_a_minute, client, settings):
    settings.ALLAUTH_TRUSTED_PROXY_COUNT = 1
    chains = [f"127.0.1.{number}, 127.0.0.9" for number in range(3)] + ["127.0.0.8"]
    answers = [client.get(LOANS, headers={"X-Forwarded-For": chain}) for chain in chains]
    assert [answer.status_code for answer in answers] == [401, 401, 429, 401]
