"""The policy editor and its history."""

from itertools import pairwise
from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods, require_safe

from approvals import actions, queries
from approvals.dossier import compare
from approvals.policy import Policy
from approvals.portal.policy_forms import GroupForms, PolicyForm, in_words, options_for
from approvals.rows import current_policy
from approvals.web import REFUSALS, administrators_only, paginate, show_refusal


@administrators_only
@require_http_methods(["GET", "HEAD", "POST"])
def policy(request: HttpRequest) -> HttpResponse:
    current = current_policy()
    rules, options = current.model_dump(), options_for([current])
    data = request.POST if request.method == "POST" else None
    form = PolicyForm(data, initial={**rules, "seen": current.version}, options=options)
    # A post is read without the initial groups, which someone else may have changed since.
    initial = rules["groups"] if data is None else None
    groups = GroupForms(data, initial=initial, prefix="groups", form_kwargs={"options": options})
    status = 200 if data is None else 400
    if all([form.is_valid(), groups.is_valid()]):
        changes = {**form.cleaned_data, "groups": _groups(groups)}
        seen, note = changes.pop("seen"), changes.pop("note")
        try:
            saved = actions.save_policy(request.user, changes, seen=seen, note=note)
        except REFUSALS as error:
            status = show_refusal(form, error)
        else:
            said = _("Version %(version)s of the policy is in force.")
            messages.success(request, said % {"version": saved.version})
            return redirect("approvals:policy")
    if status == 409:
        # Having been told, they may post again to put their version in its place.
        form.data = request.POST.copy()
        form.data["seen"] = str(current.version)
    context = {"form": form, "groups": groups, "policy": current, "overtaken": status == 409}
    return render(request, "approvals/policy.html", context, status=status)


def _groups(groups: Any) -> list[dict[str, Any]]:
    kept = [form for form in groups if form.cleaned_data and form not in groups.deleted_forms]
    return [{k: v for k, v in form.cleaned_data.items() if k != "DELETE"} for form in kept]


@administrators_only
@require_safe
def history(request: HttpRequest) -> HttpResponse:
    page = paginate(request, queries.policy_versions(), "-version", size=10)
    policies = [stored.policy for stored in page]
    if policies:
        before = queries.policy_versions().filter(version__lt=policies[-1].version).first()
        policies.append(before.policy if before else Policy())
    options = options_for(policies)
    described = [in_words(each, options) for each in policies]
    changes = [
        [row for row in compare(old, new) if row.old != row.new] for new, old in pairwise(described)
    ]
    context = {"page": page, "versions": list(zip(page, changes, strict=True))}
    return render(request, "approvals/policy_history.html", context)
