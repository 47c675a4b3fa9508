"""What a requester is asked when a request cannot go on as it is."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from django.core.exceptions import ValidationError
from typing_extensions import TypedDict

from loans.models import LoanRequest
from orchestration.wording import say


class Problem(TypedDict):
    """Stored as a code and data, so each reader sees it in their own language."""

    field: str
    code: str
    data: dict[str, Any]


def problem(field: str, code: str, **data: Any) -> Problem:
    return {"field": field, "code": code, "data": data}


def refuse(problems: Iterable[Problem]) -> None:
    """Raise the problems, if there are any, as errors on their fields."""
    errors = defaultdict(list)
    for found in problems:
        errors[found["field"]].append(say(found["code"], found["data"]))
    if errors:
        raise ValidationError(errors)


@dataclass(frozen=True)
class Question:
    field: str
    text: str
    # One-click answers: a label, and the fields of an `Ask` as JSON.
    options: list[tuple[str, dict[str, Any]]]


def questions_of(request: LoanRequest) -> list[Question]:
    return [
        Question(
            asked["field"],
            say(asked["code"], asked["data"]),
            [
                (say(option["code"], option["data"]), option["ask"])
                for option in asked["data"].get("offers", [])
            ],
        )
        for asked in request.questions
    ]
