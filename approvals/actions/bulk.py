"""Deciding several proposals at once."""

from collections.abc import Mapping
from typing import Any
from uuid import UUID

from django.core.exceptions import PermissionDenied, ValidationError
from django.http import Http404
from django.utils.translation import gettext as _

from approvals.actions.deciding import decide
from approvals.models import Decision
from orchestration.refusals import Conflict

MAX_AT_ONCE = 100


def decide_many(
    actor: Any, digests: Mapping[UUID, str], *, verdict: str, comment: str = ""
) -> dict[UUID, Decision | Exception]:
    """Each is its own decision on its own digest, so a refusal of one leaves the others standing.

    A comment that will not do is refused at the first proposal, before anything is recorded.
    """
    if not 0 < len(digests) <= MAX_AT_ONCE:
        raise ValidationError(_("Choose from 1 to %(limit)d requests.") % {"limit": MAX_AT_ONCE})
    results: dict[UUID, Decision | Exception] = {}
    for proposal_id, digest in digests.items():
        try:
            results[proposal_id] = decide(
                actor, proposal_id, verdict=verdict, digest=digest, comment=comment
            )
        except (Conflict, PermissionDenied, Http404) as refusal:
            results[proposal_id] = refusal
    return results
