"""Undoing several effects, last first, when a later one cannot be carried out."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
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

    async def was_undone(self) -> bool:
        return await _read(_any_undone, [key for _, key, _ in self._done])


@asynccontextmanager
async def compensating() -> AsyncIterator[Undoable]:
    """If the block raises, undo what its `.do()` calls carried out, then raise on."""
    actions = Undoable()
    try:
        yield actions
        # A resumed or forked run gets the old receipts back, though what they stood for is gone.
        if await actions.was_undone():
            raise Withdrawn("These actions have been undone. Doing them again takes new keys.")
    except Exception:
        await actions.undo()
        raise


async def _read(function: Any, argument: Any) -> Any:
    from orchestration.effects.driver import read

    return await read(function, argument)


def _stored(key: str) -> tuple[Any, Any]:
    from orchestration.models import Operation

    return Operation.objects.values_list("intent", "payload").get(key=key)


def _any_undone(keys: list[str]) -> bool:
    from orchestration.models import Operation

    return Operation.objects.exclude(undoes="").filter(undoes__in=keys).exists()
