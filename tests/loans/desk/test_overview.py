"""Today, the timeline, labels and reports."""

import csv
from datetime import UTC, date, datetime, timedelta

import time_machine
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from approvals.inbox import Inbox
from loans.actions.custody import hand_over, take_back
from loans.actions.equipment import add_units, take_out_of_service
from loans.actions.requests import revise
from loans.desk.queries.reports import Days, hand_overs_by_day
from loans.desk.queries.timeline import lanes
from loans.models import Custody, Unit
from loans.terms import Ask
from tests.loans.importing.files import saved
from tests.support.cast import stock
from tests.support.clients import browsing
from tests.support.desk import ask, at, booked, booked_from_now, settled


def references(queue):
    return [loan["reference"] for loan in queue["first"]]


def rows_of(response):
    return list(csv.reader(response.getvalue().decode("utf-8-sig").splitlines()))


def test_today_is_the_desks_day_and_not_the_servers(api, cast, settings, morning):
    settings.LOANS_TIME_ZONE = "Asia/Dubai"
    before_midnight = booked(cast.owner, start=at(0, 19), end=at(1))
    booked(cast.owner, start=at(0, 20), end=at(1))
    due = booked_from_now(cast.owner, "MK190X3")
    hand_over(cast.desk, due.reference)
    today = api.get("desk/today/").json()
    assert references(today["pick_ups"]) == [before_midnight.reference]
    assert references(today["returns"]) == [due.reference]
    assert [loan["reference"] for loan in api.get("desk/today/returns/").json()["results"]] == [
        due.reference
    ]


def test_the_timeline_keeps_to_calendar_days_when_the_clocks_change(cast, shelf, settings):
    settings.LOANS_TIME_ZONE = "Europe/Berlin"
    unit = Unit.objects.get(tag="TRI-1")
    with time_machine.travel(datetime(2027, 3, 20, tzinfo=UTC)):
        start, end = (
            datetime(2027, 3, 27, 23, tzinfo=UTC),
            datetime(2027, 3, 28, 22, 30, tzinfo=UTC),
        )
        take_out_of_service(cast.desk, unit.pk, cause="maintenance", starts_at=start, ends_at=end)
        (lane,) = lanes([unit], date(2027, 3, 27), 5)
    assert [(days, len(bars)) for days, bars in lane.cells] == [(1, 0), (2, 1), (2, 0)]


def test_the_timeline_tells_booked_from_out(api, cast):
    hand_over(cast.desk, booked_from_now(cast.owner, "MK190X3").reference)
    booked(cast.colleague, "MK190X3")
    (lane,) = api.get("desk/timeline/", {"q": "TRI"}).json()["results"]
    assert [(bar["kind"], bar["borrower"]) for bar in lane["busy"]] == [
        ("out", "Owner"),
        ("booked", "Colleague"),
    ]


def test_a_label_sheet_skips_used_labels_and_pools(desk):
    (sheet,) = desk.get(reverse("desk:labels"), {"skip": 2}).context["sheets"]
    assert [cell and cell[0].tag for cell in sheet] == [None, None, "CAM-1", "CAM-2", "TRI-1"]


def test_use_and_overdue_count_time_out(api, desk, cast, morning):
    hand_over(cast.desk, booked_from_now(cast.owner, "EOS 90D", "MK190X3").reference)
    morning.shift(timedelta(hours=12))
    take_back(cast.desk, ["CAM-1"])
    morning.shift(timedelta(hours=36))
    use = api.get("reports/use/").json()["results"]
    assert [(r["model"], r["hand_overs"], r["days_out"]) for r in use] == [
        ("MK190X3", 1, 2.0),
        ("EOS 90D", 1, 0.5),
        ("HDMI 5m", 0, 0),
    ]
    (yesterday, *_) = api.get(
        "reports/use/", dict.fromkeys(["first_day", "last_day"], at(-1).date())
    ).json()["results"]
    assert (yesterday["hand_overs"], yesterday["percent_in_use"]) == (0, 100)
    (late,) = api.get("reports/overdue/").json()["results"]
    assert (late["tag"], late["holder"], late["days_late"]) == ("TRI-1", "Owner", 1)
    assert [
        count for _, count in desk.get(reverse("desk:report", args=["overdue"])).context["chart"]
    ] == [0, 1, 0, 0]

    Unit.objects.filter(tag="TRI-1").update(model=Unit.objects.get(tag="CAM-1").model)
    moved = api.get("reports/use/").json()["results"][0]
    assert (moved["model"], moved["hand_overs"], moved["days_out"]) == ("EOS 90D", 2, 2.5)


def test_unmet_demand_counts_a_loan_once_however_often_it_tried(api, cast):
    loan = ask(cast.owner, {"model": "EOS 90D", "quantity": 5})
    settled(revise(cast.owner, loan.reference, Ask(ends_at=at(4))))
    assert api.get("reports/unmet-demand/").json()["results"] == [
        {"model": "EOS 90D", "title": "Canon EOS 90D DSLR Camera", "requests": 1, "units_short": 3}
    ]


def test_exports_keep_formulas_as_text_and_import_again(desk, api, cast):
    stock("=1+1", "@Risky", "-7")
    ask(cast.owner, reason="=HYPERLINK(1)")
    assert (
        rows_of(api.get("reports/loans.csv", {"last_day": at(9).date()}))[1][6] == "'=HYPERLINK(1)"
    )
    exported = desk.get(reverse("desk:export", args=["equipment"])).getvalue()
    assert b"'=1+1" in exported
    assert saved(exported).created == 0 and Unit.objects.get(tag="-7").model.name == "=1+1"


def test_filters_that_make_no_sense_are_messages(desk):
    odd = {
        "q": "x" * 201,
        "first_day": "9999-12-31",
        "last_day": "x",
        "model": "9" * 30,
        "category": "x",
        "after": "x",
    }
    for name in ("timeline", "equipment", "units", "labels", "reports"):
        shown = desk.get(reverse(f"desk:{name}"), odd)
        assert shown.status_code in (200, 400) and shown.context["form"].errors


def test_no_page_makes_more_queries_for_more_rows(desk, api, cast, shelf, morning):
    names = (
        "today",
        "returns",
        "loans",
        "timeline",
        "equipment",
        "units",
        "labels",
        "categories",
        "reports",
    )
    pages = [
        *(reverse(f"desk:{name}") for name in names),
        reverse("desk:model", args=[shelf.camera.pk]),
    ]
    calls = [
        "desk/today/",
        "desk/timeline/",
        "equipment/units/",
        "equipment/models/",
        "equipment/categories/",
        "downtimes/",
    ]

    def work(round):
        stock(f"Lamp {round}", f"Lights {round}", f"L-{round}")
        add_units(cast.desk, shelf.camera.pk, quantity=3)
        booked_from_now(cast.owner)
        for _ in range(2):
            loan = hand_over(cast.desk, booked_from_now(cast.colleague).reference)
        take_back(cast.desk, [Unit.objects.get(pk=loan.unit_ids[0]).tag], "damaged")

    def counts():
        found = {}
        for client, paths in ((desk, pages), (api, calls)):
            for path in paths:
                with CaptureQueriesContext(connection) as made:
                    assert client.get(path).status_code == 200
                found[path] = sum(
                    "loans_deskrules" not in query["sql"] and not query["sql"].startswith("UPDATE")
                    for query in made
                )
        return found

    work(0)
    few = counts()
    work(1)
    work(2)
    assert counts() == few


def test_loans_are_found_by_borrower_tag_or_reference(desk, cast):
    past = hand_over(cast.desk, booked_from_now(cast.owner, "MK190X3").reference)
    take_back(cast.desk, ["TRI-1"])
    coming, asked = booked(cast.colleague), ask(cast.owner)

    def found(**query):
        return desk.get(reverse("desk:loans"), query).context["page"].rows

    assert found() == found(q="cam-1") == found(q=coming.reference.lower()) == [coming]
    assert found(tab="waiting") == [asked]
    assert found(q="own") == [asked, past] and found(q="TRI-1") == [past]


def test_the_timeline_opens_on_units_in_use_and_remembers_returns(desk, cast, morning):
    hand_over(cast.desk, booked_from_now(cast.owner, "MK190X3").reference)
    take_back(cast.desk, ["TRI-1"])
    booked(cast.colleague)

    def shown(**query):
        lanes = desk.get(reverse("desk:timeline"), query).context["lanes"]
        return {lane.unit.tag: [bar.kind for bar in lane.bars] for lane in lanes}

    assert shown() == {"CAM-1": ["booked"], "TRI-1": ["returned"]}
    assert shown(idle="on")["CAM-2"] == []


def test_the_first_page_counts_each_roles_work(desk, cast, morning):
    booked_from_now(cast.owner)
    ask(cast.colleague)
    assert desk.get("/").context["work"] == {"pick_ups": 1}
    assert browsing(cast.supervisor).get("/").context["work"] == {"reviews": 1}
    assert browsing(cast.owner).get("/").context["work"] == {}


def test_hand_overs_are_counted_on_the_desks_own_days(cast, shelf, settings):
    settings.LOANS_TIME_ZONE = "Europe/London"
    loan, unit = booked(cast.owner), shelf.camera.units.first()
    # The clocks go forward on 29 March, so the last of these is on the 30th.
    for moment in ("2026-03-28T23:30Z", "2026-03-29T22:30Z", "2026-03-29T23:30Z"):
        Custody.objects.create(unit=unit, loan=loan, out_at=moment, back_at=moment)
    days = Days(date(2026, 3, 27), date(2026, 3, 30))
    assert [count for _, count in hand_overs_by_day(days)] == [0, 1, 1, 1]


def test_past_decisions_are_found_by_title_reference_and_borrower(cast, shelf):
    loan = booked(cast.owner)
    booked(cast.colleague, "MK190X3")
    for words in ("canon", loan.reference.lower(), "owner", "dslr own"):
        found = Inbox(cast.supervisor, words).decided()
        assert [decision.proposal.reference for decision in found] == [loan.reference]
