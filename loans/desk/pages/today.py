from typing import Any
from uuid import UUID

from django.http import Http404, HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from approvals.actions import decide
from approvals.queries import current_policy
from approvals.web import is_htmx, paginate
from loans.desk.labels import public_address, qr_code
from loans.desk.queries import today as queries
from loans.desk.queries.days import midnight
from loans.desk.queries.days import today as this_day
from loans.desk.web import Request, desk_page, press
from loans.threats import threats

SHOWN = 10
TITLES = {
    "pick_ups": gettext_lazy("Pick-ups"),
    "returns": gettext_lazy("Returns"),
    "overdue": gettext_lazy("Overdue"),
    "unsettled": gettext_lazy("Bookings that are not settled"),
}


@desk_page("GET")
def today(request: Request) -> HttpResponse:
    queues = {}
    for name in queries.QUEUES:
        loans, count = queries.most_pressing(name, SHOWN)
        url = reverse("desk:queue", args=[name])
        queues[name] = {
            "name": name,
            "title": TITLES[name],
            "loans": loans,
            "count": count,
            "url": url,
        }
    context = {
        "midnight": midnight(this_day()),
        "queues": queues,
        "threats": threats(SHOWN),
        "imported_out": queries.count_imported_out()[0],
        **_walk_ups(request),
    }
    return render(request, "desk/today.html", context)


@desk_page("GET")
def queue(request: Request, name: str) -> HttpResponse:
    if name not in TITLES:
        raise Http404
    page = paginate(request, queries.queue(name), queries.QUEUES[name], "pk", size=30)
    context = {"name": name, "title": TITLES[name], "page": page, "midnight": midnight(this_day())}
    return render(request, "desk/queue.html", context)


@desk_page("GET")
def walk_up(request: Request) -> HttpResponse:
    waiting = _walk_ups(request)
    if is_htmx(request):
        if request.get_full_path() == waiting["walk_ups_url"]:
            return HttpResponse(status=204)
        return render(request, "desk/parts/walk_ups.html", waiting)
    address = public_address("loans:request", walk_up="on")
    context = {"address": address, "code": qr_code(address), "allowed": current_policy().walk_up}
    return render(request, "desk/walk_up.html", context | waiting)


def _walk_ups(request: Request) -> dict[str, Any]:
    found = queries.walk_ups(timezone.now(), most=SHOWN)
    seen = "-".join(str(asked.pk) for asked in found)
    url = f"{reverse('desk:walk_up')}?seen={seen}"
    return {"walk_ups": found, "walk_ups_url": url, "me": str(request.user.pk)}


@desk_page("POST")
def approve(request: Request, reference: str, proposal_id: UUID) -> HttpResponse:
    digest = request.POST.get("digest", "")
    return press(
        request,
        lambda: decide(request.user, proposal_id, verdict="approve", digest=digest),
        _("Your approval is recorded."),
        reverse("desk:loan", args=[reference]),
        back=reverse("desk:today"),
    )
