import csv
import io
import random
from datetime import UTC, datetime, timedelta

from django import forms
from django.core.exceptions import PermissionDenied, ValidationError
from django.template import Context, Template
from django.test import RequestFactory
from django.urls import include, path
from django.utils import timezone
from hypothesis import given
from hypothesis import strategies as st

from approvals import dates
from approvals.menu import menu
from approvals.web import csv_response, paginate, show_refusal
from orchestration.models import AuditEntry
from orchestration.refusals import Conflict

NOON = datetime(2027, 3, 1, 12, tzinfo=UTC)
# A host project that mounts only the approval pages.
urlpatterns = [path("reviews/", include("approvals.urls"))]


def read_back(response, delimiter=","):
    text = response.getvalue().decode("utf-8-sig")
    return list(csv.reader(io.StringIO(text, newline=""), delimiter=delimiter))


@given(st.text('=+-@＝ \t\r\n",;aع1'))
def test_text_in_an_export_stays_one_cell_and_is_never_a_formula(text):
    for delimiter in ",;":
        _, (cell,) = read_back(csv_response("a.csv", ["Name"], [[text]]), delimiter)
        assert cell in (text, f"'{text}")
        assert not cell.lstrip().startswith(tuple("=+-@＝"))


def test_an_export_keeps_numbers_and_the_zone_that_it_was_asked_in():
    with timezone.override("Asia/Dubai"):
        response = csv_response("a.csv", ["n", "at", "x"], ([-n, NOON, None] for n in range(1200)))
    rows = read_back(response)
    assert (len(rows), rows[-1]) == (1201, ["-1199", "2027-03-01 16:00:00+04:00", ""])


def test_paging_visits_every_row_once_in_order_despite_ties(database):
    seeded = random.Random(1)
    AuditEntry.objects.bulk_create(
        AuditEntry(code=seeded.choice("abc"), at=NOON + timedelta(microseconds=seeded.randrange(4)))
        for _ in range(40)
    )
    for order in [("-at", "id"), ("code", "-at", "-id"), ("-pk",)]:
        seen, url = [], "?q=kept"
        while url:
            page = paginate(
                RequestFactory().get(f"/{url}"), AuditEntry.objects.all(), *order, size=7
            )
            seen, url = [*seen, *page], page.next_url
        assert seen == list(AuditEntry.objects.order_by(*order))
        assert page.first_url == "?q=kept"


def test_periods_are_as_short_as_they_can_be_read():
    midnight = NOON.replace(hour=0)
    assert dates.period(NOON, NOON + timedelta(hours=2)) == "Mon 1 Mar 2027, 12:00 to 14:00"
    assert dates.period(midnight, NOON.replace(hour=23, minute=59)) == "Mon 1 Mar 2027"
    assert dates.period(midnight, midnight + timedelta(2)) == "Mon 1 Mar 2027 to Tue 2 Mar 2027"
    with timezone.override("Asia/Dubai"):
        assert dates.when(NOON) == "Mon 1 Mar 2027, 16:00"


class NameForm(forms.Form):
    name = forms.CharField()


def test_a_refusal_is_summarised_with_a_link_to_its_field():
    form = NameForm({"name": "x"})
    assert show_refusal(form, ValidationError({"name": "Taken.", "other": "<b>"})) == 400
    assert show_refusal(form, Conflict("Moved on.")) == 409
    assert show_refusal(form, PermissionDenied()) == 403
    page = Template("{% load ui %}{% error_summary form %}").render(Context({"form": form}))
    for shown in ('<a href="#id_name">Name: Taken.</a>', "&lt;b&gt;", "Moved on.", "not allowed"):
        assert shown in page


def test_the_menu_follows_the_role_and_leaves_out_pages_that_do_not_exist(cast, settings):
    def offered(person, at="/"):
        request = RequestFactory().get(at)
        request.user = person
        found = menu(request)
        return {str(link.label) for _, links in found.sections for link in links}, found.current

    staff, current = offered(cast.owner, "/loans/LN-22222-22222/")
    assert (staff, current) == (
        {"Home", "Catalogue", "New request", "My loans", "Notices"},
        "/loans/",
    )
    assert offered(cast.supervisor)[0] - staff == {"Inbox", "Stand-ins"}
    assert "Today" in offered(cast.desk)[0]
    settings.ROOT_URLCONF = __name__
    assert offered(cast.admin)[0] == {"Notices", "Inbox", "Stand-ins", "Approval policy"}
