from django.contrib import admin

from approvals.models import Decision, Notice, PolicyVersion, Proposal, Review, StandIn
from orchestration.admin.base import ReadOnlyAdmin
from orchestration.admin.related import rows_of


@admin.register(Proposal)
class ProposalAdmin(ReadOnlyAdmin):
    list_display = ["reference", "version", "title", "requester", "review__status", "created_at"]
    list_select_related = ["requester", "review"]
    list_filter = ["review__status"]
    search_fields = ["reference__exact"]
    ordering = ["-created_at"]
    readonly_fields = [
        rows_of(
            Review,
            "status",
            "why",
            "needed",
            "opened_at",
            "closed_at",
            "expires_at",
            "committed_at",
        ),
        rows_of(
            Decision, "created_at", "verdict", "actor", "on_behalf_of", "comment", "conditions"
        ),
    ]


@admin.register(Decision)
class DecisionAdmin(ReadOnlyAdmin):
    list_display = ["proposal", "verdict", "actor", "created_at"]
    list_select_related = ["proposal", "actor"]
    list_filter = ["verdict"]
    search_fields = ["proposal__reference__exact"]
    ordering = ["-created_at"]


@admin.register(PolicyVersion)
class PolicyVersionAdmin(ReadOnlyAdmin):
    list_display = ["version", "author", "note", "created_at"]
    list_select_related = ["author"]


@admin.register(StandIn)
class StandInAdmin(ReadOnlyAdmin):
    list_display = ["deputy", "principal", "starts_at", "ends_at", "ended_at"]
    list_select_related = ["deputy", "principal"]


@admin.register(Notice)
class NoticeAdmin(ReadOnlyAdmin):
    list_display = ["created_at", "user", "code", "reference", "read_at"]
    list_select_related = ["user"]
