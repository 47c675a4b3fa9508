"""What PostgreSQL refuses, whichever code asks."""

import pytest
from django.db import DatabaseError, connection

from approvals.models import Decision, Review
from tests.approvals.support import decide, propose, set_policy, stand_in


def insert(proposal, **fields):
    values = {"proposal": proposal, "digest": proposal.digest, "verdict": "approve", **fields}
    return Decision.objects.create(**values)


@pytest.mark.parametrize(
    "sql",
    [
        "UPDATE approvals_proposal SET content = '{}'",
        "DELETE FROM approvals_proposal",
        "UPDATE approvals_decision SET comment = 'x'",
        "DELETE FROM approvals_decision",
        "UPDATE approvals_policyversion SET rules = '{}'",
        "DELETE FROM approvals_policyversion",
        "UPDATE approvals_standin SET ends_at = ends_at + interval '1 day'",
        "DELETE FROM approvals_review",
        "UPDATE approvals_review SET status = 'open'",
    ],
)
def test_evidence_is_never_changed(cast, sql):
    set_policy(cast, walk_up=True)
    stand_in(cast.supervisor, cast.other_supervisor)
    decide(cast.supervisor, propose(cast.owner))
    with pytest.raises(DatabaseError, match="pgtrigger: Cannot"), connection.cursor() as cursor:
        cursor.execute(sql)


def test_a_decision_carries_the_digest_of_its_version(cast):
    with pytest.raises(DatabaseError, match="digest"):
        insert(propose(cast.owner), actor=cast.supervisor, digest="0" * 64)


@pytest.mark.parametrize("party", ["owner", "colleague", "admin"])
def test_no_party_approves_in_person_or_through_a_stand_in(cast, party):
    proposal = propose(cast.owner, for_id=cast.colleague.pk, parties=[cast.admin.pk])
    person = getattr(cast, party)
    for fields in ({"actor": person}, {"actor": cast.supervisor, "on_behalf_of": person}):
        with pytest.raises(DatabaseError, match="their own"):
            insert(proposal, **fields)


def test_nobody_decides_twice_and_no_decision_is_nameless_without_a_policy(cast):
    proposal = propose(cast.owner)
    insert(proposal, actor=cast.supervisor)
    with pytest.raises(DatabaseError, match="one_decision_per_reviewer"):
        insert(proposal, actor=cast.supervisor)
    with pytest.raises(DatabaseError, match="only_a_policy"):
        insert(proposal)


def test_a_review_is_approved_only_by_enough_approvals_and_no_refusal(cast):
    set_policy(cast, second_over_hours=1)
    undecided, half, refused = (propose(cast.owner, facets={"hours": h}) for h in (1, 2, 1))
    decide(cast.supervisor, half)
    insert(refused, actor=cast.supervisor)
    insert(refused, actor=cast.admin, verdict="reject")
    for proposal in (undecided, half, refused):
        with pytest.raises(DatabaseError, match="needs its decisions"):
            Review.objects.filter(pk=proposal.pk).update(status="approved")
