"""What can be wrong with a request, and what is offered instead."""

from django.utils.translation import gettext_lazy as _

PROBLEMS = {
    "too_long": _("Use at most %(limit)s characters."),
    "not_text": _("This contains a character that is not text."),
    "no_text": _("Say what you need and when, for example “a camera next Tuesday”."),
    "too_many_words": _("This conversation has grown too long. Use the form instead."),
    "no_items": _("Choose at least one item."),
    "too_many_items": _("A request can have at most %(limit)s lines."),
    "too_many_units": _("Ask for at most %(limit)s of one model."),
    "unnamed_item": _("Item %(number)s needs a model, an asset tag or a kit."),
    "bad_quantity": _(
        "The quantity of item %(number)s must be a whole number from 1 to %(limit)s."
    ),
    "unknown_tag": _("No unit has the tag “%(name)s” (item %(number)s)."),
    "unknown_model": _("The catalogue has no model “%(name)s” (item %(number)s)."),
    "unknown_kit": _("The catalogue has no kit “%(name)s” (item %(number)s)."),
    "tag_is_one_unit": _("The tag “%(name)s” is one unit, so its quantity must be 1."),
    "tag_of_other_model": _("The tag “%(name)s” belongs to another model (item %(number)s)."),
    "no_starts_at": _("Say when the loan starts."),
    "no_ends_at": _("Say when the loan ends."),
    "no_such_date": _("Enter a real date."),
    "too_far_ahead": _("Choose a date within the next %(limit)s years."),
    "reversed": _("The end must come after the start."),
    "end_has_passed": _("The end is in the past."),
    "start_has_passed": _("The start is in the past."),
    "short_notice": _("The desk needs more notice. The earliest start is %(earliest_at)s."),
    "closed_day": _("The desk is closed on %(on_day)s."),
    "outside_hours": _("On that day the desk is open from %(opens)s to %(closes)s."),
    "too_long_a_loan": _(
        "That is longer than the desk lends for. The latest end is %(latest_at)s."
    ),
    "after_term": _("Everything must be back by %(on_day)s."),
    "after_condition": _("This loan was approved on condition that it is back by %(latest_at)s."),
    "already_started": _("The start cannot change once the equipment has been handed over."),
    "still_out": _("%(title)s is still out. Return it to the desk to drop it from the loan."),
    "inactive": _("The borrower or the requester no longer has an active account."),
    "will_need_exception": _(
        "Borrowing %(categories)s needs an exception, so review may be slower."
    ),
    "none_free": _("No %(title)s is free for the whole period."),
    "too_few": _("%(title)s: %(wanted)s wanted, but only %(free)s free for the whole period."),
    "unit_taken": _("%(tag)s (%(title)s) is not free for the whole period."),
    "unit_withdrawn": _("A unit that was set aside is now overdue elsewhere or out of service."),
    "refused_because": _("The booking service said: %(detail)s"),
    "reviewer_asks": _("The reviewer asks: %(comment)s"),
}

OFFERS = {
    "offer_period": _("Move it to %(period)s"),
    "offer_model": _("Take %(n)s × %(title)s instead"),
    "offer_fewer": _("Take only %(n)s × %(title)s"),
    "offer_without": _("Go on without %(title)s"),
    "offer_words": "%(words)s",
}
