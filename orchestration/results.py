"""What `run()` returns: all the events at the end, or each as it happens."""

from collections.abc import AsyncGenerator, Callable, Generator, Iterable
from typing import Any, Generic, Self, TypeVar
from uuid import UUID

from orchestration.content import Content
from orchestration.events import WorkflowEvent, WorkflowRunState

Update = TypeVar("Update")
Response = TypeVar("Response")


class WorkflowRunResult(list[WorkflowEvent[Any]]):
    """The events of one call to `run()`."""

    def __init__(
        self,
        events: Iterable[WorkflowEvent[Any]],
        *,
        run_id: UUID | None = None,
        include_status_events: bool = False,
    ) -> None:
        events = list(events)
        hidden = ("started",) if include_status_events else ("started", "status")
        super().__init__([event for event in events if event.type not in hidden])
        self._statuses = [event for event in events if event.type == "status"]
        self.run_id = run_id

    @property
    def text(self) -> str:
        """The first output that is text, or "" if there is none."""
        for output in self.get_outputs():
            text = output.text if isinstance(output, Content) else output
            if isinstance(text, str):
                return text
        return ""

    def get_outputs(self) -> list[Any]:
        return [event.data for event in self if event.type == "output"]

    def get_intermediate_outputs(self) -> list[Any]:
        return [event.data for event in self if event.type == "intermediate"]

    def get_request_info_events(self) -> list[WorkflowEvent[Any]]:
        return [event for event in self if event.type == "request_info"]

    def get_final_state(self) -> WorkflowRunState:
        return self._statuses[-1].state or WorkflowRunState.IN_PROGRESS

    def status_timeline(self) -> list[WorkflowEvent[Any]]:
        return list(self._statuses)


class ResponseStream(Generic[Update, Response]):
    """Updates through `async for`, then the whole through `get_final_response()`."""

    def __init__(
        self, source: AsyncGenerator[Update, None], finalizer: Callable[[list[Update]], Response]
    ) -> None:
        self._source = source
        self._finalizer = finalizer
        self.updates: list[Update] = []

    def __aiter__(self) -> Self:
        return self

    async def __anext__(self) -> Update:
        update = await anext(self._source)
        self.updates.append(update)
        return update

    def __await__(self) -> Generator[Any, None, Self]:
        return self.__aenter__().__await__()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self.close()

    async def get_final_response(self) -> Response:
        async for _ in self:
            pass
        return self._finalizer(self.updates)

    async def close(self) -> None:
        """Stop early. A run in this process is interrupted, and can be resumed."""
        await self._source.aclose()

    aclose = close
