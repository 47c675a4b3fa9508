"""Each action checks permission, locks, writes, logs and wakes the run, in one transaction."""

from approvals.actions.bulk import decide_many
from approvals.actions.deciding import decide, withdraw
from approvals.actions.policies import save_policy, set_fallback_reviewers
from approvals.actions.rerouting import reassign, reroute
from approvals.actions.stand_ins import appoint_stand_in, end_stand_in

__all__ = [
    "appoint_stand_in",
    "decide",
    "decide_many",
    "end_stand_in",
    "reassign",
    "reroute",
    "save_policy",
    "set_fallback_reviewers",
    "withdraw",
]
