"""A page that keeps itself up to date, and is drawn again only when it would differ."""

from hashlib import sha256
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.html import format_html

from approvals.templatetags.ui import poll


def fingerprint(value: object) -> str:
    return sha256(repr(value).encode()).hexdigest()[:12]


def render_live(
    request: HttpRequest,
    template: str,
    context: dict[str, Any],
    *,
    showing: object,
    seconds: float,
    status: int = 200,
) -> HttpResponse:
    """The template puts `{{ live }}` on the element to refresh whenever `showing` changes."""
    seen = fingerprint(showing)
    if request.headers.get("X-Seen") == seen:
        return HttpResponse(status=204)
    # A refresh would replace a refused form, and what was typed in it.
    live = status == 200 and format_html(
        """id="live" {} hx-select="#live" hx-headers='{{"X-Seen": "{}"}}'""",
        poll(request.get_full_path(), seconds),
        seen,
    )
    return render(request, template, {**context, "live": live or ""}, status=status)
