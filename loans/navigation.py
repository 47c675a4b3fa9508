"""The loan desk's entries in the portal's menu."""

from operator import attrgetter

from django.utils.translation import gettext_lazy as _

from approvals.menu import Entry, Section, add, everyone, is_administrator

add(
    Section.OWN,
    everyone,
    Entry("loans:home", _("Home"), "home"),
    Entry("loans:catalogue", _("Catalogue"), "box"),
    Entry("loans:request", _("New request"), "plus"),
    Entry("loans:list", _("My loans"), "list"),
)
add(
    Section.DESK,
    attrgetter("works_the_desk"),
    Entry("desk:today", _("Today"), "clock"),
    Entry("desk:scan", _("Scan"), "scan"),
    Entry("desk:loans", _("Loans"), "log"),
    Entry("desk:timeline", _("Timeline"), "calendar"),
    Entry("desk:equipment", _("Equipment"), "tag"),
    Entry("desk:reports", _("Reports"), "chart"),
)
add(
    Section.SETTINGS,
    is_administrator,
    Entry("desk:rules", _("Desk rules"), "settings"),
    Entry("importing:start", _("Import"), "upload"),
    Entry("reading:aliases", _("Vocabulary"), "message"),
)
