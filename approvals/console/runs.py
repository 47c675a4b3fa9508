"""Reading runs."""

from contextlib import suppress
from typing import Any
from uuid import UUID

from django.db.models import Q, QuerySet
from django.http import Http404
from django.utils.translation import gettext as _

from orchestration.models import Run
from orchestration.queries import UNFINISHED, unfinished_runs

# The newest entries of a journal that are shown.
MOST_SHOWN = 100


def run(run_id: Any) -> Run:
    found = Run.objects.filter(pk=run_id).first()
    if found is None:
        raise Http404(_("There is no such run. Runs that have ended are pruned after a time."))
    return found


def search(q: str = "", status: str = "") -> QuerySet[Run]:
    """Unfinished runs, unless a state is named or `q` is a whole reference or id."""
    if not q:
        return Run.objects.filter(status=status) if status else unfinished_runs()
    named = Q(reference__in={q, q.upper()}, reference__gt="")
    with suppress(ValueError):
        named |= Q(pk=UUID(q))
    of_workflow = Q(workflow=q, status__in=[status] if status else UNFINISHED)
    found = Run.objects.filter(named | of_workflow)
    return found.filter(status=status) if status else found
