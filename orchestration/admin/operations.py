from django.contrib import admin

from orchestration.admin.base import ReadOnlyAdmin
from orchestration.admin.related import rows_of
from orchestration.models import AuditEntry, Operation, OperationReceipt, Stop
from orchestration.models.operations import Attempt, DestinationState, Finding, Lookup


@admin.register(Operation)
class OperationAdmin(ReadOnlyAdmin):
    list_display = ["key", "reference", "destination", "state", "attempt_count", "created_at"]
    list_filter = ["state"]
    search_fields = ["reference__exact", "key__exact"]
    ordering = ["-created_at", "-id"]
    readonly_fields = [
        rows_of(Attempt, "number", "started_at", "ended_at", "outcome", "detail"),
        rows_of(Lookup, "started_at", "result", "detail"),
        rows_of(Finding, "at", "actor", "verdict", "receipt_id", "evidence"),
        rows_of(OperationReceipt, "at", "external_id", "source", "data"),
    ]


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
