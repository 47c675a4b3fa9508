import pytest
from django import forms
from django.db import connection
from django.forms.renderers import DjangoTemplates
from django.test import Client
from pytest_django.asserts import assertHTMLEqual

from lendwright.accounts import tokens
from lendwright.web.forms import Renderer
from loans.actions.rules import save_rules
from loans.models import Loan
from tests.support.desk import at

PROBLEM = "application/problem+json"


@pytest.fixture
def api(cast):
    headers = {"Authorization": f"Bearer {tokens.issue(cast.owner)}"}
    return Client(headers=headers, raise_request_exception=False)


def test_a_page_needs_a_sign_in_and_forbids_inline_code(database, client):
    answer = client.get("/profile/", follow=True)
    assert answer.redirect_chain == [("/accounts/login/?next=/profile/", 302)]
    assert "default-src 'self'" in answer["Content-Security-Policy"]
    assert "unsafe" not in answer["Content-Security-Policy"]


def test_a_chosen_language_beats_the_browsers(cast, client):
    client.force_login(cast.owner)
    assert 'dir="rtl"' in client.get("/profile/", headers={"Accept-Language": "ar"}).text
    client.post("/profile/", {"part": "language", "language": "en"})
    assert 'dir="ltr"' in client.get("/profile/", headers={"Accept-Language": "ar"}).text


def test_a_time_without_an_offset_is_in_the_desks_zone(cast, shelf, api):
    save_rules(cast.admin, time_zone="Asia/Dubai")
    times = {"starts_at": f"{at(3):%Y-%m-%d}T14:00", "ends_at": f"{at(3):%Y-%m-%d}T15:00"}
    body = {"items": [{"tag": "CAM-1"}], "reason": "Open day", **times}
    api.post("/api/v1/loans/", body, content_type="application/json")
    save_rules(cast.admin, time_zone="")
    assert Loan.objects.get().starts_at == at(3, hour=10)


@pytest.mark.parametrize(
    ("path", "body", "status"),
    [
        ("loans/", '{"text": "%s"}' % ("x" * 1_100_000), 413),
        ("loans/", "[" * 100_000, 400),
        ("loans/?q=%00", "{}", 400),
        ("nowhere/", "{}", 404),
    ],
    ids=["size", "nesting", "nul", "unknown"],
)
def test_the_api_refuses_with_a_problem_document(api, path, body, status):
    answer = api.post(f"/api/v1/{path}", body, content_type="application/json")
    assert (answer.status_code, answer["Content-Type"]) == (status, PROBLEM)


def test_an_oversized_upload_is_refused_unread(cast, client):
    client.force_login(cast.admin)
    answer = client.post("/import/", {"kind": "people"}, CONTENT_LENGTH=str(10**9))
    assert answer.status_code == 413
    assert "50.0" in answer.text


def test_a_full_disk_is_named_and_nothing_is_half_saved(shelf, api):
    body = {"items": [{"tag": "CAM-1"}], "starts_at": at(3), "ends_at": at(4), "reason": "Talk"}
    with connection.cursor() as cursor:
        cursor.execute("""
            CREATE FUNCTION disk_full() RETURNS trigger LANGUAGE plpgsql
            AS 'BEGIN RAISE disk_full; END';
            CREATE TRIGGER disk_full BEFORE INSERT ON orchestration_auditentry
            EXECUTE FUNCTION disk_full()""")
        try:
            answer = api.post("/api/v1/loans/", body, content_type="application/json")
        finally:
            cursor.execute("DROP FUNCTION disk_full CASCADE")
    assert answer.status_code == 503
    assert "disk is full" in answer.json()["detail"]
    assert not Loan.objects.exists()


def test_only_photos_are_served_and_only_to_people_signed_in(cast, client, settings):
    for name in ("photos/a.png", "imports/people.csv"):
        (settings.MEDIA_ROOT / name).parent.mkdir(parents=True, exist_ok=True)
        (settings.MEDIA_ROOT / name).write_text("x")
    assert client.get("/media/photos/a.png").status_code == 302
    client.force_login(cast.owner)
    assert client.get("/media/photos/a.png").getvalue() == b"x"
    assert client.get("/media/imports/people.csv").status_code == 404
    assert client.get("/media/photos/../imports/people.csv").status_code == 404


def test_the_schema_describes_bearer_tokens(api):
    schema = api.get("/api/v1/schema/").json()
    assert schema["components"]["securitySchemes"]["token"]["scheme"] == "bearer"
    assert "/api/v1/loans/" in schema["paths"]


def test_a_post_without_its_last_slash_is_still_a_post(cast, client):
    answer = client.post("/api/v1/loans")
    assert (answer.status_code, answer["Location"]) == (308, "/api/v1/loans/")


@pytest.mark.parametrize("widget", [forms.Select, forms.SelectMultiple])
def test_a_select_is_drawn_as_django_draws_it(widget):
    choices = [("", "—"), ('a"b', "<i>&"), ("A <group>", [(1, "One"), (2, "Two")])]
    select = widget({"required": True, "disabled": False, "data-x": '"><'}, choices)
    ours, djangos = (select.render("n", 2, renderer=each()) for each in (Renderer, DjangoTemplates))
    assertHTMLEqual(ours, djangos)
