"""Saves that share a statement leave the same rows as saves that do not."""

import pytest
from django.db import DatabaseError, connection, transaction
from django.test.utils import CaptureQueriesContext

from orchestration import audit
from orchestration.models import AuditEntry
from orchestration.models.operations import DestinationState
from orchestration.models.saving import together

pytestmark = pytest.mark.usefixtures("database")


def test_a_block_is_one_statement_and_keeps_the_order():
    state = DestinationState.objects.create(name="calendar")
    with transaction.atomic(), CaptureQueriesContext(connection) as queries, together():
        entries = [audit.record(code, size="100%") for code in ("first", "second", "third")]
        state.send_failures = 2
        state.save(update_fields=["send_failures"])
        state.calls = {"key": 1.5}
        state.save(update_fields=["calls"])

    assert len(queries) == 1
    assert list(AuditEntry.objects.order_by("pk")) == entries
    assert AuditEntry.objects.last().data == {"size": "100%"}
    assert DestinationState.objects.values_list("send_failures", "calls").get() == (2, {"key": 1.5})


def test_a_query_sees_the_saves_before_it():
    with transaction.atomic(), together():
        state = DestinationState(name="calendar")
        state.save()
        state.send_failures = 1
        state.save(update_fields=["send_failures"])
        assert DestinationState.objects.get().send_failures == 1
        state.send_failures = 2
        state.save()
    assert DestinationState.objects.get().send_failures == 2


def test_a_savepoint_that_is_rolled_back_loses_only_its_own_saves():
    with transaction.atomic(), together():
        audit.record("before")
        with pytest.raises(KeyError), transaction.atomic():
            audit.record("inside")
            raise KeyError
        audit.record("after")
    assert [entry.code for entry in AuditEntry.objects.order_by("pk")] == ["before", "after"]


def test_a_row_that_is_gone_is_not_saved_silently():
    state = DestinationState.objects.create(name="calendar")
    DestinationState.objects.all().delete()
    with pytest.raises(DatabaseError, match="gone"):
        state.save()
