"""The classes of failure. What the engine does next depends on the class, never on the message."""

from typing import Any, ClassVar


class Failure(Exception):
    """A failure whose meaning is known. `data` is JSON and survives replay."""

    kind: ClassVar[str] = "failure"
    # Seconds for which the other side asked to be left alone.
    retry_after: float | None = None

    def __init__(self, message: object = "", *, data: dict[str, Any] | None = None) -> None:
        super().__init__(str(message))
        self.data = data or {}


class Unavailable(Failure):
    """Provably not processed, so trying again is safe. `retry_after` is in seconds."""

    kind = "unavailable"

    def __init__(
        self,
        message: object = "",
        retry_after: float | None = None,
        *,
        data: dict[str, Any] | None = None,
    ) -> None:
        super().__init__(message, data=data)
        self.retry_after = retry_after


class Invalid(Failure):
    """Bad input or a business refusal: ask for a correction, never resend."""

    kind = "invalid"


class Denied(Failure):
    """Not allowed: stop and escalate."""

    kind = "denied"


class Stale(Failure):
    """The approval no longer fits: review again."""

    kind = "stale"


class Unknown(Failure):
    """It may or may not have happened: find out before doing anything else."""

    kind = "unknown"
