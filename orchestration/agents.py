"""A built workflow, presented as an agent."""

from collections.abc import AsyncGenerator, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any
from uuid import uuid4

from pydantic_core import to_jsonable_python

from orchestration.content import Content, Message, as_content
from orchestration.events import WorkflowEvent
from orchestration.results import ResponseStream

if TYPE_CHECKING:
    from orchestration.built import FunctionalWorkflow

_WORKFLOW_OPTIONS = {"responses", "checkpoint_id", "checkpoint_storage", "durability"}


@dataclass
class AgentResponse:
    messages: list[Message]
    # The workflow's output as it was returned, under the name that pydantic-ai uses.
    output: Any = None

    @property
    def text(self) -> str:
        return "".join(message.text for message in self.messages)

    @property
    def user_input_requests(self) -> list[Content]:
        return [c for message in self.messages for c in message.contents if c.user_input_request]

    def __str__(self) -> str:
        return self.text


@dataclass
class AgentSession:
    """What context providers remember between runs. It is no part of any run's journal."""

    session_id: str = field(default_factory=lambda: str(uuid4()))
    state: dict[str, Any] = field(default_factory=dict)


@dataclass
class SessionContext:
    """One call to an agent, as its context providers see it."""

    session_id: str
    input_messages: list[Message]
    instructions: list[str] = field(default_factory=list)
    context_messages: dict[str, list[Message]] = field(default_factory=dict)
    metadata: dict[str, Any] = field(default_factory=dict)
    response: AgentResponse | None = None

    def extend_instructions(self, source_id: str, instructions: str | Sequence[str]) -> None:
        self.instructions += [instructions] if isinstance(instructions, str) else instructions

    def extend_messages(self, source: Any, messages: Sequence[Message]) -> None:
        self.context_messages.setdefault(getattr(source, "source_id", source), []).extend(messages)

    def get_messages(self, *, include_input: bool = False) -> list[Message]:
        added = [message for messages in self.context_messages.values() for message in messages]
        return added + self.input_messages if include_input else added


class ContextProvider:
    """Override either hook. `state` is this provider's own part of the session's state."""

    def __init__(self, source_id: str = "") -> None:
        self.source_id = source_id or type(self).__name__

    async def before_run(
        self, *, agent: Any, session: AgentSession, context: SessionContext, state: dict[str, Any]
    ) -> None:
        pass

    async def after_run(
        self, *, agent: Any, session: AgentSession, context: SessionContext, state: dict[str, Any]
    ) -> None:
        pass


class FunctionalWorkflowAgent:
    REQUEST_INFO_FUNCTION_NAME = "request_info"

    def __init__(
        self,
        workflow: "FunctionalWorkflow",
        *,
        name: str | None = None,
        description: str | None = None,
        context_providers: Sequence[ContextProvider] | None = None,
    ) -> None:
        self.workflow = workflow
        self.name = name or workflow.name
        self.id = f"FunctionalWorkflowAgent_{self.name}"
        self.description = workflow.description if description is None else description
        self.context_providers = list(context_providers or [])
        self.pending_requests: dict[str, WorkflowEvent[Any]] = {}
        self._session = AgentSession()

    def create_session(self, *, session_id: str | None = None) -> AgentSession:
        return AgentSession(session_id) if session_id else AgentSession()

    def run(
        self,
        messages: Any = None,
        *,
        stream: bool = False,
        session: AgentSession | None = None,
        **options: Any,
    ) -> Any:
        """An awaitable AgentResponse, or a stream of messages.

        Options that a workflow knows go to it. Those meant for other kinds of agent are ignored.
        """
        options = {name: options[name] for name in options.keys() & _WORKFLOW_OPTIONS}
        response = AgentResponse([])
        updates = self._respond(messages, stream, session or self._session, options, response)
        replies = ResponseStream(updates, lambda _: response)
        return replies if stream else replies.get_final_response()

    async def _respond(
        self,
        messages: Any,
        stream: bool,
        session: AgentSession,
        options: dict[str, Any],
        response: AgentResponse,
    ) -> AsyncGenerator[Message, None]:
        given = [] if messages is None else messages if isinstance(messages, list) else [messages]
        inputs = [m if isinstance(m, Message) else Message("user", [m]) for m in given]
        context = SessionContext(session.session_id, inputs)
        await self._call_providers("before_run", self.context_providers, session, context)
        pending = {}
        async for event in self._events(messages, stream, {**options, "session_context": context}):
            if event.type == "output":
                response.output, content = event.data, as_content(event.data)
            elif event.type == "request_info":
                pending[event.request_id], content = event, self._approval_request(event)
            else:
                continue
            response.messages.append(Message("assistant", [content], self.name))
            yield response.messages[-1]
        self.pending_requests, context.response = pending, response
        await self._call_providers("after_run", self.context_providers[::-1], session, context)

    async def _events(
        self, messages: Any, stream: bool, options: dict[str, Any]
    ) -> AsyncGenerator[WorkflowEvent[Any], None]:
        if stream:
            async with self.workflow.run(messages, stream=True, **options) as events:
                async for event in events:
                    yield event
        else:
            for event in await self.workflow.run(messages, **options):
                yield event

    async def _call_providers(
        self, hook: str, providers: list[Any], session: AgentSession, context: SessionContext
    ) -> None:
        for provider in providers:
            if call := getattr(provider, hook, None):
                source = getattr(provider, "source_id", type(provider).__name__)
                state = session.state.setdefault(source, {})
                await call(agent=self, session=session, context=context, state=state)

    def _approval_request(self, event: WorkflowEvent[Any]) -> Content:
        request_id = event.request_id
        call = Content(
            "function_call",
            call_id=request_id,
            name=self.REQUEST_INFO_FUNCTION_NAME,
            arguments={
                "request_id": request_id,
                "data": to_jsonable_python(event.data, fallback=str),
            },
        )
        return Content(
            "function_approval_request",
            id=request_id,
            function_call=call,
            additional_properties={"request_id": request_id},
        )
