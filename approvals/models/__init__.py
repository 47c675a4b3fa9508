from approvals.models.proposals import Proposal, Review

__all__ = ["Proposal", "Review"]
