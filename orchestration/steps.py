"""`@step`: work whose result is recorded, so that it is not done again."""

import functools
import inspect
from collections.abc import Awaitable, Callable, Coroutine, Sequence
from typing import Any, ParamSpec, Protocol, TypeVar, overload

from orchestration.policies import Durability, Duration, Retry, check_durability, seconds
from orchestration.registry import STEPS
from orchestration.replay import namesakes
from orchestration.replay.calls import Call, Step
from orchestration.replay.scopes import current_scope, current_task
from orchestration.signatures import Signature

P = ParamSpec("P")
Result = TypeVar("Result")

DEFAULT_TIMEOUT_SECONDS = 3600.0


class StepDecorator(Protocol):
    @overload
    def __call__(
        self, function: Callable[P, Coroutine[Any, Any, Result]], /
    ) -> Callable[P, Coroutine[Any, Any, Result]]: ...
    @overload
    def __call__(self, function: Callable[P, Result], /) -> Callable[P, Awaitable[Result]]: ...


@overload
def step(
    function: Callable[P, Coroutine[Any, Any, Result]], /
) -> Callable[P, Coroutine[Any, Any, Result]]: ...
@overload
def step(function: Callable[P, Result], /) -> Callable[P, Awaitable[Result]]: ...
@overload
def step(
    *,
    name: str | None = ...,
    replay_key: Callable[..., str] | None = ...,
    atomic: bool = ...,
    timeout: Duration | None = ...,
    retry: Retry | Sequence[Retry] = ...,
    durability: Durability | None = ...,
    version: str | None = ...,
) -> StepDecorator: ...
def step(
    function: Callable[..., Any] | None = None,
    /,
    *,
    name: str | None = None,
    replay_key: Callable[..., str] | None = None,
    atomic: bool = False,
    timeout: Duration | None = DEFAULT_TIMEOUT_SECONDS,
    retry: Retry | Sequence[Retry] = (),
    durability: Durability | None = None,
    version: str | None = None,
) -> Any:
    """Inside a workflow, await the call. Outside one, it is the undecorated function.

    A plain def runs on a thread. With `atomic`, its Django writes and its result share one commit.
    """
    check_durability(durability)
    if timeout is not None and not seconds(timeout) > 0:
        raise ValueError("A step's timeout must be positive, or None for no limit.")
    retries = tuple(retry) if isinstance(retry, Sequence) else (retry,) if retry else ()
    if not all(isinstance(policy, Retry) for policy in retries):
        raise TypeError(f"retry takes a Retry, such as Retry(attempts=3), not {retry!r}.")

    def decorate(function: Callable[..., Any]) -> Callable[..., Any]:
        if not callable(function) or inspect.isasyncgenfunction(function):
            raise TypeError(f"@step decorates a function that returns a value, not {function!r}.")
        if not (own_name := name or getattr(function, "__name__", "")):
            raise TypeError(f"{function!r} has no name of its own. Use step(name=...).")
        is_async = inspect.iscoroutinefunction(function)
        if atomic and is_async:
            raise TypeError(
                f"The atomic step {own_name!r} must be a plain def: it runs in a transaction."
            )
        definition = STEPS[own_name] = Step(
            function=function,
            signature=Signature(function),
            name=own_name,
            result_name=f"The result of step {own_name!r}",
            is_async=is_async,
            is_local="<locals>" in getattr(function, "__qualname__", ""),
            origin="" if name else namesakes.register(function),
            replay_key=replay_key,
            atomic=atomic,
            timeout=seconds(timeout or 0),
            retries=retries,
            durability=durability,
            version=version,
        )
        wrapper = functools.wraps(function)(_async(definition) if is_async else _plain(definition))
        vars(wrapper)["name"] = own_name
        return wrapper

    return decorate if function is None else decorate(function)


def _async(definition: Step) -> Callable[..., Any]:
    async def call(*args: Any, **kwargs: Any) -> Any:
        scope = current_scope.get()
        if scope is None:
            return await definition.function(*args, **kwargs)
        return await Call(definition, scope, args, kwargs).result()

    return call


def _plain(definition: Step) -> Callable[..., Any]:
    in_workflow = _async(definition)

    def call(*args: Any, **kwargs: Any) -> Any:
        scope = current_scope.get()
        if scope and current_task():
            return in_workflow(*args, **kwargs)
        if scope and scope.is_body:
            raise RuntimeError(
                f"Step {definition.name!r} was called on a thread, where it cannot be recorded. "
                "Await it directly, without to_thread or sync_to_async: a plain def step gets a "
                "thread of its own."
            )
        # Called from another step's thread, it is simply part of that step.
        return definition.function(*args, **kwargs)

    return call
