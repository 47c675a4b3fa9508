"""What happens to reviews as time passes."""

from datetime import timedelta

from django.db.models import Exists, F, Func, OuterRef, Q, TextField
from django.db.models.functions import Coalesce
from django.utils import timezone

import approvals.console.chores  # noqa: F401
from approvals.actions.chasing import chase
from approvals.actions.closing import follow_run
from approvals.actions.rerouting import for_each, refresh
from approvals.directory import directory
from approvals.models import Notice, Review
from approvals.models.proposals import OPEN, UNUSED
from approvals.notices import mail  # noqa: F401
from approvals.routing import ids_of
from approvals.rows import current_policy
from orchestration import chore
from orchestration.models import Run
from orchestration.statuses import FINAL

MINUTE = timedelta(minutes=1)
NOTICES_KEPT = timedelta(days=365)


@chore(every=MINUTE)
def close_reviews() -> None:
    """Those whose run has ended, and then unused approvals that have run out."""
    ended = Run.objects.filter(pk=OuterRef("proposal__run_id"), status__in=FINAL)
    for_each(Review.objects.filter(OPEN | UNUSED, Exists(ended)), follow_run)
    for_each(Review.objects.filter(UNUSED, expires_at__lte=timezone.now()), refresh)


@chore(every=MINUTE)
def keep_routes() -> None:
    """Catches whatever changed without a call to `reroute`, and what a crash left undone."""
    reviews = Review.objects.filter(OPEN)
    each_person = Func(F("waiting_on"), function="unnest", output_field=TextField())
    awaited = set(reviews.annotate(person=each_person).values_list("person", flat=True).distinct())
    gone = awaited - ids_of(directory().reviewers().filter(pk__in=awaited))
    adrift = (
        Q(waiting_on=[])
        | Q(waiting_on__overlap=list(gone))
        | ~Q(policy_version=current_policy().version)
    )
    for_each(reviews.filter(adrift), refresh)


@chore(every=5 * MINUTE)
def remind_and_escalate() -> None:
    policy, now, due = current_policy(), timezone.now(), Q(pk__in=[])
    if hours := policy.remind_after_hours:
        due |= Q(quiet_since__lte=now - timedelta(hours=hours))
    if hours := policy.escalate_after_hours:
        due |= Q(escalated_at=None, opened_at__lte=now - timedelta(hours=hours))
    reviews = Review.objects.alias(quiet_since=Coalesce("reminded_at", "opened_at"))
    for_each(reviews.filter(OPEN, due), chase)


@chore(every=timedelta(days=1))
def prune_notices() -> None:
    """Those with a `once` key stay, or they could be given again."""
    Notice.objects.filter(created_at__lt=timezone.now() - NOTICES_KEPT, once=None).delete()
