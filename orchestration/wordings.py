from django.utils.translation import gettext_lazy as _

import orchestration.effects.wordings  # noqa: F401
from orchestration import wording

wording.register(
    {
        "run.is_ready": _("It is waiting for a worker."),
        "run.is_running": _("It is being worked on."),
        "run.is_waiting": _("It is waiting."),
        "run.is_suspended": _("An administrator has suspended it."),
        "run.is_done": _("It has finished."),
        "run.is_cancelled": _("It was cancelled."),
        "run.awaiting_answer": _("It is waiting for an answer."),
        "run.sleeping": _("It is waiting for a timer."),
        "run.interrupted": _("It was interrupted."),
        "run.failed": _("It ended with an error."),
        "run.held": _("It is held for review."),
        "run.undecodable": _("A value that it stored can no longer be read."),
        "run.over_budget": _("It has reached its budget."),
        "run.unstable_question": _("Its question changes each time it is asked."),
        "run.stranded": _("The code that it began with has changed."),
        "run.no_worker": _("No worker has its workflow at this version."),
        "run.keeps_crashing": _("It keeps stopping the worker that runs it."),
        "run.became_failed": _("Processing stopped with an error, and needs an administrator."),
        "run.became_held": _("Processing is on hold until an administrator has looked at it."),
        "run.manual_retry": _("An administrator had the processing tried again: %(reason)s"),
        "run.manual_suspend": _("An administrator suspended the processing: %(reason)s"),
        "run.manual_resume": _("An administrator resumed the processing: %(reason)s"),
        "run.manual_cancel": _("An administrator cancelled the processing: %(reason)s"),
        "run.manual_migrate": _(
            "An administrator moved the processing to a newer version: %(reason)s"
        ),
    }
)
