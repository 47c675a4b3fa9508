"""The site's own entries in the portal's menu."""

from django.utils.translation import gettext_lazy as _

from approvals.menu import Entry, Section, add, is_administrator

add(
    Section.SETTINGS,
    is_administrator,
    Entry("site:people", _("People"), "users", rank=-1),
    Entry("site:backups", _("Backups"), "database", rank=1),
    Entry("site:setup", _("Set-up"), "check", rank=1),
)
