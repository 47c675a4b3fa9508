from typing import Any

from rest_framework.request import Request

from approvals.api.base import ApiView
from approvals.api.fields import Text
from approvals.entitlement import require_administrator
from orchestration.stops import TEXT_LIMIT


class ConsoleView(ApiView):
    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        super().initial(request, *args, **kwargs)
        require_administrator(request.user)


def justification() -> Text:
    return Text(max_length=TEXT_LIMIT, help_text="Goes in the log.")


def search_text(help_text: str) -> Text:
    return Text(required=False, allow_blank=True, max_length=200, help_text=help_text)
