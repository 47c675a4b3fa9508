from django.utils.translation import gettext_lazy as _

from orchestration.wording import register

register(
    {
        "desk.saved": _("“%(name)s” was saved."),
        "desk.deleted": _("“%(name)s” was deleted."),
        "desk.units_added": _("Units were added to %(name)s: %(count)s."),
        "desk.pool_resized": _("The pool of %(name)s now holds %(count)s."),
        "desk.out_of_service": _("%(tag)s was taken out of service."),
        "desk.back_in_service": _("%(tag)s was put back in service."),
        "desk.rules_changed": _("The desk's rules were changed."),
    }
)
