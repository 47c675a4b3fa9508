"""The desk's reports. Each is a table, which the page, the API and the CSV export all show."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from typing import Any

from django.core.exceptions import ValidationError
from django.db import connection
from django.db.models import Count, Q
from django.utils import timezone
from django.utils.functional import Promise
from django.utils.translation import gettext_lazy as _

from loans.desk.queries.days import midnight, today
from loans.models import Custody, Loan, Unit
from loans.rules import desk_zone

Row = tuple[Any, ...]
CHUNK = 2000


@dataclass(frozen=True)
class Days:
    """Both days are included."""

    first: date
    last: date

    @classmethod
    def between(cls, first_day: date | None = None, last_day: date | None = None) -> "Days":
        """By default, the thirty days up to today."""
        last = last_day or max(today(), first_day or date.min)
        first = first_day or last - timedelta(days=29)
        if first > last:
            raise ValidationError({"last_day": _("Choose a day that is not before the first.")})
        return cls(first, last)

    @property
    def period(self) -> tuple[datetime, datetime]:
        return midnight(self.first), midnight(self.last, 1)


@dataclass(frozen=True)
class Report:
    title: Promise
    columns: dict[str, Promise]
    rows: Callable[[Days], Iterable[Row]]


def _fetch(sql: str, **values: Any) -> list[Row]:
    """Not prepared: a plan made for any period is four times slower on a month."""
    with connection.cursor() as cursor:
        cursor.execute(sql, values)
        return cursor.fetchall()


def _use(condition: str) -> str:
    """The order lets a long period be summed along an index, which takes a third less time."""
    return f"""(
        SELECT model_id, count(*) FILTER (WHERE out_at >= %(start)s) AS lent,
               sum(least(back_at, %(end)s) - greatest(out_at, %(start)s)) AS out
        FROM loans_custody
        WHERE loan_id IS NOT NULL AND out_at < %(end)s AND %(start)s < %(end)s AND {condition}
        GROUP BY 1 ORDER BY 1)"""


def use_per_model(days: Days) -> list[Row]:
    """Most used first. Time out counts only within the period, and only up to now."""
    start, end = days.period
    return _fetch(
        f"""
        WITH used AS (
            SELECT model_id, sum(lent)::int AS lent, date_part('epoch', sum(out)) AS out
            FROM ({_use("back_at > %(start)s")} UNION ALL {_use("back_at IS NULL")}) use GROUP BY 1
        ), stock AS (
            SELECT model_id, count(*) AS units FROM loans_unit WHERE id NOT IN (
                SELECT unit_id FROM loans_downtime WHERE cause IN ('lost', 'retired')
                AND upper_inf(period) AND lower(period) <= %(start)s)
            GROUP BY 1
        )
        SELECT model.name, model.title, units, coalesce(lent, 0),
               round(coalesce(out / 86400, 0)::numeric, 1)::float,
               round(coalesce(100 * out / units / date_part('epoch', %(end)s - %(start)s), 0))::int
        FROM stock LEFT JOIN used USING (model_id)
        JOIN loans_equipmentmodel model ON model.id = model_id
        ORDER BY 5 DESC, 4 DESC, 1
        """,
        start=start,
        end=min(end, timezone.now()),
    )


def unmet_demand(days: Days) -> list[Row]:
    """A loan counts once for a model, however often its requester tried."""
    start, end = days.period
    return _fetch(
        """
        SELECT model.name, model.title, count(*), sum(missing)::int FROM (
            SELECT short.model_id, max(wanted - free) AS missing
            FROM orchestration_auditentry,
                 jsonb_to_recordset(data->'short') AS short(model_id bigint, wanted int, free int)
            WHERE code = 'loan.unavailable' AND at >= %(start)s AND at < %(end)s
            GROUP BY short.model_id, reference
        ) asked JOIN loans_equipmentmodel model ON model.id = asked.model_id
        GROUP BY model.id ORDER BY 3 DESC, 4 DESC, 1
        """,
        start=start,
        end=end,
    )


def overdue(days: Days) -> Iterator[Row]:
    """Whatever is overdue now, longest first; the days do not narrow it."""
    now = timezone.now()
    late = Custody.objects.filter(back_at=None, due_at__lte=now).order_by("due_at", "pk")
    holder = ("holder__name", "holder__username", "holder_name")
    fields = ("unit__tag", "unit__model__name", "loan__reference", "due_at", *holder)
    for tag, model, reference, due_at, *names in late.values_list(*fields).iterator(CHUNK):
        yield tag, model, next(filter(None, names), ""), reference, due_at, (now - due_at).days


def loans(days: Days) -> Iterator[Row]:
    start, end = days.period
    found = Loan.objects.filter(starts_at__gte=start, starts_at__lt=end).order_by("pk")
    fields = ("reference", "state", "borrower__username", "starts_at", "ends_at", "returned_at")
    for *row, items in found.values_list(*fields, "reason", "items").iterator(CHUNK):
        yield *row, "; ".join(f"{i['quantity']} × {i.get('tag') or i['model']}" for i in items)


def equipment(days: Days) -> Iterator[Row]:
    """In the columns that an import reads."""
    fields = ("tag", "name", "model__category__name", "model__manufacturer", "model__name")
    return Unit.objects.order_by("pk").values_list(*fields, "location", "serial").iterator(CHUNK)


def hand_overs_by_day(days: Days) -> list[tuple[date, int]]:
    return _fetch(
        """
        SELECT began::date, (
            SELECT count(*) FROM loans_custody WHERE loan_id IS NOT NULL
            AND out_at >= began AT TIME ZONE %(zone)s
            AND out_at < (began + '1 day') AT TIME ZONE %(zone)s)
        FROM generate_series(%(first)s::timestamp, %(last)s::timestamp, '1 day') began ORDER BY 1
        """,
        first=days.first,
        last=days.last,
        zone=desk_zone().key,
    )


def overdue_by_age() -> list[tuple[Promise, int]]:
    now = timezone.now()
    ages = [_("Under a day"), _("1 to 6 days"), _("1 to 4 weeks"), _("Longer")]
    limits = [now - timedelta(days=days) for days in (0, 1, 7, 29)]
    beyond = Custody.objects.filter(back_at=None).aggregate(
        **{f"age{n}": Count("pk", filter=Q(due_at__lte=limit)) for n, limit in enumerate(limits)}
    )
    counts = [*beyond.values(), 0]
    return [(age, counts[n] - counts[n + 1]) for n, age in enumerate(ages)]


REPORTS = {
    "use": Report(
        _("Use per model"),
        {
            "model": _("Model"),
            "title": _("Title"),
            "units": _("Units"),
            "hand_overs": _("Times lent"),
            "days_out": _("Days out"),
            "percent_in_use": _("Percent in use"),
        },
        use_per_model,
    ),
    "unmet-demand": Report(
        _("Unmet demand"),
        {
            "model": _("Model"),
            "title": _("Title"),
            "requests": _("Requests"),
            "units_short": _("Units short"),
        },
        unmet_demand,
    ),
    "overdue": Report(
        _("Overdue"),
        {
            "tag": _("Asset tag"),
            "model": _("Model"),
            "holder": _("Holder"),
            "reference": _("Loan"),
            "due_at": _("Due back"),
            "days_late": _("Days late"),
        },
        overdue,
    ),
    "loans": Report(
        _("Loans"),
        {
            "reference": _("Loan"),
            "state": _("State"),
            "borrower": _("Borrower"),
            "starts_at": _("From"),
            "ends_at": _("Until"),
            "returned_at": _("Returned"),
            "reason": _("Reason"),
            "items": _("Equipment"),
        },
        loans,
    ),
    "equipment": Report(
        _("Equipment"),
        {
            "tag": _("Asset tag"),
            "name": _("Name"),
            "category": _("Category"),
            "manufacturer": _("Manufacturer"),
            "model": _("Model"),
            "location": _("Location"),
            "serial": _("Serial number"),
        },
        equipment,
    ),
}
