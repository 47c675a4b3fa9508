"""Outside actions that happen once: see docs/effects.md."""

from orchestration.effects.values import (
    Destination,
    Done,
    EffectMisused,
    Mismatch,
    Receipt,
    Withdrawn,
)

__all__ = ["Destination", "Done", "EffectMisused", "Mismatch", "Receipt", "Withdrawn"]
