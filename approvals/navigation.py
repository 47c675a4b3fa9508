"""The entries of reviews and of the console in the portal's menu."""

from django.utils.translation import gettext_lazy as _

from approvals.console.queries import attention_count
from approvals.inbox import waiting_count
from approvals.menu import Entry, Section, add, everyone, is_administrator, is_reviewer
from approvals.notices import unread_count

add(Section.OWN, everyone, Entry("approvals:notices", _("Notices"), "bell", unread_count, rank=1))
add(
    Section.REVIEW,
    is_reviewer,
    Entry("approvals:inbox", _("Inbox"), "inbox", waiting_count),
    Entry("approvals:stand_ins", _("Stand-ins"), "users"),
)
add(
    Section.OPERATIONS,
    is_administrator,
    Entry("console:dashboard", _("Dashboard"), "activity"),
    Entry("console:reconciliation", _("Reconciliation"), "refresh", lambda user: attention_count()),
    Entry("console:operations", _("Outside actions"), "link"),
    Entry("console:runs", _("Runs"), "play"),
    Entry("console:stops", _("Stops"), "pause"),
    Entry("console:log", _("Log"), "log"),
)
add(Section.SETTINGS, is_administrator, Entry("approvals:policy", _("Approval policy"), "shield"))
