"""A destination's promises, in words."""

from django.utils.translation import gettext as _

from orchestration.effects.values import Destination


def explain(destination: Destination) -> str:
    """What happens after an unknown outcome."""
    sentences = []
    if destination.lookup:
        sentences.append(_("Its key is looked up, and a matching record settles it."))
    if destination.resend_window:
        sentences.append(
            _(
                "It is sent again under the same key, for up to %(seconds)s seconds"
                " after the first attempt."
            )
            % {"seconds": f"{destination.resend_window:.10g}"}
        )
    elif destination.deduplicates_for:
        sentences.append(_("Keys are not remembered long enough for a repeat to be safe."))
    if destination.proves_absence:
        sentences.append(
            _(
                "If it is still not found %(seconds)s seconds after the attempt ended,"
                " it is sent again."
            )
            % {"seconds": f"{destination.settles_within:.10g}"}
        )
    if destination.lookup or destination.resend_window:
        sentences.append(_("If that does not settle it, an administrator decides."))
    else:
        sentences.append(_("It is not sent again. An administrator checks, and decides."))
    return " ".join(sentences)
