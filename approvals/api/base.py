"""What every endpoint shares: JSON in, JSON out, RFC 9457 errors and cursor pages."""

from collections.abc import Callable, Iterator, Mapping
from copy import copy
from functools import cache
from http import HTTPStatus
from typing import Any

from django.core import exceptions as django_errors
from django.utils.translation import get_language
from django.utils.translation import gettext as _
from drf_spectacular.openapi import AutoSchema
from pydantic_core import from_json
from rest_framework import exceptions, pagination, serializers
from rest_framework.negotiation import DefaultContentNegotiation
from rest_framework.parsers import JSONParser
from rest_framework.permissions import IsAuthenticated
from rest_framework.renderers import JSONRenderer
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView, exception_handler

from orchestration.refusals import Refusal

PROBLEM = "application/problem+json"


class ProblemSerializer(serializers.Serializer):
    type = serializers.CharField()
    title = serializers.CharField()
    status = serializers.IntegerField()
    detail = serializers.CharField()

    def get_fields(self) -> dict[str, serializers.Field]:
        # Declared here because a serializer has an `errors` attribute of its own.
        messages = serializers.ListField(child=serializers.CharField())
        by_field = serializers.DictField(child=messages, required=False)
        return {**super().get_fields(), "errors": by_field}


def problems(*statuses: int) -> dict[Any, Any]:
    """Error entries for `extend_schema(responses=...)`. Any call can answer 400, 401 or 403."""
    return {(status, PROBLEM): ProblemSerializer for status in sorted({400, 401, 403, *statuses})}


def problem(status: int, detail: str, **more: Any) -> dict[str, Any]:
    title = HTTPStatus(status).phrase
    return {"type": "about:blank", "title": title, "status": status, "detail": detail, **more}


def _messages(detail: Any, path: str = "") -> Iterator[tuple[str, str]]:
    """Flatten nested field errors to (`items.0.quantity`, message)."""
    if isinstance(detail, str):
        yield path or "non_field_errors", str(detail)
        return
    for key, inner in detail.items() if isinstance(detail, Mapping) else enumerate(detail):
        is_message = isinstance(key, int) and isinstance(inner, str)
        yield from _messages(inner, path if is_message else f"{path}.{key}".lstrip("."))


def _as_api_error(error: Exception) -> Exception:
    if isinstance(error, django_errors.ValidationError):
        return exceptions.ValidationError(serializers.as_serializer_error(error))
    if isinstance(error, django_errors.RequestDataTooBig | django_errors.TooManyFieldsSent):
        return exceptions.ParseError(_("The request is too large."))
    if isinstance(error, Refusal):
        refused = exceptions.APIException(str(error))
        refused.status_code = error.status
        return refused
    return error


def handle_problem(error: Exception, context: dict[str, Any]) -> Response | None:
    """DRF's exception handler, answering with a problem document."""
    error = _as_api_error(error)
    response = exception_handler(error, context)
    if response is None:
        return None
    if isinstance(error, exceptions.ValidationError):
        errors: dict[str, list[str]] = {}
        for field, message in _messages(error.detail):
            errors.setdefault(field, []).append(message)
        detail = " ".join(
            " ".join(said if field == "non_field_errors" else [f"{field}:", *said])
            for field, said in errors.items()
        )
        response.data = problem(response.status_code, detail, errors=errors)
    else:
        response.data = problem(response.status_code, str(response.data["detail"]))
    response.content_type = PROBLEM
    return response


class BoundedJson(JSONParser):
    """Refuses what the standard parser lets through: deep nesting and half surrogate pairs."""

    def parse(self, stream: Any, media_type: Any = None, parser_context: Any = None) -> Any:
        try:
            return from_json(stream.read(), allow_inf_nan=False)
        except ValueError as error:
            message = _("The body is not valid JSON: %(reason)s") % {"reason": error}
            raise exceptions.ParseError(message) from error


class Cursor(pagination.CursorPagination):
    """Pages of `{results, next}`. Subclass it to set `ordering`."""

    ordering: Any = "-pk"
    page_size = 100
    page_size_query_param = "limit"
    max_page_size = 500

    def paginate_queryset(self, queryset: Any, request: Request, view: Any = None) -> Any:
        try:
            return super().paginate_queryset(queryset, request, view)
        except (ValueError, django_errors.ValidationError) as error:
            if not self.cursor:
                raise
            raise exceptions.ValidationError({"cursor": self.invalid_cursor_message}) from error

    def decode_cursor(self, request: Request) -> Any:
        try:
            cursor = super().decode_cursor(request)
        except exceptions.NotFound as error:
            raise exceptions.ValidationError({"cursor": self.invalid_cursor_message}) from error
        if cursor and "\0" in str(cursor.position):
            raise exceptions.ValidationError({"cursor": self.invalid_cursor_message})
        return cursor

    def get_paginated_response(self, data: Any) -> Response:
        return Response({"results": data, "next": self.get_next_link()})

    def get_paginated_response_schema(self, schema: dict[str, Any]) -> dict[str, Any]:
        link = {"type": "string", "format": "uri", "nullable": True}
        properties = {"results": schema, "next": link}
        return {"type": "object", "required": list(properties), "properties": properties}


@cache
def _with_fields(serializer: type[serializers.Serializer], language: str) -> serializers.Serializer:
    """Building the fields costs more than using them. They keep their messages' first language."""
    built = serializer()
    built.fields  # noqa: B018
    return built


class AlwaysJson(DefaultContentNegotiation):
    """There is one format, so `Accept` has nothing to choose."""

    def select_renderer(self, request: Request, renderers: Any, format_suffix: Any = None) -> Any:
        return renderers[0], renderers[0].media_type


class ApiView(APIView):
    """Behaves the same under any host's DRF settings, which supply only the authentication."""

    parser_classes = [BoundedJson]
    renderer_classes = [JSONRenderer]
    content_negotiation_class = AlwaysJson
    schema = AutoSchema()
    pagination_class: type[Cursor] = Cursor

    def get_permissions(self) -> list[Any]:
        return [IsAuthenticated(), *super().get_permissions()]

    def get_exception_handler(self) -> Callable[..., Response | None]:
        return handle_problem

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        super().initial(request, *args, **kwargs)
        if "\0" in request.path or "%00" in request.META.get("QUERY_STRING", ""):
            raise exceptions.ParseError(_("The address contains a NUL character."))

    def valid(self, serializer: type[serializers.Serializer], data: Any = None) -> Any:
        """The checked values of the body, or of `data` such as the query string."""
        checked = copy(_with_fields(serializer, get_language()))
        checked.initial_data = self.request.data if data is None else data
        checked.is_valid(raise_exception=True)
        return checked.validated_data

    def shown(self, serializer: type[serializers.Serializer], instance: Any) -> Any:
        """For a serializer that needs no context."""
        return _with_fields(serializer, get_language()).to_representation(instance)

    def page(self, queryset: Any, serializer: type[serializers.BaseSerializer]) -> Response:
        paginator = self.pagination_class()
        rows = paginator.paginate_queryset(queryset, self.request, self)
        shown = serializer(rows, many=True, context={"request": self.request})
        return paginator.get_paginated_response(shown.data)
