"""The log of every decision and manual intervention."""

from collections.abc import Iterator
from datetime import date, datetime, time, timedelta
from typing import Any

from django.contrib.postgres.search import SearchQuery
from django.db.models import Q, QuerySet
from django.http import StreamingHttpResponse
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from approvals.directory import directory, name_of
from approvals.queries import people_by_id
from approvals.web import csv_response
from orchestration.models import AuditEntry
from orchestration.models.audit import searchable_words
from orchestration.wording import say

# By the first part of an entry's code. Whatever an application records falls under "other".
TOPICS = {
    "proposal": gettext_lazy("Decisions"),
    "operation": gettext_lazy("Findings and retries"),
    "run": gettext_lazy("Runs"),
    "stop": gettext_lazy("Stops"),
    "other": gettext_lazy("Everything else"),
}
MOST_WORDS = 8
EXPORT_BATCH = 2000
# Where people's own words are kept in an entry's data.
NOTES = ("comment", "reason", "evidence", "note")


def entries(
    q: str = "", topic: str = "", since: date | None = None, until: date | None = None
) -> QuerySet[AuditEntry]:
    """Every word of `q` must be in the entry, or in the name of whoever made it."""
    found = AuditEntry.objects.filter(manual=True).alias(words=searchable_words())
    for word in q.split()[:MOST_WORDS]:
        # Read first: with a subquery under the OR, PostgreSQL could use neither index.
        people = list(directory().search(word).values_list("pk", flat=True))
        found = found.filter(Q(words=SearchQuery(word, config="simple")) | Q(actor__in=people))
    if topic == "other":
        found = found.exclude(code__regex=rf"^({'|'.join(TOPICS)})\.")
    elif topic:
        found = found.filter(code__startswith=f"{topic}.")
    if since:
        found = found.filter(at__gte=_midnight(since))
    if until and until < date.max:
        found = found.filter(at__lt=_midnight(until + timedelta(days=1)))
    return found.select_related("actor")


def sentence(entry: AuditEntry) -> str:
    return say(entry.code, {"reference": entry.reference, **entry.data})


def told(entry: AuditEntry) -> tuple[str, str]:
    """Its sentence, and the person's own words unless the sentence quotes them already."""
    said = sentence(entry)
    words = (str(entry.data.get(name) or "") for name in NOTES)
    return said, " ".join(text for text in words if text not in said)


def author(entry: AuditEntry) -> str:
    return name_of(entry.actor) if entry.actor else ""


def export(found: QuerySet[AuditEntry]) -> StreamingHttpResponse:
    header = [_("When"), _("Who"), _("Reference"), _("Code"), _("What"), _("Note")]
    return csv_response("log.csv", header, _rows(found))


def _rows(found: QuerySet[AuditEntry]) -> Iterator[list[Any]]:
    """Newest first, in batches, so that no cursor stays open while a slow download drains."""
    rest = found = found.select_related(None).order_by("-id")
    while rows := list(rest[:EXPORT_BATCH]):
        people = people_by_id(entry.actor_id for entry in rows)
        names = {person.pk: name_of(person) for person in people.values()}
        for entry in rows:
            yield [entry.at, names.get(entry.actor_id), entry.reference, entry.code, *told(entry)]
        rest = found.filter(id__lt=rows[-1].id)


def _midnight(day: date) -> datetime:
    return datetime.combine(day, time.min, timezone.get_current_timezone())
