"""`@effect`: declaring an outside action. Importable without Django."""

from collections.abc import Awaitable, Callable
from contextvars import ContextVar
from copy import deepcopy
from dataclasses import replace
from typing import Any, Literal

from orchestration.effects.signatures import Function
from orchestration.effects.values import Approval, Destination, Done, EffectMisused, Receipt
from orchestration.steps import step

Hook = Callable[..., Any]

KEY_LIMIT = 500
EFFECTS: dict[str, "Effect"] = {}

Work = Callable[[], Awaitable[dict[str, Any]]]
# Handed over beside the step's arguments, since those are its identity.
_work: ContextVar[Work] = ContextVar("work")


class Effect:
    """Await it to act once per key. `.send` is the undecorated function, for unit tests."""

    def __init__(
        self,
        send: Hook,
        *,
        key: Callable[[Any], Any],
        name: str | None = None,
        destination: Destination | Callable[[Any], Destination] | None = None,
        lookup: Hook | None = None,
        guard: Hook | None = None,
        lock: Hook | None = None,
        on_change: Hook | None = None,
        compensate: Hook | None = None,
        approval_id: Callable[[Any], Any] | None = None,
        undoes: Callable[[Any], str] | None = None,
        atomic: bool = False,
        when_stalled: Literal["wait", "raise"] = "wait",
        when_unknown: Literal["review", "record"] = "review",
    ) -> None:
        self.send, self.sender, self.__doc__ = send, Function(send), send.__doc__
        self.name = name or f"{send.__module__}.{send.__qualname__}"
        self.key, self.approval_id, self.undoes = key, approval_id, undoes
        self.destination = destination or Destination(send.__name__, lookup=lookup is not None)
        self.lookup, self.guard, self.lock, self.on_change = (
            Function(hook) if hook else None for hook in (lookup, guard, lock, on_change)
        )
        self.atomic, self.when_stalled, self.when_unknown = atomic, when_stalled, when_unknown
        self.is_compensation = False
        self._check()

        @step(name=self.name, timeout=None, durability="exit")
        async def operation(key: str, digest: str) -> dict[str, Any]:
            return await _work.get()()

        self._step = operation
        self.compensation = self._compensation(compensate) if compensate else None
        if self.compensation:
            self.compensation.is_compensation = True
            self.compensation.undoes = lambda done: done.key

    async def __call__(self, intent: Any, approval: Approval | None = None) -> Receipt:
        """Returns the receipt, or raises a `Failure` or `Withdrawn`. Waits while unsettled."""
        from django.apps import apps

        if not apps.ready:
            raise EffectMisused(
                f"Effect {self.name} stores its intent in PostgreSQL before it acts, so Django must"
                " be set up with `orchestration` installed. To test the function alone, call .send."
            )
        from orchestration.effects.driver import perform

        return await perform(self, intent, approval)

    async def journalled(self, key: str, digest: str, work: Work) -> dict[str, Any]:
        """A refusal that the workflow caught must replay as one, though the guard may pass by now.

        The record needs no commit of its own: every later attempt commits the journal first.
        """
        token = _work.set(work)
        try:
            return await self._step(key, digest)
        finally:
            _work.reset(token)

    def key_of(self, intent: Any) -> str:
        key = self.key(intent)
        text = "" if key is None else str(key)
        if not 0 < len(text) <= KEY_LIMIT or not text.isprintable():
            raise EffectMisused(
                f"Effect {self.name}: a key is 1 to {KEY_LIMIT} printable characters, not {key!r}."
            )
        return text

    def destination_of(self, intent: Any) -> Destination:
        """A promise to answer look-ups is worth nothing without a function that asks."""
        found = self.destination(intent) if callable(self.destination) else self.destination
        return replace(found, lookup=False) if found.lookup and not self.lookup else found

    def stored_intent(self, intent: Any, payload: Any) -> Any:
        """The intent as the hooks know it, for when no workflow is at hand to supply it."""
        if self.is_compensation:
            return Done(**{**intent, "receipt": Receipt(**intent["receipt"])})
        typed = [hook for hook in (self.guard, self.lock) if hook and hook.first_type]
        if typed:
            return typed[0].decode(intent)
        return self.sender.decode(intent) if intent == payload else intent

    def stored_payload(self, payload: Any) -> Any:
        """A copy, which the sender may edit."""
        payload = deepcopy(payload)
        if self.is_compensation and not self.guard:
            return self.stored_intent(payload, payload)
        return self.sender.decode(payload)

    def _check(self) -> None:
        problem = ""
        if self.atomic and self.sender.is_async:
            problem = "with atomic=True the function is a plain def that writes to our database"
        elif any(hook and hook.is_async for hook in (self.guard, self.lock, self.on_change)):
            problem = "guard, lock and on_change run in a transaction, so they are plain defs"
        elif self.when_stalled not in ("wait", "raise"):
            problem = 'when_stalled is "wait" or "raise"'
        elif self.when_unknown not in ("review", "record"):
            problem = 'when_unknown is "review" or "record"'
        elif not callable(self.key):
            problem = "key is a function of the intent"
        elif isinstance(self.destination, Destination) and self.destination.lookup != bool(
            self.lookup
        ):
            problem = "give both lookup=<function> and Destination(lookup=True), or neither"
        if problem:
            raise EffectMisused(f"Effect {self.name}: {problem}.")

    def _compensation(self, compensate: Hook) -> "Effect":
        """A plain function goes to the same destination, whose promises may not cover it."""
        if isinstance(compensate, Effect):
            return compensate

        def destination(done: Done) -> Destination:
            own = self.destination_of(self.stored_intent(done.intent, done.payload))
            return replace(own, lookup=False, settles_within=None, deduplicates_for=None)

        undo = Effect(
            compensate,
            name=f"{self.name}:undo",
            key=lambda done: f"{done.key}:undo",
            destination=destination,
            atomic=self.atomic,
        )
        EFFECTS[undo.name] = undo
        return undo


def effect(*, key: Callable[[Any], Any], **options: Any) -> Callable[[Hook], Effect]:
    """Declare an outside action that happens at most once per key; options are `Effect`'s.

    The intent is committed before the call, and an unknown outcome is settled by what the
    destination promises or by a person, never by sending again on a guess.
    """

    def declare(send: Hook) -> Effect:
        declared = Effect(send, key=key, **options)
        EFFECTS[declared.name] = declared
        return declared

    return declare
