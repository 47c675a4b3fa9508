from contextlib import suppress
from datetime import timedelta

from django.urls import NoReverseMatch

from orchestration import chore


@chore(every=timedelta(minutes=1))
def watch() -> None:
    from approvals.console import alerts, charts
    from approvals.console.figures import Figures

    figures = Figures()
    charts.record(figures.exceptions)
    # A host project that has not mounted the console has nowhere to send its administrators.
    with suppress(NoReverseMatch):
        alerts.tell_administrators(figures)
