"""Proposals of a plain kind, which no application has registered."""

import itertools
from datetime import timedelta

import pytest
from django.db import transaction
from django.utils import timezone

import approvals
from approvals import actions
from approvals.actions.rerouting import apply_new_policy
from approvals.models import Notice, Review
from orchestration import Stale

_numbers = itertools.count(1)


def draft(requester, reference=None, *, title="Buy a lens", content=None, **options):
    return approvals.Draft(
        options.pop("kind", "purchase"),
        reference or f"PO-{next(_numbers)}",
        title,
        content or {"item": "Lens", "price": 400},
        requester.pk,
        **options,
    )


def propose(requester, reference=None, **options):
    return approvals.publish(draft(requester, reference, **options))


def decide(actor, proposal, verdict="approve", **options):
    return actions.decide(actor, proposal.pk, verdict=verdict, digest=proposal.digest, **options)


def review_of(proposal):
    return Review.objects.get(pk=proposal.pk)


def status(proposal):
    return review_of(proposal).status


def ids(*people):
    return sorted(str(person.pk) for person in people)


def waiting_on(proposal):
    return review_of(proposal).waiting_on


def in_force(proposal):
    with transaction.atomic():
        return approvals.require_in_force(proposal.pk)


def why_stale(proposal):
    with pytest.raises(Stale) as refusal:
        in_force(proposal)
    return refusal.value.data["why"]


def set_policy(cast, **rules):
    """Together with what a worker does next."""
    policy = actions.save_policy(cast.admin, rules)
    apply_new_policy()
    return policy


def stand_in(principal, deputy, starts=-1, ends=24):
    now = timezone.now()
    period = now + timedelta(hours=starts), now + timedelta(hours=ends)
    return actions.appoint_stand_in(principal, principal.pk, deputy.pk, *period)


def told(person):
    return list(Notice.objects.filter(user=person).order_by("pk").values_list("code", flat=True))


def change(person, **fields):
    """Behind the product's back, as a host's own code might."""
    type(person).objects.filter(pk=person.pk).update(**fields)
    person.refresh_from_db()


def later(**time):
    return timezone.now() + timedelta(**time)
