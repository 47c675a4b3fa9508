import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from approvals.console.api.urls import urlpatterns as api_urls
from approvals.console.urls import urlpatterns as page_urls
from orchestration.testing import drain
from tests.approvals.console import flows
from tests.approvals.console.conftest import Console
from tests.support.desk import ask, at

LISTS = [
    *("/console/", "/console/?group=waiting", "/console/queues/reviews/"),
    *("/console/queues/needs-information/", "/console/reconciliation/", "/console/operations/"),
    *("/console/runs/", "/console/log/", "/console/stops/"),
    *(f"/api/v1/{name}/" for name in ("operations", "runs", "log", "cases", "cases/reviews")),
]


@pytest.fixture
def one_of_each(cast, troubled, broken):
    def add(days):
        operation = troubled(days=days)
        review, question = ask(cast.colleague), ask(cast.owner, {"model": "MK190X3", "quantity": 5})
        broken.add("write")
        flows.report.start("x")
        drain(check=False)
        return operation, review, question

    return add


def test_each_case_appears_once_with_its_owner_and_next_step(console, one_of_each):
    operation, review, question = one_of_each(5)
    flows.survey.start("not yet taken up")

    queues = {q["name"]: q for q in console.read("cases/")["queues"] if q["count"]}
    cases = [
        (queue["group"], case["reference"], case["owner"], case["next_step"])
        for name, queue in queues.items()
        for case in console.read(f"cases/{name}/")["results"]
    ]

    assert cases == [
        ("unknown", operation.reference, "Administrator", "reconcile"),
        ("failed", "", "Administrator", "retry"),
        ("waiting", review.reference, "Supervisor", "new_approval"),
        ("waiting", question.reference, "Owner", "correct_source"),
        ("running", "", "Lendwright", "none"),
    ]
    waiting = console.text("/console/", group="waiting")
    assert review.reference in waiting and operation.reference not in waiting


def test_no_list_makes_more_queries_for_more_rows(console, one_of_each):
    def queries_of(path):
        with CaptureQueriesContext(connection) as captured:
            assert console.get(path).status_code == 200
        return len(captured)

    one_of_each(5)
    few = {path: queries_of(path) for path in LISTS}
    one_of_each(10), one_of_each(15)

    assert {path: queries_of(path) for path in LISTS} == few


def test_a_queue_pages_through_every_case(console, cast, shelf):
    references = [ask(cast.owner, start=at(days)).reference for days in (3, 6, 9)]

    first = console.read("cases/reviews/", limit=2)
    second = console.get(first["next"]).json()

    assert [case["reference"] for case in first["results"] + second["results"]] == references
    assert console.get("/api/v1/cases/nothing/").status_code == 404


def test_every_address_is_for_administrators_only(cast, client):
    def filled(pattern):
        some_id = "3f2b8a1c-0d4e-4b6f-9a7c-1e2d3c4b5a69"
        route = str(pattern.pattern).replace("<slug:name>", "reviews")
        return route.replace("<uuid:pk>", some_id).replace("<uuid:id>", some_id)

    others = [Console(person) for person in (cast.owner, cast.supervisor, cast.desk)]
    for prefix, patterns, signed_out in [
        ("/console/", page_urls, 302),
        ("/api/v1/", api_urls, 401),
    ]:
        for path in (prefix + filled(pattern) for pattern in patterns):
            for method in ("get", "post"):
                assert getattr(client, method)(path).status_code == signed_out, path
                assert {getattr(other, method)(path).status_code for other in others} == {403}, path
