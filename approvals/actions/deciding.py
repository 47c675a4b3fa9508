"""A person's verdict on the one version they saw."""

import json
from collections.abc import Mapping
from typing import Any

from django.core.exceptions import PermissionDenied, ValidationError
from django.core.serializers.json import DjangoJSONEncoder
from django.utils import timezone
from django.utils.translation import gettext as _

from approvals import conditions as terms
from approvals.actions.case import Case, open_case
from approvals.entitlement import decides_as, has_a_say_in_approval, is_party, speaks_for
from approvals.models import Decision, Proposal, Status, Verdict
from approvals.routing import note_route, route
from orchestration.models.saving import together
from orchestration.refusals import Conflict
from orchestration.wording import say

MAX_COMMENT = 2000
VERDICTS = [Verdict.APPROVE.value, Verdict.REJECT.value, Verdict.REQUEST_CHANGES.value]
STATUS_AFTER: dict[str, Status] = {
    Verdict.REJECT: Status.REJECTED,
    Verdict.REQUEST_CHANGES: Status.CHANGES_REQUESTED,
    Verdict.WITHDRAW: Status.WITHDRAWN,
}


def decide(
    actor: Any,
    proposal_id: Any,
    *,
    verdict: str,
    digest: str,
    comment: str = "",
    conditions: Mapping[str, Any] | None = None,
    suggestion: Mapping[str, Any] | None = None,
) -> Decision:
    """Record a verdict. An exact repeat returns the first decision and changes nothing.

    `suggestion` is input for the kind's suggestion form.
    """
    if verdict not in VERDICTS:
        raise ValidationError({"verdict": _("Choose to approve, reject or ask for changes.")})
    with open_case(proposal_id) as case:
        review = case.review
        if is_party(actor, review):
            raise PermissionDenied(
                _("You cannot decide a request that is yours or that you edited.")
            )
        found = route(review, case.policy) if review.status == Status.OPEN else None
        principal = found and decides_as(actor, review, found)
        decision = Decision(
            proposal=review.proposal,
            digest=digest,
            verdict=verdict,
            actor=actor,
            policy_version=case.policy.version,
            comment=comment.strip(),
            conditions=terms.stored(conditions or {}),
        )
        if found is None or not principal:
            entitled = found.people | found.spoken_for if found else review.reviewers
            if not speaks_for(actor, review, entitled):
                raise PermissionDenied(_("This request is not yours to decide."))
            return _repeat(case, decision)
        if digest != review.proposal.digest:
            raise Conflict(_("This is not the version that you saw. Review it again."))
        decision.suggestion = _checked_suggestion(case, decision, suggestion)
        _check(case, decision)

        me = str(actor.pk)
        decision.on_behalf_of_id = None if principal == me else principal
        if verdict == Verdict.APPROVE:
            review.approvals = [*review.approvals, [me, principal]]
            review.conditions = terms.strictest(review.conditions, decision.conditions)
            case.follow(found.after(me, principal))
        else:
            note_route(review, case.policy, found)
        _record(case, decision)
        return decision


def withdraw(actor: Any, proposal_id: Any, *, comment: str) -> Decision:
    """Take back an approval, which ends this version even if others have approved it too."""
    with open_case(proposal_id) as case:
        review, proposal = case.review, case.review.proposal
        if not has_a_say_in_approval(actor, review):
            raise PermissionDenied(_("Only an approver or an administrator may withdraw it."))
        earlier = proposal.decisions.filter(verdict=Verdict.WITHDRAW, actor=actor).first()
        if earlier:
            return earlier
        if not review.has_approval:
            raise Conflict(_("There is no approval to withdraw."))
        if not case.kind.may_withdraw(proposal):
            raise Conflict(_("It is too late to withdraw this approval."))
        decision = Decision(
            proposal=proposal,
            digest=proposal.digest,
            verdict=Verdict.WITHDRAW,
            actor=actor,
            policy_version=case.policy.version,
            comment=comment.strip(),
        )
        _check(case, decision)
        _record(case, decision)
        return decision


def _repeat(case: Case, posted: Decision) -> Decision:
    """The decision that this post repeats, if it still stands. Anything else comes too late."""
    review, proposal = case.review, case.review.proposal
    newer = Proposal.objects.filter(reference=proposal.reference, version__gt=proposal.version)
    if newer.exists():
        raise Conflict(_("A newer version has replaced this one. Nothing was decided."))
    if review.status in (Status.VOID, Status.LAPSED, Status.WITHDRAWN):
        why = say(review.why or f"proposal.is_{review.status}", {})
        raise Conflict(_("This version can no longer be decided. %(why)s") % {"why": why})
    same = ("actor_id", "verdict", "digest", "comment", "conditions")
    earlier = proposal.decisions.filter(**{name: getattr(posted, name) for name in same}).first()
    if earlier is None:
        raise Conflict(_("This has already been decided. Your decision was not recorded."))
    return earlier


def _check(case: Case, decision: Decision) -> None:
    if len(decision.comment) > MAX_COMMENT or "\0" in decision.comment:
        message = _("Write plain text of at most %(limit)d characters.") % {"limit": MAX_COMMENT}
        raise ValidationError({"comment": message})
    if decision.verdict != Verdict.APPROVE:
        if decision.conditions:
            raise ValidationError({"conditions": _("Only an approval can have conditions.")})
        if not decision.comment and not decision.suggestion:
            raise ValidationError({"comment": _("Give a reason, which the requester will read.")})
    valid_until = terms.time_of(decision.conditions, "valid_until")
    if valid_until and valid_until <= timezone.now():
        raise ValidationError({"valid_until": _("Choose a time in the future.")})
    if check := case.kind.check_conditions:
        if decision.conditions:
            check(decision.proposal, terms.parsed(decision.conditions))
    elif "latest_return" in decision.conditions:
        raise ValidationError({"latest_return": _("This kind of request has nothing to return.")})


def _checked_suggestion(
    case: Case, decision: Decision, suggestion: Mapping[str, Any] | None
) -> dict[str, Any]:
    if not suggestion:
        return {}
    form_class = case.kind.suggestion_form
    if form_class is None or decision.verdict != Verdict.REQUEST_CHANGES:
        raise ValidationError({"suggestion": _("Values cannot be suggested with this decision.")})
    form: Any = form_class(suggestion)
    form.proposal = decision.proposal
    if set(suggestion) - set(form.fields):
        message = _("Only these can be suggested: %(names)s.") % {"names": ", ".join(form.fields)}
        raise ValidationError({"suggestion": message})
    if not form.is_valid():
        raise ValidationError(
            {f"suggestion.{name}": e for name, e in form.errors.as_data().items()}
        )
    values = {k: v for k, v in form.cleaned_data.items() if v not in (None, "", [], {})}
    return json.loads(json.dumps(values, cls=DjangoJSONEncoder))


@together()
def _record(case: Case, decision: Decision) -> None:
    review = case.review
    review.comment = decision.comment
    review.reviewers = sorted({*review.reviewers, str(decision.actor_id)})
    if status := STATUS_AFTER.get(decision.verdict):
        case.close(status)
        case.tell_requester(f"notice.{status}", comment=decision.comment)
    case.new_rows.append(decision)
    case.log(
        "proposal.approved_in_part"
        if review.status == Status.OPEN
        else f"proposal.{review.status}",
        decision.actor,
        digest=decision.digest,
        comment=decision.comment,
        conditions=decision.conditions,
        on_behalf_of=decision.on_behalf_of_id,
    )
    case.save()
    if review.status != Status.OPEN:
        case.announce(decision)
