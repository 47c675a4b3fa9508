import re

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse
from django.utils import timezone
from hypothesis import given, settings
from hypothesis import strategies as st

from approvals.dossier import compare
from approvals.kinds import json_fields
from approvals.models import Decision, StandIn
from approvals.rows import current_policy
from tests.approvals.support import decide, ids, propose, set_policy, stand_in, status
from tests.support.cast import person

MARKUP = "<img src=x onerror=alert(1)>"


@pytest.fixture
def as_(client):
    def signed_in(user):
        client.force_login(user)
        return client

    return signed_in


def post(client, proposal, verdict="approve", **fields):
    data = {"verdict": verdict, "digest": proposal.digest, **fields}
    return client.post(proposal.get_absolute_url(), data)


def test_following_a_link_decides_nothing(as_, cast):
    proposal = propose(cast.owner)
    query = {"verdict": "approve", "digest": proposal.digest, "ids": proposal.pk}
    for url in (proposal.get_absolute_url(), reverse("approvals:several")):
        assert as_(cast.supervisor).get(url, query).status_code == 200
    assert status(proposal) == "open"


def test_a_form_posted_twice_has_one_effect_and_opens_the_next_request(as_, cast):
    first, second = propose(cast.owner), propose(cast.owner)
    responses = [post(as_(cast.supervisor), first) for _ in range(2)]
    assert all(each.url.startswith(second.get_absolute_url()) for each in responses)
    assert Decision.objects.count() == 1


def test_an_open_inbox_is_drawn_again_only_once_it_would_differ(as_, cast):
    client = as_(cast.supervisor)
    seen = {"X-Seen": re.search(r'"X-Seen": "(\w+)"', client.get("/reviews/").text)[1]}
    propose(cast.outsider)
    assert client.get("/reviews/", headers=seen).status_code == 204
    assert propose(cast.owner).reference in client.get("/reviews/", headers=seen).text


def test_deciding_several_shows_what_each_reapproval_changes(as_, cast):
    decide(cast.supervisor, first := propose(cast.owner))
    again = propose(cast.owner, first.reference, content={"item": "Lens", "price": 900})
    chosen = {"ids": [again.pk, propose(cast.colleague).pk]}
    text = as_(cast.supervisor).get(reverse("approvals:several"), chosen).text
    assert re.findall(r'class="changed".*?Price.*?(400).*?(900)', text, re.S) == [("400", "900")]


def test_a_stale_page_is_refused_shown_what_changed_and_keeps_what_was_typed(as_, cast):
    first = propose(cast.owner)
    propose(cast.owner, first.reference, content={"item": "Lens", "price": 500})
    third = propose(cast.owner, first.reference, content={"item": "Lens", "price": 900})

    response = post(as_(cast.supervisor), first, comment="Looks fine")

    assert response.status_code == 409 and not Decision.objects.exists()
    assert ("Price", "400", "900") in response.context["dossier"].changes
    assert "Looks fine" in response.text
    assert third.digest in response.text and first.digest not in response.text


def test_a_stand_in_who_comes_second_is_told_so_and_keeps_what_they_typed(as_, cast):
    stand_in(cast.supervisor, cast.desk)
    decide(cast.supervisor, proposal := propose(cast.owner))
    response = post(as_(cast.desk), proposal, "reject", comment="Too dear")
    assert response.status_code == 409 and "Too dear" in response.text


def test_a_reapproval_is_compared_with_what_was_approved_not_with_what_was_refused(as_, cast):
    decide(cast.supervisor, first := propose(cast.owner), comment="Good price")
    refused = propose(cast.owner, first.reference, content={"price": 900})
    decide(cast.supervisor, refused, "reject", comment="No")
    third = propose(cast.owner, first.reference, content={"price": 900})
    response = as_(cast.supervisor).get(third.get_absolute_url())
    assert response.context["dossier"].changes == [("Price", "400", "900"), ("Item", "Lens", "")]
    assert "Good price" in response.text and "A newer version replaced it." in response.text


def test_the_requester_sees_the_page_without_evidence_or_forms(as_, cast):
    proposal = propose(cast.owner, evidence={"rival": "Someone else's bid"})
    assert "bid" in as_(cast.supervisor).get(proposal.get_absolute_url()).text
    own = as_(cast.owner).get(proposal.get_absolute_url())
    assert "bid" not in own.text and not own.context["forms"]
    assert post(as_(cast.owner), proposal).status_code == 403
    assert as_(cast.colleague).get(proposal.get_absolute_url()).status_code == 404


def test_results_are_shown_only_for_ones_own_decisions(as_, cast):
    decide(cast.supervisor, proposal := propose(cast.owner))
    for user, sees in [(cast.supervisor, True), (cast.other_supervisor, False)]:
        response = as_(user).get(reverse("approvals:results"), {"decided": [proposal.pk, "junk"]})
        assert ("Buy a lens" in response.text) == sees


def test_peoples_text_stays_text(as_, cast):
    deputy = person(MARKUP, "supervisor")
    stand_in(cast.supervisor, deputy)
    set_policy(cast, second_categories=[MARKUP], fallback_reviewers=ids(deputy))
    options = {"title": MARKUP, "content": {MARKUP: [MARKUP]}, "evidence": {"a": MARKUP}}
    first = propose(cast.owner, MARKUP, **options)
    decide(deputy, first, comment=MARKUP, conditions={"text": MARKUP})
    second = propose(cast.owner, MARKUP, **options)
    pages = {
        deputy: [
            second.get_absolute_url(),
            f"/reviews/?decided={first.pk}&q=img",
            "/reviews/?queue=decided",
            f"/reviews/several/?ids={second.pk}",
            "/notices/",
        ],
        cast.admin: ["/policy/", "/policy/history/", "/stand-ins/", second.get_absolute_url()],
    }
    for user, urls in pages.items():
        for url in urls:
            text = as_(user).get(url).text.lower()
            assert "&lt;img src=x" in text and "<img src=x" not in text, url


@pytest.mark.parametrize(
    "fields",
    [
        {"verdict": "reject"},
        {"verdict": "request_changes"},
        {"verdict": "shrug"},
        {"comment": "a\0"},
        {"digest": ""},
        {"valid_until": "0001-01-01T00:00"},
        {"valid_until": "2001-01-01T00:00"},
    ],
)
def test_a_bad_decision_form_is_a_400(as_, cast, fields):
    assert post(as_(cast.supervisor), propose(cast.owner), **fields).status_code == 400
    assert not Decision.objects.exists()


def test_deciding_several_skips_and_names_one_that_was_edited_meanwhile(as_, cast):
    good, edited = propose(cast.owner), propose(cast.owner)
    data = {"ids": [good.pk, edited.pk], **{f"digest-{p.pk}": p.digest for p in (good, edited)}}
    url = f"{reverse('approvals:several')}?ids={good.pk}&ids={edited.pk}"
    client = as_(cast.supervisor)
    assert client.post(url, {**data, "verdict": "reject"}).status_code == 400
    newer = propose(cast.owner, edited.reference, content={"price": 1})

    response = client.post(url, {**data, "verdict": "approve"}, follow=True)

    assert f"{edited.reference}: A newer version" in response.text
    assert (status(good), status(newer)) == ("approved", "open")


def policy_form(**fields):
    blank = {"groups-TOTAL_FORMS": 1, "groups-INITIAL_FORMS": 0}
    return {**blank, "seen": 0, "approval_lasts_hours": 48, **fields}


def test_groups_are_added_kept_and_removed_in_the_policy_form(as_, cast):
    client, group = (
        as_(cast.admin),
        {"groups-0-categories": "A", "groups-0-reviewers": cast.desk.pk},
    )
    assert client.post("/policy/", policy_form(**{"groups-0-categories": "A"})).status_code == 400
    assert client.post("/policy/", policy_form(**group)).status_code == 302
    kept = {**group, "groups-TOTAL_FORMS": 2, "groups-INITIAL_FORMS": 1, "walk_up": "on"}
    assert client.post("/policy/", policy_form(**kept)).status_code == 409
    client.post("/policy/", policy_form(**kept, seen=1))
    assert [each.categories for each in current_policy().groups] == [("A",)]
    client.post("/policy/", policy_form(**kept, seen=2, **{"groups-0-DELETE": "on"}))
    assert (current_policy().version, current_policy().groups) == (3, ())


@pytest.mark.parametrize(
    "fields",
    [
        {"second_categories": "a\0"},
        {"fallback_reviewers": "x"},
        {"groups-TOTAL_FORMS": "many"},
        {"groups-TOTAL_FORMS": 10**6},
        {"approval_lasts_hours": 10**30},
    ],
)
def test_a_bad_policy_form_is_a_400(as_, cast, fields):
    assert as_(cast.admin).post("/policy/", policy_form(**fields)).status_code == 400


def test_a_stand_in_covers_whole_days(as_, cast):
    client, today = as_(cast.supervisor), timezone.localdate()
    form = {"deputy": cast.desk.pk, "starts_at": today, "ends_at": today}
    for bad in ({"starts_at": "0001-01-01"}, {"ends_at": "9999-12-31"}, {"ends_at": "2020-01-01"}):
        assert client.post("/stand-ins/", form | bad).status_code == 400
    client.post("/stand-ins/", {**form, "principal": cast.other_supervisor.pk})
    made = StandIn.objects.get()
    assert (made.principal, (made.ends_at - made.starts_at).days) == (cast.supervisor, 1)


def test_no_pages_query_count_grows_with_its_rows(as_, cast):
    reference = propose(cast.owner).reference

    def counts(round_):
        for number in range(round_ * 3):
            requester = person(f"person-{round_}-{number}", supervisor=cast.admin)
            propose(requester)
            decide(cast.admin, propose(requester))
            decide(cast.supervisor, propose(cast.owner, reference))
            stand_in(cast.admin, person(f"deputy-{round_}-{number}", "supervisor"))
            set_policy(cast, approval_lasts_hours=round_ * 10 + number)
        latest, client, found = propose(cast.owner, reference), as_(cast.admin), []
        pages = ["reviews/", "reviews/?queue=decided", "notices/", "stand-ins/", "policy/"]
        lists = ["proposals/", "proposals/?queue=decided", "notices/", "stand-ins/"]
        one = [f"reviews/{latest.pk}/", f"api/v1/proposals/{latest.pk}/"]
        for path in [*pages, "policy/history/", *(f"api/v1/{each}" for each in lists), *one]:
            client.get(f"/{path}")
            with CaptureQueriesContext(connection) as queries:
                assert client.get(f"/{path}").status_code == 200
            found.append((path.replace(str(latest.pk), ""), len(queries)))
        return found

    assert counts(1) == counts(2)


leaves = st.integers() | st.text("abc", min_size=1)
keys = st.text("aA_ ", max_size=2)
values = st.recursive(leaves, lambda inner: st.lists(inner) | st.dictionaries(keys, inner))


def leaves_of(value):
    if isinstance(value, dict | list):
        inner = value.values() if isinstance(value, dict) else value
        return [leaf for each in inner for leaf in leaves_of(each)]
    return [str(value)]


@settings(max_examples=30)
@given(st.dictionaries(keys, values, max_size=3), st.dictionaries(keys, values, max_size=3))
def test_every_value_of_any_json_is_shown_and_compared(old, new):
    rows = compare(json_fields(old), json_fields(new))
    for content, texts in [(old, [row.old for row in rows]), (new, [row.new for row in rows])]:
        shown = [line for text in texts for line in text.splitlines() if line != "—"]
        assert sorted(shown) == sorted(leaves_of(content))
