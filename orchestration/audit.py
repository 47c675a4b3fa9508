"""The append-only record of what happened to each case."""

from typing import Any

from orchestration.models import AuditEntry


def record(
    code: str, *, reference: str = "", actor: Any = None, manual: bool = False, **data: Any
) -> AuditEntry:
    """Write in the caller's transaction. `manual` marks a decision or an intervention."""
    entry = AuditEntry(code=code, reference=reference, actor=actor, manual=manual, data=data)
    entry.save()
    return entry
