"""What a reader understood of a request. Both readers give this, through the same validator."""

from datetime import date, time
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict

Topic = Literal["items", "start", "end"]
TOPICS: tuple[Topic, ...] = ("items", "start", "end")


class ReadItem(BaseModel):
    model: str
    quantity: int = 1
    tag: str | None = None
    # Every model that the words allow, best first. `model` is the first of them.
    fits: list[str] = []
    words: str = ""


class Question(BaseModel):
    """Something to ask the requester. `orchestration.wording.say(code, data)` words it."""

    field: Topic
    code: str
    # `options`, where present, lists the model names or ISO dates to choose from.
    data: dict[str, Any] = {}


class Draft(BaseModel):
    """The part that a reader fills in, and all that a language model can say."""

    model_config = ConfigDict(extra="forbid")

    items: list[ReadItem] = []
    # Local to the desk. The last day is included; a date that is asked about is None.
    start_date: date | None = None
    end_date: date | None = None
    start_time: time | None = None
    end_time: time | None = None
    reason: str = ""
    ask: list[Topic] = []


class Reading(Draft):
    # A length that was given without a start, kept for the answer to "from when?".
    days: int | None = None
    questions: list[Question] = []
    reader: Literal["builtin", "model"] = "builtin"
    # A language model is configured but gave no usable answer.
    fell_back: bool = False
    versions: dict[str, str] = {}
