"""`@workflow`: an async function, with its name, version and limits."""

import functools
import inspect
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
from typing import TYPE_CHECKING, Any, overload
from uuid import UUID

from orchestration import registry
from orchestration.built import FunctionalWorkflow
from orchestration.context import RunContext
from orchestration.policies import Budget, Durability, check_durability
from orchestration.replay import entries as kinds
from orchestration.replay.entries import Entry
from orchestration.replay.nesting import run_nested
from orchestration.replay.scopes import current_scope
from orchestration.signatures import Signature
from orchestration.storage.checkpoints import CheckpointStorage
from orchestration.values.codec import Adapter, Codec
from orchestration.values.types import adapter_for, coerce
from orchestration.versions import Migrate

if TYPE_CHECKING:
    from orchestration.handles import RunHandle

Function = Callable[..., Awaitable[Any]]


class FunctionalWorkflowDefinition:
    """Holds no state. `build()` it to run it here, or `start()` it to have a worker run it."""

    def __init__(
        self,
        function: Function,
        *,
        name: str | None = None,
        description: str | None = None,
        version: str | int = "1",
        versions: Mapping[str, str] | None = None,
        durability: Durability = "sync",
        best_effort: bool = False,
        budget: Budget | None = None,
        max_concurrent: int | None = None,
    ) -> None:
        if not inspect.iscoroutinefunction(function):
            raise TypeError(f"@workflow decorates an async function, not {function!r}.")
        check_durability(durability)
        if not isinstance(budget, Budget | None):
            raise TypeError(f"budget takes a Budget, such as Budget(calls=20), not {budget!r}.")
        if max_concurrent is not None and max_concurrent < 1:
            raise ValueError("max_concurrent must be at least 1.")
        functools.update_wrapper(self, function)
        self.function = function
        self.name = name or function.__name__
        self.description = description
        self.version = str(version)
        self.versions = dict(versions or {})
        self.durability = durability
        self.best_effort = best_effort
        self.budget = budget
        self.max_concurrent = max_concurrent
        self.migrations: dict[str, Migrate] = {}
        self.signature = Signature(function)
        if len(required := [p.name for p in self.signature.inputs[1:] if p.default is p.empty]):
            raise ValueError(
                f"Workflow {self.name!r} has multiple parameters besides the context, but gets "
                f"one message. Move {', '.join(required)} into it."
            )
        registry.add(self)

    def __repr__(self) -> str:
        return f"<workflow {self.name} version {self.version}>"

    @functools.cached_property
    def _message_type(self) -> Any:
        inputs = self.signature.inputs
        return self.signature.resolve(inputs[0].annotation) if inputs else Any

    @functools.cached_property
    def message_adapter(self) -> Adapter:
        return adapter_for(self._message_type)

    def first_entry(self, run_id: UUID, message: Any, codec: Codec) -> tuple[Entry, Any]:
        """The journal's first entry, and the message as the function will get it."""
        if message is not None and not self.signature.inputs:
            raise ValueError(f"Workflow {self.name!r} has no parameter to receive a message.")
        if isinstance(message, dict) and self._message_type not in (dict, Any):
            with suppress(ValueError, TypeError):
                message = coerce(message, self._message_type)
        what = f"The message for workflow {self.name!r}"
        stored, message = codec.encode(message, what, self.message_adapter)
        meta: dict[str, Any] = {"version": self.version}
        if self.versions:
            meta["versions"] = self.versions
        return Entry(kinds.INPUT, run_id.hex, stored, meta), message

    def call(self, context: RunContext, message: Any) -> Awaitable[Any]:
        args: tuple[Any, ...] = ()
        kwargs = {}
        if inputs := self.signature.inputs:
            if message is None and inputs[0].default is not inputs[0].empty:
                message = inputs[0].default
            if inputs[0].kind is inspect.Parameter.KEYWORD_ONLY:
                kwargs[inputs[0].name] = message
            else:
                args = (message,)
        args, kwargs = self.signature.with_context(context, args, kwargs)
        return self.function(*args, **kwargs)

    async def __call__(self, message: Any = None) -> Any:
        """Inside a workflow, run this one as part of it and return its output."""
        if (scope := current_scope.get()) is None:
            raise RuntimeError(f"Outside a workflow, use {self.name}.build().run() or .start().")
        return await run_nested(self, scope, message, scope.context.listener)

    def build(self, *, checkpoint_storage: CheckpointStorage | None = None) -> FunctionalWorkflow:
        return FunctionalWorkflow(self, checkpoint_storage)

    def migration(self, *, from_version: str | int) -> Callable[[Migrate], Migrate]:
        """Name the function that brings a run of an earlier version up to this one."""

        def register(function: Migrate) -> Migrate:
            self.migrations[str(from_version)] = function
            registry.changed()
            return function

        return register

    def start(
        self,
        message: Any = None,
        key: str | None = None,
        *,
        lock: str | None = None,
        reference: str = "",
        owner: str = "",
    ) -> "RunHandle":
        """Hand a run to the workers, if and when the caller's transaction commits.

        The same `key` gives the same run. Runs that share a `lock` go one at a time, oldest first.
        """
        from orchestration.handles import start

        return start(self, message, key, lock, reference, owner)

    async def astart(
        self, message: Any = None, key: str | None = None, **options: Any
    ) -> "RunHandle":
        from asgiref.sync import sync_to_async

        return await sync_to_async(self.start)(message, key, **options)


@overload
def workflow(function: Function, /) -> FunctionalWorkflowDefinition: ...
@overload
def workflow(**options: Any) -> Callable[[Function], FunctionalWorkflowDefinition]: ...
def workflow(function: Function | None = None, /, **options: Any) -> Any:
    """Bare, or with the options of `FunctionalWorkflowDefinition`."""
    if function is None:
        return lambda function: FunctionalWorkflowDefinition(function, **options)
    return FunctionalWorkflowDefinition(function, **options)
