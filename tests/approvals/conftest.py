import pytest

import approvals
from approvals import kinds


@pytest.fixture
def kind(monkeypatch):
    """Gives hooks to the kind that the tests' proposals have."""
    monkeypatch.setattr(kinds, "_kinds", dict(kinds._kinds))
    return lambda **hooks: approvals.register(approvals.Kind("purchase", **hooks))


@pytest.fixture
def changes(kind):
    """The statuses that the application was told of."""
    seen = []
    kind(on_change=lambda review, decision, locked: seen.append(review.status))
    return seen
