from collections.abc import Mapping
from datetime import datetime
from functools import partial
from typing import Any

from django.utils.translation import gettext_lazy as _

from approvals.dates import when
from orchestration.wording import register


def _with_gap(sentence: Any, data: Mapping[str, Any]) -> str:
    return sentence % {
        name: when(datetime.fromisoformat(data[name])) for name in ("since", "until")
    }


_ABOUT_THE_GAP = {
    "recovery.restored": _(
        "The desk was restored from a backup. It has no record of %(since)s to %(until)s."
    ),
    "recovery.check_loan": _(
        "The desk was restored from a backup. If this loan was changed or cancelled between "
        "%(since)s and %(until)s, please do that again."
    ),
    "recovery.gate_shut": _(
        "The desk was restored and has no record of %(since)s to %(until)s. It sends nothing "
        "until its records have been compared with the destinations'."
    ),
}

register({code: partial(_with_gap, sentence) for code, sentence in _ABOUT_THE_GAP.items()})
register(
    {
        "recovery.booked": _(
            "This loan was booked after the backup was taken. Its units are kept for it, and "
            "once it is approved that same booking is used."
        ),
        "recovery.revised": _(
            "This loan's booking was changed after the backup was taken. The units are kept for "
            "it; ask for the change again."
        ),
        "recovery.cancelled": _("Its booking was cancelled after the backup was taken."),
        "recovery.unsent": _("The desk was restored from a backup before this was booked."),
        "recovery.reported": _("An administrator reported that the destination holds %(id)s."),
        "recovery.released": _(
            "An administrator freed the units that were kept since the restore."
        ),
        "recovery.difference.created": _(
            "Requested and booked in the gap. The loan is lost here, and its units are kept free."
        ),
        "recovery.difference.booked": _(
            "Booked in the gap. Once it is approved here it takes that booking over."
        ),
        "recovery.difference.revised": _(
            "Changed in the gap. Both sets of units are kept until the change is made again."
        ),
        "recovery.difference.cancelled": _(
            "Cancelled in the gap. A loan that has not been collected is cancelled here too."
        ),
        "recovery.difference.missing": _(
            "We hold a receipt, but the destination does not list the booking. Check it there."
        ),
        "recovery.difference.repeated": _(
            "The destination holds more than one booking. Cancel the extra ones there."
        ),
        "recovery.difference.unsent": _(
            "Approved but never sent, so it may have been called off. It is reviewed again."
        ),
    }
)
