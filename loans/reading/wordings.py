"""The reader's questions, and the audit sentences for aliases."""

from datetime import date

from django.utils.translation import gettext_lazy as _

from approvals import dates
from orchestration.wording import register

register(
    {
        "reading.no_items": _("Which equipment do you need?"),
        "reading.unknown_item": _(
            "The catalogue has nothing like “%(words)s”. What would you like instead?"
        ),
        "reading.unclear_item": _("Which equipment do you mean by “%(words)s”?"),
        "reading.perhaps_item": _("Do you also need to borrow “%(words)s”?"),
        "reading.unknown_tag": _("No unit has the tag “%(words)s”. Which one do you mean?"),
        "reading.unclear_quantity": _("How many do you need of “%(words)s”?"),
        "reading.unclear_number": _("What does “%(words)s” refer to?"),
        "reading.too_many_items": _("That is more than one loan can hold. What do you need most?"),
        "reading.no_start": _("From which day do you need it?"),
        "reading.no_end": _("On which day will you bring it back?"),
        "reading.date_order": _(
            "“%(words)s” can be read day first or month first. Which date do you mean?"
        ),
        "reading.unclear_date": _("Which date do you mean by “%(words)s”?"),
        "reading.unclear_time": _("Which time do you mean by “%(words)s”?"),
        "reading.no_such_date": _("There is no date “%(words)s”. Which one do you mean?"),
        "reading.several_periods": _(
            "A loan has one period, and the request names several dates. Which period do you need?"
        ),
        "reading.past_date": _("%(words)s has passed. From which day do you need it?"),
        "reading.ends_too_early": _("The end is not after the start. When will you bring it back?"),
        "reading.offer_day": lambda data: dates.day(date.fromisoformat(data["words"])),
        "reading.alias_added": _("“%(phrase)s” now stands for %(model)s."),
        "reading.alias_removed": _("“%(phrase)s” no longer stands for %(model)s."),
    }
)
