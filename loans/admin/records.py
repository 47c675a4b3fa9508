from django.contrib import admin

from loans.models import (
    Booking,
    Claim,
    Custody,
    DeskRules,
    Downtime,
    LinkedService,
    Loan,
    LoanRequest,
    Person,
)
from orchestration.admin.base import ReadOnlyAdmin
from orchestration.admin.related import rows_of


@admin.register(Loan)
class LoanAdmin(ReadOnlyAdmin):
    list_display = ["reference", "borrower", "state", "starts_at", "ends_at"]
    list_filter = ["state"]
    list_select_related = ["borrower"]
    search_fields = ["reference__exact"]
    readonly_fields = [
        rows_of(LoanRequest, "created_at", "author", "state", "starts_at", "ends_at", "proposal"),
        rows_of(Booking, "created_at", "destination", "service", "action", "status", "external_id"),
    ]


@admin.register(LoanRequest)
class LoanRequestAdmin(ReadOnlyAdmin):
    list_display = ["id", "loan", "author", "state", "created_at"]
    list_select_related = ["loan", "author"]
    search_fields = ["loan__reference__exact"]


@admin.register(Booking)
class BookingAdmin(ReadOnlyAdmin):
    list_display = ["key", "loan", "destination", "action", "status", "external_id"]
    list_select_related = ["loan"]
    search_fields = ["loan__reference__exact"]


@admin.register(Claim)
class ClaimAdmin(ReadOnlyAdmin):
    list_display = ["id", "unit", "loan", "period"]
    search_fields = ["loan__reference__exact"]
    list_select_related = ["unit", "loan"]


@admin.register(Custody)
class CustodyAdmin(ReadOnlyAdmin):
    list_display = ["id", "unit", "loan", "holder", "out_at", "due_at", "back_at", "condition"]
    list_select_related = ["unit", "loan", "holder"]
    search_fields = ["unit__tag__exact"]


@admin.register(Downtime)
class DowntimeAdmin(ReadOnlyAdmin):
    list_display = ["id", "unit", "cause", "period"]
    list_select_related = ["unit"]
    search_fields = ["unit__tag__exact"]


@admin.register(Person)
class PersonAdmin(ReadOnlyAdmin):
    exclude = ["password"]
    list_display = ["username", "name", "email", "role", "supervisor", "is_active"]
    list_filter = ["role", "is_active"]
    list_select_related = ["supervisor"]
    search_fields = ["username", "name", "email"]
    ordering = ["username"]


@admin.register(LinkedService)
class LinkedServiceAdmin(ReadOnlyAdmin):
    list_display = ["name", "category", "destination", "recovery"]
    list_select_related = ["category"]


admin.site.register(DeskRules, ReadOnlyAdmin)
