"""Answering "nothing has changed" to an open loan page, before any session is loaded."""

import re
from collections.abc import Callable

from django.http import HttpRequest, HttpResponse

from loans.queries.loans import stamp

Handler = Callable[[HttpRequest], HttpResponse]
LIVE = re.compile(r"/loans/([A-Z0-9-]+)/live/")


def answer_unchanged(get_response: Handler) -> Handler:
    """Only someone who was shown the page knows its stamp, and a 204 tells them nothing more."""

    def middleware(request: HttpRequest) -> HttpResponse:
        polled = LIVE.fullmatch(request.path_info)
        if polled and request.GET.get("seen", "") == stamp(polled[1]):
            return HttpResponse(status=204, headers={"Cache-Control": "no-store"})
        return get_response(request)

    return middleware
