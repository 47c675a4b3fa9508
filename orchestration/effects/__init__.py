"""Outside actions that happen once: see docs/effects.md. Importable without Django."""

from orchestration.effects.compensation import CompensationFailed, compensating
from orchestration.effects.definition import Effect, effect
from orchestration.effects.promises import explain
from orchestration.effects.values import (
    Destination,
    Done,
    EffectMisused,
    Mismatch,
    Receipt,
    Withdrawn,
)

__all__ = [
    "CompensationFailed",
    "Destination",
    "Done",
    "Effect",
    "EffectMisused",
    "Mismatch",
    "Receipt",
    "Withdrawn",
    "compensating",
    "effect",
    "explain",
    "withdraw",
]


def withdraw(key: str) -> bool:
    """Close the operation if provably nothing happened. Joins the caller's transaction."""
    from orchestration.effects import actions

    return actions.withdraw(key)
