import csv
import re
from datetime import timedelta
from urllib.parse import urlsplit

import pytest
import time_machine
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from approvals.queries import reviewers_of
from lendwright.accounts import invitations, tokens
from loans.models import Person
from orchestration.testing import drain
from tests.support.cast import person
from tests.support.desk import ask

NEW_PASSWORD = dict.fromkeys(["password1", "password2"], "plain marble lantern")


@pytest.fixture
def admin(cast):
    client = Client()
    client.force_login(cast.admin)
    return client


def details(who, **changes):
    fields = {name: getattr(who, name) for name in ("username", "name", "email", "role")}
    return fields | {"supervisor": who.supervisor_id or ""} | changes


def join(link, **fields):
    return Client().post(urlsplit(link).path, NEW_PASSWORD | fields)


def test_the_first_administrators_link_works_once(database):
    stale, link = invitations.first_administrator_link(), invitations.first_administrator_link()
    assert join(stale, username="eve").status_code == 404
    assert join(link, username="ada", password1="123", password2="123").status_code == 400
    assert join(link, username="ada").url == "/setup/"
    assert join(link, username="eve").status_code == 404
    assert list(Person.objects.values_list("username", "role")) == [("ada", "admin")]
    assert invitations.first_administrator_link() is None


def test_an_imported_administrator_with_no_password_still_gets_the_link(cast):
    join(invitations.first_administrator_link(), username="admin")
    cast.admin.refresh_from_db()
    assert cast.admin.check_password(NEW_PASSWORD["password1"])
    assert cast.admin.email == "admin@example.org"


def test_exported_links_work_once_for_a_week_and_are_not_replaced_unasked(cast, admin):
    def export():
        text = admin.post("/people/invite/", {"way": "file"}).getvalue().decode("utf-8-sig")
        return {row["Username"]: row["Link"] for row in csv.DictReader(text.splitlines())}

    links = export()
    assert len(links) == 6
    assert export() == {}
    assert join(links["owner"]).status_code == 302
    assert join(links["owner"]).status_code == 404
    admin.post(f"/people/{cast.outsider.pk}/deactivate/")
    assert join(links["outsider"]).status_code == 404
    with time_machine.travel(timezone.now() + timedelta(days=8)):
        assert join(links["colleague"]).status_code == 404


def test_mailed_links_skip_a_refused_address_and_stay_out_of_the_database(admin, mail_server):
    mail_server.after_recipient.append("550 No such mailbox")
    admin.post("/people/invite/", {"way": "mail"})
    drain()
    assert len({message["To"] for message in mail_server.messages}) == 5
    assert invitations.not_yet_invited().count() == 1
    link = re.search(r"http\S+", mail_server.messages[0].get_content())[0]
    with connection.cursor() as cursor:
        cursor.execute("SELECT schema_to_xml('public', true, false, '')::text")
        assert link.split("/")[-2] not in cursor.fetchone()[0]
    assert join(link).status_code == 302


def test_a_new_supervisor_takes_over_the_review_and_imports_leave_it_so(cast, shelf, admin):
    loan = ask(cast.owner)
    changed = details(cast.owner, supervisor=cast.other_supervisor.pk)
    assert admin.post(f"/people/{cast.owner.pk}/", changed).status_code == 302
    loan.latest.proposal.refresh_from_db()
    assert reviewers_of(loan.latest.proposal) == [cast.other_supervisor]
    assert Person.objects.get(pk=cast.owner.pk).edited_fields == ["supervisor"]


def test_the_last_administrator_keeps_the_role(cast, admin):
    answer = admin.post(f"/people/{cast.admin.pk}/", details(cast.admin, role="staff"))
    assert answer.status_code == 409
    admin.post(f"/people/{cast.admin.pk}/deactivate/")
    assert Person.objects.get(pk=cast.admin.pk).is_admin


@pytest.mark.parametrize(
    "bad", [{"username": "OWNER"}, {"email": "OWNER@example.org"}, {"name": "\0"}, {"role": "x"}]
)
def test_a_bad_detail_is_named_and_the_rest_kept(admin, bad):
    answer = admin.post("/people/add/", {"username": "new", "role": "staff"} | bad)
    assert answer.status_code == 400
    assert list(answer.context["form"].errors) == list(bad)
    assert Person.objects.count() == 7


def test_reactivating_does_not_revive_old_tokens(cast, admin):
    tokens.issue(cast.owner)
    admin.post(f"/people/{cast.owner.pk}/deactivate/")
    admin.post(f"/people/{cast.owner.pk}/access/", {"change": "reactivate"})
    cast.owner.refresh_from_db()
    assert cast.owner.is_active
    assert not cast.owner.tokens.exists()


@pytest.mark.parametrize("path", ["/people/", "/setup/", "/people/invite/", "/backups/"])
def test_a_page_is_for_administrators_and_its_queries_do_not_grow(cast, admin, client, path):
    def count():
        with CaptureQueriesContext(connection) as queries:
            assert admin.get(path).status_code == 200
        return len(queries)

    count()
    before = count()
    for number in range(12):
        person(f"extra{number}", "supervisor", cast.supervisor)
    assert count() == before
    client.force_login(cast.desk)
    assert client.get(path).status_code == client.post(path).status_code == 403
