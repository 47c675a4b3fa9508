"""The header with which a caller makes a call safe to repeat."""

from drf_spectacular.utils import OpenApiParameter
from rest_framework.request import Request

from loans.terms import MAX_KEY

IDEMPOTENCY_KEY = OpenApiParameter(
    "Idempotency-Key",
    {"type": "string", "maxLength": MAX_KEY},
    OpenApiParameter.HEADER,
    description="A repeat with the same key and body makes nothing new, and gives the same answer.",
)


def idempotency_key(request: Request) -> str:
    """The header's standard puts the key in quotes; most clients send it bare."""
    return request.META.get("HTTP_IDEMPOTENCY_KEY", "").removeprefix('"').removesuffix('"')
