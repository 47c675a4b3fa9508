"""What a run reports as it goes."""

import builtins
import traceback
from dataclasses import dataclass
from enum import StrEnum
from typing import Any, Generic, Self, TypeVar

Data = TypeVar("Data")


class WorkflowRunState(StrEnum):
    STARTED = "STARTED"
    IN_PROGRESS = "IN_PROGRESS"
    IN_PROGRESS_PENDING_REQUESTS = "IN_PROGRESS_PENDING_REQUESTS"
    IDLE = "IDLE"
    IDLE_WITH_PENDING_REQUESTS = "IDLE_WITH_PENDING_REQUESTS"
    FAILED = "FAILED"
    CANCELLED = "CANCELLED"


@dataclass
class WorkflowErrorDetails:
    error_type: str
    message: str
    traceback: str | None = None
    executor_id: str | None = None

    @classmethod
    def from_exception(cls, error: BaseException, *, executor_id: str | None = None) -> Self:
        trace = "".join(traceback.format_exception(error))
        return cls(type(error).__name__, str(error), trace, executor_id)


class WorkflowEvent(Generic[Data]):
    """`type` says which of the other fields are set; the rest are None."""

    state: WorkflowRunState | None = None
    details: WorkflowErrorDetails | None = None
    request_id: Any = None
    source_executor_id: str | None = None
    request_type: builtins.type | None = None
    response_type: Any = None
    # Names the very question that was shown, even where a loop reuses its request id.
    question: str | None = None

    def __init__(
        self, type: str, data: Any = None, *, executor_id: str | None = None, **fields: Any
    ) -> None:
        self.type = type
        self.data = data
        self.executor_id = executor_id
        if fields:
            self.__dict__.update(fields)

    def __repr__(self) -> str:
        shown = (f"{name}={value!r}" for name, value in vars(self).items() if value is not None)
        return f"WorkflowEvent({', '.join(shown)})"

    @classmethod
    def status(cls, state: WorkflowRunState) -> Self:
        return cls("status", state=state)

    @classmethod
    def warning(cls, message: str) -> Self:
        return cls("warning", message)

    @classmethod
    def error(cls, exception: Exception) -> Self:
        return cls("error", exception)

    @classmethod
    def failed(cls, details: WorkflowErrorDetails) -> Self:
        return cls("failed", details=details)

    @classmethod
    def executor_failed(cls, executor_id: str, details: WorkflowErrorDetails) -> Self:
        return cls("executor_failed", details, executor_id=executor_id, details=details)
