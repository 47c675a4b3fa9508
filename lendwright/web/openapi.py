"""The API's OpenAPI description."""

from functools import lru_cache
from typing import Any

from django.utils import translation
from drf_spectacular.extensions import OpenApiAuthenticationExtension
from drf_spectacular.generators import SchemaGenerator
from drf_spectacular.renderers import OpenApiJsonRenderer2, OpenApiYamlRenderer
from drf_spectacular.views import SpectacularAPIView

from approvals.api.base import PROBLEM
from lendwright.accounts.bearer import BearerAuthentication

# Middleware gives these answers, so no view declares them.
ANY_CALL = {
    "429": "Too many requests. `Retry-After` says when to come back.",
    "503": "The database cannot be reached, or the disk is full.",
}
WITH_A_BODY = {
    "411": "The body has no `Content-Length`.",
    "413": "The body is too large.",
    "415": "The body has another content type.",
}
WITH_A_KEY = {"422": "The key was used before, with another body."}


def add_what_every_call_shares(result: dict[str, Any], **_: Any) -> dict[str, Any]:
    content = {PROBLEM: {"schema": {"$ref": "#/components/schemas/Problem"}}}
    for operation in (each for path in result["paths"].values() for each in path.values()):
        refusals = ANY_CALL | (WITH_A_BODY if "requestBody" in operation else {})
        if any(each["name"] == "Idempotency-Key" for each in operation.get("parameters", [])):
            refusals |= WITH_A_KEY
        for status, meaning in refusals.items():
            operation["responses"].setdefault(status, {"description": meaning, "content": content})
        for parameter in operation.get("parameters", []):
            # An empty filter counts as one that was left out, as in a form.
            if parameter["in"] == "query" and not parameter.get("required"):
                parameter["allowEmptyValue"] = True
    return result


@lru_cache(maxsize=8)
def _generated(language: str | None) -> dict[str, Any]:
    return SchemaGenerator().get_schema(public=True)


class GeneratedOnce(SchemaGenerator):
    """Anyone may ask for the description, and making it is a great deal of work."""

    def get_schema(self, request: Any = None, public: bool = False) -> dict[str, Any]:
        return _generated(translation.get_language())


description = SpectacularAPIView.as_view(
    generator_class=GeneratedOnce, renderer_classes=[OpenApiJsonRenderer2, OpenApiYamlRenderer]
)


class BearerScheme(OpenApiAuthenticationExtension):
    target_class = BearerAuthentication
    name = "token"

    def get_security_definition(self, auto_schema: object) -> dict[str, str]:
        return {"type": "http", "scheme": "bearer"}
