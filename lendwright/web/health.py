"""`/healthz` and `/readyz`, answered first: probes come by address, over plain HTTP."""

from django.db import DatabaseError, InterfaceError
from django.http import HttpRequest, HttpResponse, JsonResponse

from lendwright.web.middleware import Handler
from orchestration import queries


def answer_probes(get_response: Handler) -> Handler:
    def middleware(request: HttpRequest) -> HttpResponse:
        probe = request.path.rstrip("/")
        if probe not in ("/healthz", "/readyz"):
            return get_response(request)
        parts = _parts()
        # Requests are taken and kept while no worker runs, so only readiness asks for one.
        needed = ["database"] if probe == "/healthz" else ["database", "worker"]
        is_well = all(parts[name] == "ok" for name in needed)
        response = JsonResponse(parts, status=200 if is_well else 503)
        # A probe that fails is not an error in the server: keep it out of the log.
        response._has_been_logged = True  # type: ignore[attr-defined]
        return response

    return middleware


def _parts() -> dict[str, str]:
    try:
        has_worker = queries.live_workers().exists()
    except (DatabaseError, InterfaceError):
        return {"database": "down", "worker": "unknown"}
    return {"database": "ok", "worker": "ok" if has_worker else "down"}
