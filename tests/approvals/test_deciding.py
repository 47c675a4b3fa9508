from dataclasses import replace

import pytest
from django import forms
from django.core.exceptions import PermissionDenied, ValidationError
from django.db import transaction

import approvals
from approvals import actions
from approvals.models import Decision
from orchestration.models import AuditEntry
from orchestration.refusals import Conflict
from orchestration.wording import say
from tests.approvals.support import (
    change,
    decide,
    draft,
    ids,
    in_force,
    later,
    propose,
    review_of,
    set_policy,
    status,
    told,
    waiting_on,
    why_stale,
)


def test_an_approval_records_who_approved_what_and_on_which_conditions(cast, changes):
    proposal = propose(cast.owner)
    assert waiting_on(proposal) == ids(cast.supervisor)
    assert why_stale(proposal) == "proposal.is_open"

    decide(cast.supervisor, proposal, comment=" Fine ", conditions={"text": "Keep the receipt"})

    decision = Decision.objects.get()
    assert (decision.actor, decision.digest) == (cast.supervisor, proposal.digest)
    outcome = in_force(proposal)
    assert outcome.approved and outcome.content == {"item": "Lens", "price": 400}
    assert (outcome.comment, outcome.conditions) == ("Fine", {"text": "Keep the receipt"})
    assert changes == ["approved"]
    assert told(cast.owner) == ["notice.approved"]
    assert [(say(e.code, e.data), e.manual) for e in AuditEntry.objects.order_by("pk")] == [
        ("Version 1 was sent for review.", False),
        ("Version 1 was approved. “Fine” Conditions: Keep the receipt", True),
    ]


@pytest.mark.parametrize(
    "verdict, ends", [("reject", "rejected"), ("request_changes", "changes_requested")]
)
def test_saying_no_needs_a_reason(cast, verdict, ends):
    proposal = propose(cast.owner)
    with pytest.raises(ValidationError, match="comment"):
        decide(cast.supervisor, proposal, verdict, comment="  ")
    assert status(proposal) == "open"

    decide(cast.supervisor, proposal, verdict, comment="Too dear")

    assert why_stale(proposal) == f"proposal.is_{ends}"
    assert told(cast.owner) == [f"notice.{ends}"]


def test_a_repeated_post_has_one_effect(cast, changes):
    proposal = propose(cast.owner)
    assert decide(cast.supervisor, proposal) == decide(cast.supervisor, proposal)
    assert (Decision.objects.count(), changes) == (1, ["approved"])
    assert told(cast.owner) == ["notice.approved"]


@pytest.mark.parametrize(
    "second", [{"verdict": "reject", "comment": "No"}, {"conditions": {"text": "Only once"}}]
)
def test_a_different_second_post_is_refused(cast, second):
    proposal = propose(cast.owner)
    decide(cast.supervisor, proposal)
    with pytest.raises(Conflict, match="already been decided"):
        decide(cast.supervisor, proposal, **second)


def test_an_edit_does_not_keep_its_approval(cast):
    first = propose(cast.owner)
    decide(cast.supervisor, first)

    second = propose(cast.owner, first.reference, content={"item": "Lens", "price": 900})

    assert (second.version, status(second)) == (2, "open")
    assert why_stale(first) == "proposal.superseded"
    with pytest.raises(Conflict, match="newer version"):
        decide(cast.supervisor, first)
    with pytest.raises(Conflict, match="not the version"):
        actions.decide(cast.supervisor, second.pk, verdict="approve", digest=first.digest)
    assert told(cast.supervisor) == ["notice.review", "notice.review_again"]


def test_a_used_approval_outlives_a_later_version(cast):
    first = propose(cast.owner)
    decide(cast.supervisor, first)
    in_force(first).require_in_force()
    propose(cast.owner, first.reference, content={"price": 1})
    assert in_force(first).approved


def test_a_refused_recheck_leaves_the_callers_transaction_usable(cast):
    proposal = propose(cast.owner)
    decide(cast.supervisor, proposal)
    outcome = in_force(proposal)
    change(cast.supervisor, is_active=False)
    with transaction.atomic():
        with pytest.raises(Exception, match="no longer entitled"):
            outcome.require_in_force()
        approvals.lapse(proposal.pk, "proposal.approver_not_entitled")
    assert (status(proposal), review_of(proposal).committed_at) == ("lapsed", None)


def test_the_digest_covers_kind_reference_and_content_in_any_key_order(cast):
    one = draft(cast.owner, "A", content={"a": 1, "b": 2})
    assert one.digest == replace(one, content={"b": 2, "a": 1}).digest
    others = [replace(one, **c) for c in ({"kind": "x"}, {"reference": "B"}, {"content": {"a": 1}})]
    assert len({each.digest for each in [one, *others]}) == 4


@pytest.mark.parametrize("who", ["owner", "colleague", "other_supervisor", "desk", "admin"])
def test_only_those_it_is_routed_to_decide(cast, who):
    proposal = propose(cast.owner)
    with pytest.raises(PermissionDenied):
        decide(getattr(cast, who), proposal)
    approvals.void(proposal.pk, "proposal.superseded")
    with pytest.raises(PermissionDenied):
        decide(getattr(cast, who), proposal)
    with pytest.raises(Conflict, match="no longer be decided"):
        decide(cast.supervisor, proposal)


def test_a_failing_application_hook_undoes_the_decision(cast, kind):
    kind(on_change=lambda *_: 1 / 0)
    proposal = propose(cast.owner)
    with pytest.raises(ZeroDivisionError):
        decide(cast.supervisor, proposal)
    assert (status(proposal), Decision.objects.count(), told(cast.owner)) == ("open", 0, [])


def test_valid_until_is_checked_at_the_moment_of_acting(cast, time_machine):
    proposal = propose(cast.owner)
    with pytest.raises(ValidationError, match="future"):
        decide(cast.supervisor, proposal, conditions={"valid_until": later(hours=-1)})
    decide(cast.supervisor, proposal, conditions={"valid_until": later(hours=1)})
    assert in_force(proposal).approved
    time_machine.move_to(later(minutes=61))
    assert why_stale(proposal) == "proposal.expired"


def test_latest_return_is_accepted_only_where_code_checks_it(cast, kind):
    proposal, latest, checked = propose(cast.owner), later(days=3), []
    with pytest.raises(ValidationError, match="latest_return"):
        decide(cast.supervisor, proposal, conditions={"latest_return": latest})
    kind(check_conditions=lambda proposal, conditions: checked.append(conditions))
    decide(cast.supervisor, proposal, conditions={"latest_return": latest})
    assert checked == [{"latest_return": latest}]


def test_two_approvers_conditions_both_hold(cast):
    set_policy(cast, second_over_hours=1, second_reviewers=ids(cast.other_supervisor))
    proposal, soon = propose(cast.owner, facets={"hours": 2}), later(hours=1)
    decide(cast.supervisor, proposal, conditions={"text": "A", "valid_until": soon})
    decide(cast.other_supervisor, proposal, conditions={"text": "B", "valid_until": later(days=1)})
    assert in_force(proposal).conditions == {"text": "A\nB", "valid_until": soon.isoformat()}
    assert review_of(proposal).expires_at == soon


class Price(forms.Form):
    price = forms.IntegerField(required=False, min_value=0)
    shop = forms.CharField(required=False)


def test_suggested_values_are_checked_and_stay_outside_the_proposal(cast, kind):
    kind(suggestion_form=Price)
    proposal = propose(cast.owner)
    for bad in ({"price": "-1"}, {"colour": "red"}):
        with pytest.raises(ValidationError, match="suggestion"):
            decide(cast.supervisor, proposal, "request_changes", suggestion=bad)
    with pytest.raises(ValidationError, match="suggestion"):
        decide(cast.supervisor, proposal, "approve", suggestion={"price": "1"})

    decide(cast.supervisor, proposal, "request_changes", suggestion={"price": "0", "shop": ""})

    assert Decision.objects.get().suggestion == {"price": 0}
    assert review_of(proposal).proposal.content["price"] == 400


@pytest.mark.parametrize("who", ["supervisor", "admin"])
def test_an_approver_or_an_administrator_withdraws_once(cast, changes, who):
    proposal, actor = propose(cast.owner), getattr(cast, who)
    decide(cast.supervisor, proposal)
    for stranger in (cast.owner, cast.other_supervisor):
        with pytest.raises(PermissionDenied):
            actions.withdraw(stranger, proposal.pk, comment="No")

    for _ in range(2):
        actions.withdraw(actor, proposal.pk, comment="Budget frozen")

    assert why_stale(proposal) == "proposal.is_withdrawn"
    assert changes == ["approved", "withdrawn"]
    with pytest.raises(Conflict):
        decide(cast.supervisor, proposal)


def test_an_approval_that_was_acted_on_cannot_be_withdrawn_unless_its_kind_says_so(cast, kind):
    proposal = propose(cast.owner)
    decide(cast.supervisor, proposal)
    approvals.mark_committed(proposal.pk)
    with pytest.raises(Conflict, match="too late"):
        actions.withdraw(cast.supervisor, proposal.pk, comment="No")
    kind(may_withdraw=lambda proposal: True)
    actions.withdraw(cast.supervisor, proposal.pk, comment="No")
    assert status(proposal) == "withdrawn"


def test_deciding_several_binds_each_to_its_own_digest(cast):
    good, edited, foreign = propose(cast.owner), propose(cast.owner), propose(cast.outsider)
    newer = propose(cast.owner, edited.reference, content={"price": 1})
    digests = {each.pk: each.digest for each in (edited, foreign, good)}

    results = actions.decide_many(cast.supervisor, digests, verdict="approve")

    assert [type(result) for result in results.values()] == [Conflict, PermissionDenied, Decision]
    assert [status(each) for each in (good, newer, foreign)] == ["approved", "open", "open"]


def test_the_common_path_stays_short(cast, django_assert_max_num_queries):
    with transaction.atomic(), django_assert_max_num_queries(6):
        proposal = propose(cast.owner)
    with django_assert_max_num_queries(9):
        decide(cast.supervisor, proposal)
    with transaction.atomic(), django_assert_max_num_queries(3):
        approvals.require_in_force(proposal.pk)
