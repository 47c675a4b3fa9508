from django.contrib import admin

from orchestration.admin.base import ReadOnlyAdmin
from orchestration.models import ChoreTurn, FailedWrite, Heartbeat, Run


@admin.register(Run)
class RunAdmin(ReadOnlyAdmin):
    list_display = ["id", "workflow", "version", "reference", "status", "changed_at"]
    list_filter = ["status"]
    search_fields = ["reference__exact"]
    # The one order that an index serves. An index for the admin alone would slow every run.
    ordering = ["-status", "-changed_at"]


@admin.register(Heartbeat)
class HeartbeatAdmin(ReadOnlyAdmin):
    list_display = ["name", "seen_at", "worked_at", "message_at", "running"]


@admin.register(FailedWrite)
class FailedWriteAdmin(ReadOnlyAdmin):
    list_display = ["at", "workflow", "run_id", "error"]


@admin.register(ChoreTurn)
class ChoreTurnAdmin(ReadOnlyAdmin):
    list_display = ["name", "started_at", "succeeded_at", "error"]
