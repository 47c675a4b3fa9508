"""Why an action says no, beside Django's ValidationError, PermissionDenied and Http404."""

from django.utils.functional import Promise


class Refusal(Exception):
    """Carries a translated sentence for the person, and the HTTP status that fits it."""

    status: int

    def __init__(self, message: str | Promise) -> None:
        super().__init__(str(message))


class Conflict(Refusal):
    """What the person saw is no longer how things stand."""

    status = 409


class KeyReused(Refusal):
    """An idempotency key came back with another body."""

    status = 422


class Paused(Refusal):
    """An administrator has stopped this kind of work."""

    status = 503
