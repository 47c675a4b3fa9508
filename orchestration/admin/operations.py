from django.contrib import admin

from orchestration.admin.base import ReadOnlyAdmin, ReadOnlyInline
from orchestration.models import AuditEntry, Operation, OperationReceipt, Stop
from orchestration.models.operations import Attempt, DestinationState, Finding, Lookup


class Attempts(ReadOnlyInline):
    model = Attempt
    fields = ["number", "started_at", "ended_at", "outcome", "detail"]


class Lookups(ReadOnlyInline):
    model = Lookup
    fields = ["started_at", "result", "detail"]
    classes = ["collapse"]


class Findings(ReadOnlyInline):
    model = Finding
    fields = ["at", "actor", "verdict", "receipt_id", "evidence"]


class Receipts(ReadOnlyInline):
    model = OperationReceipt
    fields = ["at", "external_id", "source", "data"]


@admin.register(Operation)
class OperationAdmin(ReadOnlyAdmin):
    list_display = ["key", "reference", "destination", "state", "attempt_count", "created_at"]
    list_filter = ["state"]
    search_fields = ["reference__exact", "key__exact"]
    ordering = ["-created_at", "-id"]
    inlines = [Attempts, Lookups, Findings, Receipts]


@admin.register(OperationReceipt)
class ReceiptAdmin(ReadOnlyAdmin):
    list_display = ["external_id", "operation", "source", "at"]
    search_fields = ["operation__reference__exact"]


@admin.register(DestinationState)
class DestinationStateAdmin(ReadOnlyAdmin):
    list_display = ["name", "send_failures", "send_at", "lookup_failures", "lookup_at"]


@admin.register(Stop)
class StopAdmin(ReadOnlyAdmin):
    list_display = ["kind", "name", "reason", "by", "since"]
    list_select_related = ["by"]


@admin.register(AuditEntry)
class AuditEntryAdmin(ReadOnlyAdmin):
    list_display = ["at", "reference", "code", "actor", "manual"]
    list_filter = ["manual"]
    list_select_related = ["actor"]
    search_fields = ["reference__exact"]
