from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from approvals.console import alerts, charts, queries
from approvals.console.cases import Group, titled
from approvals.console.figures import Figures
from approvals.console.pages import PAGE
from approvals.web import administrators_only, paginate, render_live

TONES = {Group.UNKNOWN: "warning", Group.FAILED: "danger", Group.SUSPENDED: "warning"}
OLDEST_OF_EACH = 4
OLDEST_IN_ONE_GROUP = 10


@administrators_only
@require_safe
def dashboard(request: HttpRequest) -> HttpResponse:
    figures = Figures()
    chosen = request.GET.get("group") if request.GET.get("group") in Group.values else None
    shown = [q for q, count in figures.counts.items() if count and chosen in (None, q.group)]
    size = OLDEST_IN_ONE_GROUP if chosen else OLDEST_OF_EACH
    batches = titled(*(q.describe(queries.oldest(queue=q, size=size)) for q in shown))
    context = {
        "alerts": alerts.current(figures),
        "stops": figures.stops,
        "groups": [
            (group, count, TONES.get(group, "neutral") if count else "neutral")
            for group, count in figures.by_group.items()
        ],
        "chosen": chosen and Group(chosen),
        "queues": [(q, figures.counts[q], cases) for q, cases in zip(shown, batches, strict=True)],
        "ages": charts.open_reviews_by_age(),
        "figures": figures,
        **charts.by_day(figures.exceptions),
    }
    showing = list(figures.counts.values()), context["alerts"], figures.stops, figures.workers
    return render_live(request, "console/dashboard.html", context, showing=showing, seconds=10)


@administrators_only
@require_safe
def queue(request: HttpRequest, name: str) -> HttpResponse:
    found = queries.queue_named(name)
    page = paginate(request, found.rows(), *found.order, size=PAGE)
    context = {
        "queue": found,
        "page": page,
        "cases": titled(found.describe(page.rows))[0],
        "tabs": queries.counts(exceptional=True).items() if found.exceptional else None,
    }
    return render(request, "console/queue.html", context)
