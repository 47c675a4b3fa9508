import json
from base64 import b64encode
from uuid import uuid4

import pytest
from django.test import Client

from approvals.models import Decision
from lendwright.accounts.tokens import issue
from tests.approvals.support import decide, ids, later, propose, stand_in, status


@pytest.fixture
def api():
    def call(person, method, path, body=None):
        client = Client(headers={"Authorization": f"Bearer {issue(person)}"} if person else {})
        text = body if isinstance(body, str) else json.dumps(body, default=str) if body else ""
        url = path if path.startswith("http") else f"/api/v1/{path}"
        return client.generic(method, url, text, "application/json", SERVER_NAME="127.0.0.1")

    return call


def post_decision(api, person, proposal, **body):
    body = {"verdict": "approve", "digest": proposal.digest, "comment": "", **body}
    return api(person, "POST", f"proposals/{proposal.pk}/decisions/", body)


def is_problem(response, code):
    assert (response.status_code, response["Content-Type"]) == (code, "application/problem+json")
    return response.json()["status"] == code and response.json()["detail"]


def test_a_decision_answers_201_and_the_same_again_on_a_repeat(api, cast):
    proposal = propose(cast.owner)
    first, again = (post_decision(api, cast.supervisor, proposal) for _ in range(2))
    assert (first.status_code, again.status_code) == (201, 201)
    assert first.json() == again.json()
    assert first.json()["actor"]["username"] == "supervisor"
    listed = api(cast.owner, "GET", f"proposals/{proposal.pk}/decisions/").json()
    assert listed == {"results": [first.json()], "next": None}


def test_a_decision_is_refused_with_the_status_that_says_why(api, cast):
    old = propose(cast.owner)
    new = propose(cast.owner, old.reference, content={"price": 1})
    assert is_problem(post_decision(api, cast.supervisor, old), 409)
    assert is_problem(post_decision(api, cast.supervisor, new, digest=old.digest), 409)
    for person in (cast.owner, cast.outsider, cast.other_supervisor):
        assert is_problem(post_decision(api, person, new), 403)
    assert is_problem(post_decision(api, None, new), 401)
    new.pk = uuid4()
    assert is_problem(post_decision(api, cast.supervisor, new), 404)
    assert not Decision.objects.exists()


@pytest.mark.parametrize(
    "body, field",
    [
        ({"verdict": "withdraw"}, "verdict"),
        ({"verdict": ["approve"]}, "verdict"),
        ({"verdict": "reject"}, "comment"),
        ({"digest": None}, "digest"),
        ({"comment": "a\0b"}, "comment"),
        ({"comment": "a" * 2001}, "comment"),
        ({"conditions": {"valid_untill": "2040-01-01T00:00Z"}}, "conditions.valid_untill"),
        ({"conditions": {"valid_until": "9999-12-31T23:00Z"}}, "valid_until"),
        ({"conditions": {"valid_until": "soon"}}, "conditions.valid_until"),
        ({"verdict": "reject", "comment": "No", "conditions": {"text": "x"}}, "conditions"),
        ({"verdict": "request_changes", "suggestion": {"a": "b"}}, "suggestion"),
    ],
)
def test_a_bad_field_is_named(api, cast, body, field):
    response = post_decision(api, cast.supervisor, propose(cast.owner), **body)
    assert is_problem(response, 400) and list(response.json()["errors"]) == [field]


@pytest.mark.parametrize("text", ["{", "[]", "null", "[" * 5000, '{"comment": "\\ud800"}', "NaN"])
def test_a_body_that_is_no_object_is_a_400(api, cast, text):
    path = f"proposals/{propose(cast.owner).pk}/decisions/"
    assert is_problem(api(cast.supervisor, "POST", path, text), 400)


@pytest.mark.parametrize("position", ["junk", "%00", "0000-00-00"])
@pytest.mark.parametrize("path", ["proposals/", "notices/"])
def test_a_made_up_cursor_is_a_400(api, cast, path, position):
    cursor = b64encode(f"p={position}".encode()).decode()
    assert is_problem(api(cast.supervisor, "GET", f"{path}?cursor={cursor}"), 400)


def test_queues_are_counted_searched_and_paged_most_urgent_first(api, cast):
    stand_in(cast.other_supervisor, cast.supervisor)
    late = propose(cast.owner, due_at=later(days=9), title="Tripod")
    soon = propose(cast.outsider, due_at=later(hours=1))
    again = propose(cast.colleague, propose(cast.colleague).reference, due_at=later(days=2))
    decide(cast.supervisor, done := propose(cast.owner))

    def listed(query):
        found, path = [], f"proposals/?limit=2&{query}"
        while path:
            page = api(cast.supervisor, "GET", path).json()
            found, path = found + [each["id"] for each in page["results"]], page["next"]
        return found

    expected = {
        "": [soon, again, late],
        "queue=reapproval": [again],
        "queue=stand_in": [soon],
        "queue=decided": [done],
        "q=tripod+own": [late],
        "q=%25": [],
        f"q={again.reference}": [again],
        "due_within=1": [soon],
    }
    for query, proposals in expected.items():
        assert listed(query) == [str(each.pk) for each in proposals], query
    counts = api(cast.supervisor, "GET", "inbox/").json()
    assert counts == {"to_review": 3, "reapproval": 1, "stand_in": 1, "decided": 1}


def test_a_proposal_shows_what_changed_and_its_evidence_only_to_reviewers(api, cast, kind):
    kind(evidence_data=lambda proposal: {"budget_left": 10})
    decide(cast.supervisor, first := propose(cast.owner))
    second = propose(cast.owner, first.reference, content={"item": "Lens", "price": 900})
    path = f"proposals/{second.pk}/"

    shown = api(cast.supervisor, "GET", path).json()

    assert {"name": "Price", "old": "400", "new": "900"} in shown["comparison"]
    assert (shown["evidence"], shown["may_decide"]) == ({"budget_left": 10}, True)
    assert [len(version["decisions"]) for version in shown["versions"]] == [1, 0]
    own = api(cast.owner, "GET", path).json()
    assert (own["evidence"], own["may_decide"]) == (None, False)
    assert is_problem(api(cast.colleague, "GET", path), 404)
    assert api(cast.owner, "GET", f"proposals/{first.pk}/").json()["compared_with"] is None


def test_several_are_decided_at_once_with_a_warning_of_clashes(api, cast, kind):
    kind(clashes=lambda proposals: [f"{len(proposals)} want one lens"])
    good, stale, foreign = propose(cast.owner), propose(cast.owner), propose(cast.outsider)
    query = "&".join(f"id={each.pk}" for each in (good, stale, foreign))
    warned = api(cast.supervisor, "GET", f"proposals/clashes/?{query}").json()
    assert warned == {"clashes": ["2 want one lens"]}
    seen = [(good.pk, good.digest), (stale.pk, "old"), (foreign.pk, foreign.digest), (uuid4(), "x")]
    body = {"verdict": "approve", "proposals": [{"id": pk, "digest": d} for pk, d in seen]}
    answer = api(cast.supervisor, "POST", "proposals/decide/", body).json()
    assert [each["status"] for each in answer["results"]] == [201, 409, 403, 404]


def test_reassigning_and_withdrawing(api, cast):
    proposal = propose(cast.owner)
    path, body = f"proposals/{proposal.pk}/", {"reviewers": [cast.desk.pk]}
    assert is_problem(api(cast.supervisor, "POST", f"{path}reassign/", body), 403)
    moved = api(cast.admin, "POST", f"{path}reassign/", body).json()
    assert [each["username"] for each in moved["waiting_on"]] == ["desk"]
    decide(cast.desk, proposal)
    assert api(cast.desk, "POST", f"{path}withdraw/", {"comment": "No"}).status_code == 201
    assert status(proposal) == "withdrawn"


def test_the_policy_is_read_changed_and_listed_by_administrators(api, cast):
    group = {"categories": ["Cameras"], "reviewers": ids(cast.desk)}
    rules = api(cast.admin, "GET", "policy/").json() | {"groups": [group], "note": "Cameras"}
    assert is_problem(api(cast.supervisor, "PATCH", "policy/", rules), 403)

    saved = api(cast.admin, "PATCH", "policy/", rules).json()

    assert (saved["version"], saved["groups"]) == (1, [{**group, "locations": []}])
    assert is_problem(api(cast.admin, "PATCH", "policy/", {"version": 0, "walk_up": True}), 409)
    assert is_problem(api(cast.admin, "PATCH", "policy/", {"walkup": True}), 400)
    [version] = api(cast.admin, "GET", "policy/versions/").json()["results"]
    assert (version["note"], version["rules"]) == ("Cameras", saved)


def test_stand_ins_and_their_notices(api, cast):
    assert is_problem(api(cast.owner, "GET", "reviewers/"), 403)
    reviewers = api(cast.supervisor, "GET", "reviewers/").json()["results"]
    deputy = next(each["id"] for each in reviewers if each["username"] == "desk")
    body = {"deputy": deputy, "starts_at": later(), "ends_at": later(days=1)}
    made, again = (api(cast.supervisor, "POST", "stand-ins/", body).json() for _ in range(2))
    assert api(cast.desk, "GET", "stand-ins/").json()["results"] == [made] == [again]
    end = f"stand-ins/{made['id']}/end/"
    assert is_problem(api(cast.other_supervisor, "POST", end), 404)
    assert api(cast.supervisor, "POST", end).json()["ended_at"]

    ended, appointed = api(cast.desk, "GET", "notices/").json()["results"]
    assert ended["text"] == "Desk no longer stands in for Supervisor."
    assert api(cast.desk, "POST", "notices/read/", {"up_to": appointed["id"]}).status_code == 204
    notices = api(cast.desk, "GET", "notices/").json()["results"]
    assert [bool(each["read_at"]) for each in notices] == [False, True]
