"""Undoing several effects, last first, when a later one cannot be carried out."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from contextvars import ContextVar
from typing import Any

from orchestration.effects.definition import Effect
from orchestration.effects.values import Approval, Done, EffectMisused, Receipt, Withdrawn
from orchestration.failures import Failure


class CompensationFailed(Failure):
    """Something could not be undone and still stands. `data["keys"]` names those operations."""

    kind = "compensation"


class Undoable:
    """The effects carried out so far in a `compensating()` block."""

    def __init__(self) -> None:
        self._done: list[tuple[Effect, str, Receipt]] = []

    async def do(self, effect: Effect, intent: Any, approval: Approval | None = None) -> Receipt:
        if effect.compensation is None:
            raise EffectMisused(
                f"Effect {effect.name} has no compensate=. Await it directly, last in the block."
            )
        receipt = await effect(intent, approval)
        self._done.append((effect.compensation, effect.key_of(intent), receipt))
        return receipt

    async def undo(self) -> None:
        """One refusal does not keep the others from being undone."""
        standing = []
        while self._done:
            compensation, key, receipt = self._done.pop()
            try:
                intent, payload = await _read(_stored, key)
                await compensation(Done(key, intent, payload, receipt))
            except (Failure, Withdrawn):
                standing.append(key)
        if standing:
            raise CompensationFailed(f"Not undone: {', '.join(standing)}", data={"keys": standing})

    async def require_standing(self, before: str | None = None) -> None:
        """A repeated call or a resumed run gets the old receipts, though their actions are gone.

        An operation that has begun, such as `before` may be, is seen through and then undone.
        """
        if self._done and await _read(_undone, [key for _, key, _ in self._done], before):
            raise Withdrawn("These actions have been undone. Doing them again takes new keys.")


open_blocks: ContextVar[tuple[Undoable, ...]] = ContextVar("open_blocks", default=())


@asynccontextmanager
async def compensating() -> AsyncIterator[Undoable]:
    """If the block raises, undo what its `.do()` calls carried out, then raise on."""
    actions = Undoable()
    outer = open_blocks.get()
    open_blocks.set((*outer, actions))
    try:
        yield actions
        await actions.require_standing()
    except Exception:
        await actions.undo()
        raise
    finally:
        open_blocks.set(outer)


async def _read(function: Any, *arguments: Any) -> Any:
    from orchestration.effects.driver import read

    return await read(function, *arguments)


def _stored(key: str) -> tuple[Any, Any]:
    from orchestration.models import Operation

    return Operation.objects.values_list("intent", "payload").get(key=key)


def _undone(keys: list[str], unless_begun: str | None) -> bool:
    from orchestration.models import Operation

    if unless_begun and Operation.objects.filter(key=unless_begun).exists():
        return False
    return Operation.objects.exclude(undoes="").filter(undoes__in=keys).exists()
