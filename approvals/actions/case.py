"""What all actions on a review share: the lock order, and one write for all their rows."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from django.db import transaction
from django.http import Http404
from django.utils import timezone
from django.utils.translation import gettext as _

import orchestration
from approvals import rows
from approvals.entitlement import is_reviewer
from approvals.force import expiry
from approvals.kinds import Kind, home_of, kind_named
from approvals.models import Decision, Notice, Review, Status
from approvals.policy import Policy
from approvals.routing import note_route, route
from approvals.seats import Route
from orchestration.models import AuditEntry
from orchestration.models.saving import SavedOften, together


@dataclass
class Case:
    """A locked review, and the rows that are to be written with it."""

    review: Review
    policy: Policy
    locked: Any = None
    new_rows: list[SavedOften] = field(default_factory=list)

    @property
    def kind(self) -> Kind:
        return kind_named(self.review.proposal.kind)

    def log(self, code: str, actor: Any = None, *, manual: bool = False, **data: Any) -> None:
        proposal = self.review.proposal
        data |= {"proposal": str(proposal.pk), "version": proposal.version}
        self.new_rows.append(
            AuditEntry(
                code=code,
                reference=proposal.reference,
                actor_id=actor and actor.pk,
                manual=manual or actor is not None,
                data=data,
            )
        )

    def _notice(self, user_id: Any, code: str, data: dict[str, Any], **fields: Any) -> None:
        proposal = self.review.proposal
        data = {**data, "title": proposal.title}
        self.new_rows.append(
            Notice(user_id=user_id, code=code, reference=proposal.reference, data=data, **fields)
        )

    def tell_requester(self, code: str, **data: Any) -> None:
        proposal = self.review.proposal
        for user_id in {proposal.requester_id, proposal.subject_id} - {None}:
            self._notice(user_id, code, data, url=home_of(proposal))

    def ask(self, people: Collection[str], code: str) -> None:
        """Call these reviewers, and whoever stands in for them, to the review page."""
        proposal = self.review.proposal
        deputies = {deputy for deputy, _principal in rows.stand_ins(people) if is_reviewer(deputy)}
        for user_id in sorted(deputies.union(people).difference(proposal.parties)):
            self._notice(user_id, code, {}, url=proposal.get_absolute_url(), asks_about=proposal.pk)

    def follow(self, found: Route | None = None, call: str = "") -> None:
        """Bring an open review up to date with its route: approve it, or call new reviewers."""
        review = self.review
        found = found or route(review, self.policy)
        asked = set(review.waiting_on)
        note_route(review, self.policy, found)
        if found.satisfied:
            self.approve()
        else:
            again = review.proposal.version > 1
            code = call or ("notice.review_again" if again else "notice.review")
            self.ask(set(review.waiting_on) - asked, code)

    def approve(self) -> None:
        self.close(Status.APPROVED)
        self.review.expires_at = expiry(self.review, self.policy)
        self.tell_requester("notice.approved", conditions=self.review.conditions)

    def close(self, status: Status, why: str = "") -> None:
        review = self.review
        if review.status == Status.OPEN and not review._state.adding:
            rows.stop_asking(review.pk)
        review.status, review.why, review.waiting_on = status, why, []
        review.closed_at = review.closed_at or timezone.now()

    def save(self) -> None:
        with together():
            for row in [self.review, *self.new_rows]:
                row.save()
        self.new_rows = []

    def announce(self, decision: Decision | None = None) -> None:
        """Tell the application and the run of the saved review's new status."""
        if on_change := self.kind.on_change:
            on_change(self.review, decision, self.locked)
        self.wake()

    def wake(self) -> None:
        if run_id := self.review.proposal.run_id:
            orchestration.wake(run_id)


@contextmanager
def open_case(proposal_id: Any) -> Iterator[Case]:
    """A transaction that holds the application's lock and then the proposal's."""
    with transaction.atomic():
        try:
            kind, reference = rows.identify(proposal_id)
        except Review.DoesNotExist:
            raise Http404(_("There is no such proposal.")) from None
        locked = kind_named(kind).lock(reference)
        yield Case(*rows.load(proposal_id, lock=True), locked)
