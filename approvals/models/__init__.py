import approvals.console.models  # noqa: F401
from approvals.models.decisions import Decision, Verdict
from approvals.models.notices import Notice
from approvals.models.policies import PolicyVersion, StandIn
from approvals.models.proposals import Proposal, Review, Status

__all__ = [
    "Decision",
    "Notice",
    "PolicyVersion",
    "Proposal",
    "Review",
    "StandIn",
    "Status",
    "Verdict",
]
