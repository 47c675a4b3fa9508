from django.utils.translation import gettext_lazy as _

from orchestration.wording import register

register(
    {
        "alert.no_workers": _("No worker is running, so nothing is being processed."),
        "alert.workers_not_working": _(
            "Workers are alive, but due work has not been taken up for over a minute."
        ),
        "alert.broker_silent": _(
            "No message is reaching the workers. Check that beat and the broker are running."
        ),
        "alert.failed_checkpoints": _("Checkpoint writes that failed in the last day: %(count)s."),
        "alert.growing_exceptions": _("Exceptions are piling up. New in the last hour: %(count)s."),
        "alert.needs_a_person": _("Cases that need an administrator: %(count)s."),
        "alert.stuck_approvals": _(
            "Approvals that have no reviewer or have waited too long: %(count)s."
        ),
        "alert.pruning_overdue": _("Pruning is overdue. Runs kept past their time: %(count)s."),
        "alert.failing_chores": _("Housekeeping jobs that are failing: %(count)s."),
        "operation.check_asked": _("Had unknown outcomes checked again: %(count)s."),
        "admin.saved": _("Saved %(name)s in the Django admin."),
    }
)
