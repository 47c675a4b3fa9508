"""What a workflow hands in for review."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any


@dataclass(frozen=True)
class Draft:
    kind: str
    # Versions of one thing share a reference.
    reference: str
    title: str
    # JSON. This is what gets approved.
    content: dict[str, Any]
    requester_id: Any = None
    # Besides the requester, the people who may not approve: a beneficiary, the last editor.
    parties: Sequence[Any] = ()
    # Whose supervisor reviews; the requester's if left out.
    for_id: Any = None
    due_at: datetime | None = None
    # What policy looks at: categories, locations, hours, narrows, exception, walk_up.
    facets: dict[str, Any] = field(default_factory=dict)
    # Versions of whatever produced the content, and what was gathered on the way.
    provenance: dict[str, Any] = field(default_factory=dict)
    evidence: dict[str, Any] = field(default_factory=dict)

    @property
    def digest(self) -> str:
        material = [self.kind, self.reference, self.content]
        canonical = json.dumps(material, sort_keys=True, separators=(",", ":"), allow_nan=False)
        return hashlib.sha256(canonical.encode()).hexdigest()
