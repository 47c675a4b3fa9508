"""One call of a step: replay its record, or run it and record what happened."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from inspect import isawaitable
from time import monotonic, time
from typing import Any

from orchestration.errors import NotJson, PayloadTooLarge, StepTimeout, Undecodable
from orchestration.events import WorkflowErrorDetails, WorkflowEvent
from orchestration.policies import Durability, Retry
from orchestration.replay import cancellations, namesakes, threads
from orchestration.replay import entries as kinds
from orchestration.replay.entries import Entry
from orchestration.replay.outcomes import Interrupted, failed_keys, is_database_outage
from orchestration.replay.scopes import Scope, current_scope
from orchestration.replay.transactions import transact
from orchestration.replay.waits import TIMER, Wait
from orchestration.signatures import Signature
from orchestration.values import exceptions
from orchestration.values.codec import Kept, decode
from orchestration.values.identity import digest

_CALLS_PER_TURN = 16


@dataclass(frozen=True, slots=True)
class Step:
    function: Callable[..., Any]
    signature: Signature
    name: str
    result_name: str
    is_async: bool = True
    # Defined inside a function, so a process that has not run that function does not know it.
    is_local: bool = True
    # Its module and qualified name, if those are what tell it from another step of its name.
    origin: str = ""
    replay_key: Callable[..., str] | None = None
    atomic: bool = False
    timeout: float = 0
    retries: tuple[Retry, ...] = ()
    durability: Durability | None = None
    version: str | None = None


class Unrecordable(Exception):
    """Carries an encoding error past the step's retries, and rolls an atomic step back."""


def identify(outer: Scope, name: str, arguments: Any) -> str:
    opaque: list[Any] = []
    identity = f"{name}:{digest((outer.key, arguments), opaque)}"
    if opaque:
        lane = outer.lane()
        first_lane, first = outer.counts.setdefault((identity, "opaque"), (lane, opaque))
        if lane != first_lane and any(a is not b for a, b in zip(first, opaque, strict=True)):
            raise ValueError(
                f"Concurrent calls of step {name!r} differ only in arguments that have no stable "
                "identity, so a replay could swap their results. Add @step(replay_key=...)."
            )
    return f"{identity}:{outer.count(identity)}"


class Call:
    __slots__ = ("args", "began", "execution", "key", "kwargs", "number", "outer", "scope", "step")

    def __init__(
        self, step: "Step", outer: Scope, args: tuple[Any, ...], kwargs: dict[str, Any]
    ) -> None:
        self.step = step
        self.outer = outer
        # Set only beside other branches.
        self.began = 0.0
        self.execution = outer.execution
        self.args, self.kwargs = args, kwargs
        if step.signature.context:
            self.args, self.kwargs = step.signature.without_context(args, kwargs)
        history = self.execution.journal.history
        self.number = namesakes.number(history, step.name, step.origin) if step.origin else 0
        if step.replay_key is None:
            arguments: Any = step.signature.values(self.args, self.kwargs)
            if self.number:
                arguments = {"namesake": self.number, "arguments": arguments}
            self.key = identify(outer, step.name, arguments)
        else:
            self.key = self._explicit_key(step.replay_key(*args, **kwargs))

    def _explicit_key(self, given: Any) -> str:
        name = self.step.name
        if not isinstance(given, str) or not given:
            raise ValueError(f"The replay_key of step {name!r} must return a non-empty string.")
        key = f"{name}:{digest((self.outer.key, given))}:key"
        if self.outer.count(key):
            raise ValueError(
                f"Step {name!r} produced the duplicate replay_key {given!r} in one run. "
                "Return a different key for each logical call."
            )
        return key

    async def result(self) -> Any:
        execution, outer = self.execution, self.outer
        history = execution.journal.history
        if history.cancelled and (mark := history.cancelled.get(kinds.cancelled_key(self.key))):
            await self._await_cancellation(mark)
        if (recorded := history.recorded.get(self.key)) is not None:
            await execution.turns.replayed(recorded)
            return await self._replay(recorded)
        scope = self.scope = Scope(execution, outer.context, self.key, outer)
        scope.step = scope
        try:
            if len(execution.branches.live) > 1:
                self.began = monotonic()
                await execution.turns.fresh()
            if execution.bars(outer):
                await execution.hang(outer)
            execution.active.add(scope)
            if len(execution.branches.live) > 1:
                return await execution.settled(self._run, scope)
            return await self._run()
        except asyncio.CancelledError as cancelled:
            recorded = history.recorded.get(self.key)
            if recorded and recorded.kind == kinds.FAILURE:
                execution.unseen_failures.append(self.key)
            cancellations.note(outer, self.key, cancelled)
            raise
        finally:
            execution.end(scope)
            scope.step = outer.step

    async def _await_cancellation(self, mark: Entry) -> None:
        execution = self.execution
        try:
            await cancellations.await_again(execution, mark)
        except asyncio.CancelledError as cancelled:
            cancellations.note(self.outer, self.key, cancelled)
            # A step that settled first has left its state behind, though nobody got its result.
            if not execution.closed and (
                settled := execution.journal.history.recorded.get(self.key)
            ):
                execution.state.replay(self.outer, settled.get("state", []))
            raise

    def _emit(self, kind: str, data: Any) -> None:
        if listener := self.outer.context.listener:
            listener(WorkflowEvent(kind, data, executor_id=self.step.name))

    async def _replay(self, entry: Entry) -> Any:
        execution, step = self.execution, self.step
        what = f"The recorded {'result' if entry.kind == kinds.STEP else 'failure'} of step"
        what = f"{what} {step.name!r}"
        try:
            if entry.meta:
                execution.state.replay(self.outer, entry.get("state", []))
            if entry.kind == kinds.STEP:
                value = decode(entry.value, what, step.signature.returns)
                self._emit("executor_bypassed", value)
                return value
            kept = entry.value.value if isinstance(entry.value, Kept) else None
            error = kept or exceptions.restore(entry.get("error"), what)
        except Undecodable as undecodable:
            await execution.stop_here(self.outer, undecodable)
        self._emit("executor_bypassed", None)
        self._remember(error)
        raise error

    async def _run(self) -> Any:
        execution, scope, step = self.execution, self.scope, self.step
        journal = execution.journal
        durability = step.durability or execution.durability
        while True:
            # Steps that never wait, and whose results nobody waits to save, would keep the loop.
            if journal.history.calls % _CALLS_PER_TURN == _CALLS_PER_TURN - 1:
                await asyncio.sleep(0)
            if journal.owed and not step.atomic and durability == "sync":
                await execution.save(scope)
            if (
                not execution.has_gone_live
                or execution.definition.budget
                or journal.history.retries
            ):
                await self._await_clearance()
            self._emit("executor_invoked", {"args": self.args, "kwargs": self.kwargs})
            try:
                value = await self._attempt()
                break
            except Unrecordable as wrapper:
                self._report(wrapper.args[0])
                await execution.stop_here(scope, wrapper.args[0])
            except Exception as error:
                if not await self._failed(error, durability):
                    raise
        if journal.pending and durability == "sync":
            await execution.save(scope)
        elif durability == "async":
            execution.save_soon()
        self._emit("executor_completed", value)
        return value

    async def _await_clearance(self) -> None:
        execution, history = self.execution, self.execution.journal.history
        if stranded := execution.removed_steps():
            await execution.stop_here(self.scope, stranded)
        if retries := history.retries.get(self.key):
            while (due := retries[-1].get("due")) > time():
                await execution.waits.hold(self.scope, Wait(TIMER, due))
            if execution.closing:
                await execution.hang(self.scope)
        if budget := execution.definition.budget:
            running = sum(1 for scope in execution.active if scope.task)
            limit = None
            if budget.calls is not None and history.calls + running >= budget.calls:
                limit = f"{budget.calls} calls"
            elif budget.attempts is not None and history.failures >= budget.attempts:
                limit = f"{budget.attempts} failed attempts"
            elif budget.time is not None and execution.seconds_spent() >= budget.time:
                limit = f"{budget.time:g} seconds"
            if limit:
                error = execution.over_budget(f"{limit} before step {self.step.name!r}")
                await execution.stop_here(self.scope, error)

    async def _attempt(self) -> Any:
        execution, scope, step = self.execution, self.scope, self.step
        args, kwargs = step.signature.with_context(scope.context, self.args, self.kwargs)
        task = scope.task = asyncio.current_task()
        # Not always zero: a TaskGroup that has failed leaves its own cancellation counted.
        cancels = task.cancelling() if task else 0
        scope.timeout, scope.timed_out = step.timeout, False
        if 0 < step.timeout < 60:
            execution.limit(scope)
        execution.watch()
        token = current_scope.set(scope)
        try:
            if execution.streaming:
                # Lets the reader catch up, though the step may never give up the loop.
                await asyncio.sleep(0)
            if step.is_async:
                value = await step.function(*args, **kwargs)
            elif step.atomic:
                work = partial(step.function, *args, **kwargs)
                return await transact(scope, work, self._entries)
            else:
                value = await threads.steps.run(partial(step.function, *args, **kwargs))
                # An async function behind a plain decorator looks like a plain def.
                if isawaitable(value):
                    value = await value
        except asyncio.CancelledError:
            if scope.timed_out and task and task.cancelling() == cancels + 1:
                if committed := execution.journal.history.recorded.get(self.key):
                    return decode(committed.value, step.result_name, step.signature.returns)
                raise StepTimeout(
                    f"Step {step.name!r} timed out after {step.timeout:g} seconds. If it needs "
                    "longer, raise @step(timeout=...)."
                ) from None
            raise
        finally:
            current_scope.reset(token)
            # Also if the step caught the cancellation, or no later timeout would be told apart.
            if scope.timed_out and task:
                task.uncancel()
            scope.task = None
            if scope.timer:
                scope.timer.cancel()
                scope.timer = None
        if execution.closed:
            raise asyncio.CancelledError
        entries, value = self._entries(value)
        for entry in entries:
            execution.journal.add(entry)
        return value

    def _entries(self, value: Any) -> tuple[list[Entry], Any]:
        step, execution = self.step, self.execution
        try:
            stored, value = execution.journal.codec.encode(
                value, step.result_name, step.signature.returns
            )
            entries, meta = self._side_entries()
        except (NotJson, PayloadTooLarge) as error:
            raise Unrecordable(error) from None
        saved_now = (step.durability or execution.durability) != "exit"
        entries.append(Entry(kinds.STEP, self.key, stored, meta, saved_now))
        return entries, value

    def _side_entries(self) -> tuple[list[Entry], dict[str, Any]]:
        entries: list[Entry] = []
        meta: dict[str, Any] = {}
        if self.scope.touched:
            entries = self.execution.state.changes(self.scope)
            meta["state"] = [entry.key for entry in entries]
        if self.outer.step or self.step.is_local:
            meta["nested"] = True
        if self.began and not self.outer.step:
            meta["took"] = round(monotonic() - self.began, 4)
        if self.number or (self.began and self.step.origin):
            meta["namesake"] = {self.step.origin: self.number}
        if self.step.version:
            meta["versions"] = {self.step.name: self.step.version}
        return entries, meta

    def _report(self, error: Exception) -> None:
        if listener := self.outer.context.listener:
            details = WorkflowErrorDetails.from_exception(error, executor_id=self.step.name)
            listener(WorkflowEvent.executor_failed(self.step.name, details))

    def _remember(self, error: BaseException) -> None:
        self.execution.failures.setdefault(id(error), (error, []))[1].append(self.key)

    async def _failed(self, error: Exception, durability: str) -> bool:
        """Journal a failed attempt, and say whether there will be another."""
        execution, scope, journal = self.execution, self.scope, self.execution.journal
        if execution.closed:
            raise asyncio.CancelledError from error
        if journal.lease.on_worker and is_database_outage(error):
            await execution.stop_here(scope, Interrupted(exceptions.summary(error)))
        self._report(error)
        failures = len(journal.history.retries.get(self.key, ())) + 1
        policy = next((retry for retry in self.step.retries if retry.covers(error)), None)
        meta: dict[str, Any] = {"error": exceptions.record(error)}
        again = policy is not None and failures < policy.attempts
        if policy and again:
            meta |= {"due": time() + policy.delay(failures, error), "of": policy.attempts}
            meta["forget"] = failed_keys(execution, error)
            journal.add(Entry(kinds.RETRY, self.key, None, meta, durability != "exit"))
            scope.counts.clear()
        else:
            entries, side = self._side_entries()
            kept = Kept(error) if journal.storage is None else None
            entries.append(Entry(kinds.FAILURE, self.key, kept, meta | side, durability != "exit"))
            for entry in entries:
                journal.add(entry)
            self._remember(error)
            if execution.closing:
                execution.unseen_failures.append(self.key)
        if durability == "sync":
            await execution.save(scope)
        elif durability == "async":
            execution.save_soon()
        return again
