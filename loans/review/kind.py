"""How loans plug into approvals."""

from django.urls import reverse

import approvals
from loans.locks import lock_loan
from loans.review import evidence, suggestions, verdicts
from loans.review.proposals import KIND

approvals.register(
    approvals.Kind(
        KIND,
        lock=lock_loan,
        on_change=verdicts.follow_review,
        may_withdraw=verdicts.may_withdraw,
        fields=evidence.fields,
        evidence_template="loans/review_evidence.html",
        evidence=evidence.evidence,
        evidence_data=evidence.evidence_data,
        suggestion_form=suggestions.SuggestionForm,
        check_conditions=suggestions.check_conditions,
        clashes=evidence.clashes,
        result=evidence.result,
        url=lambda reference: reverse("loans:loan", args=[reference]),
    )
)
