"""The re-approval and reconciliation queues. They call the same actions as the portal.

Every process loads the admin, so the portal's own code is imported only when it is used.
"""

from collections.abc import Callable
from typing import Any

from django import forms
from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.utils.translation import gettext_lazy as _

from approvals.console.models import Reapproval, Reconciliation
from approvals.directory import directory
from approvals.models import Review, Status, Verdict
from orchestration.admin.base import ReadOnlyAdmin
from orchestration.models.operations import IN_DOUBT


class DecisionForm(forms.Form):
    verdict = forms.ChoiceField(
        label=_("Decision"),
        widget=forms.RadioSelect,
        choices=[
            (Verdict.APPROVE, _("Approve")),
            (Verdict.REJECT, _("Reject")),
            (Verdict.REQUEST_CHANGES, _("Ask for changes")),
        ],
    )
    comment = forms.CharField(
        label=_("Comment"), required=False, widget=forms.Textarea({"rows": 3})
    )
    digest = forms.CharField(widget=forms.HiddenInput)


class QueueAdmin(ReadOnlyAdmin):
    """A list of open cases, each of which opens to a form that makes one call to an action."""

    def has_view_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return request.user.is_authenticated and directory().is_administrator(request.user)

    def case(self, request: HttpRequest, cases: QuerySet[Any], object_id: str) -> Any:
        """Also one that has left the queue, so that a late form is told why it is refused."""
        if not self.has_view_permission(request):
            raise PermissionDenied
        try:
            return cases.get(pk=object_id)
        except (cases.model.DoesNotExist, forms.ValidationError):
            raise Http404 from None

    def offer(
        self, request: HttpRequest, form: forms.Form, action: Callable[..., Any], **context: Any
    ) -> HttpResponse:
        from approvals.web import REFUSALS, show_refusal

        status = 400 if form.is_bound else 200
        if form.is_valid():
            try:
                action(**form.cleaned_data)
            except REFUSALS as error:
                status = show_refusal(form, error)
            else:
                self.message_user(request, _("It was recorded."), messages.SUCCESS)
                return redirect(f"admin:approvals_{self.opts.model_name}_changelist")
        context = {
            **self.admin_site.each_context(request),
            "opts": self.opts,
            "form": form,
            **context,
        }
        return TemplateResponse(request, "console/admin/case.html", context, status=status)


@admin.register(Reapproval)
class ReapprovalAdmin(QueueAdmin):
    list_display = ["proposal", "proposal__title", "proposal__subject", "urgent_at", "opened_at"]
    list_select_related = ["proposal__subject"]
    search_fields = ["proposal__reference__exact"]
    ordering = ["urgent_at"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Any]:
        return super().get_queryset(request).filter(status=Status.OPEN, proposal__version__gt=1)

    def change_view(self, request: HttpRequest, object_id: str, *args: Any, **kwargs: Any) -> Any:
        from approvals.actions import decide
        from approvals.dossier import Dossier

        review = self.case(request, Review.objects.filter(proposal__version__gt=1), object_id)
        dossier, proposal = Dossier(request.user, review), review.proposal
        versions = filter(None, [dossier.earlier, proposal])
        return self.offer(
            request,
            DecisionForm(request.POST or None, initial={"digest": proposal.digest}),
            lambda **values: decide(request.user, proposal.pk, **values),
            title=f"{proposal.reference}: {proposal.title}",
            columns=[_("Version %(n)d") % {"n": version.version} for version in versions],
            rows=[(label, [old or "—", new or "—"]) for label, old, new in dossier.changes],
            portal_url=proposal.get_absolute_url(),
            button=_("Record the decision"),
        )


@admin.register(Reconciliation)
class ReconciliationAdmin(QueueAdmin):
    list_display = ["key", "reference", "destination", "state", "reason", "changed_at"]
    search_fields = ["reference__exact", "key__exact"]
    ordering = ["destination", "created_at"]
    actions = ["check_now"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Any]:
        return super().get_queryset(request).filter(state__in=IN_DOUBT)

    @admin.action(description=_("Check again now"), permissions=["view"])
    def check_now(self, request: HttpRequest, queryset: QuerySet[Any]) -> None:
        from approvals.console import actions

        actions.check_now(request.user, ids=list(queryset.values_list("pk", flat=True)))
        self.message_user(request, _("They are being checked again."))

    def change_view(self, request: HttpRequest, object_id: str, *args: Any, **kwargs: Any) -> Any:
        from approvals.console import actions, operations
        from approvals.console.pages.forms import FindingForm
        from approvals.console.story import Story
        from approvals.dates import when
        from orchestration.effects.queries import may_still_land

        operation = self.case(request, operations.operations(), object_id)
        causes = operations.consequences(operation)
        rows = [
            (_("Key"), operation.key),
            (_("Destination"), operation.destination),
            (_("State"), f"{operation.get_state_display()}. {operation.reason}"),
            (_("The exact payload"), operations.payload_text(operation)),
            *(
                (when(event.at), f"{event.sentence}\n{event.detail}".strip())
                for event, _repeats in Story(operation).condensed
            ),
            (_("If it happened"), causes["happened"]),
            (_("If it did not happen"), causes["did_not_happen"]),
        ]
        if may_still_land(operation):
            rows.append(
                (_("Take care"), _("An attempt is not known to have ended, so it may still land."))
            )
        return self.offer(
            request,
            FindingForm(request.POST or None, initial={"seen": operation.attempt_count}),
            lambda **values: actions.resolve(request.user, operation.pk, **values),
            title=operation.reference or operation.key,
            rows=[(label, [text]) for label, text in rows],
            button=_("Record the finding"),
        )
