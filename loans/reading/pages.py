"""The page on which administrators teach the reader the desk's own words."""

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.urls import reverse
from django.utils.translation import gettext_lazy as _

from approvals.web import paginate
from loans.access import require_admin
from loans.actions.aliases import add_alias, remove_alias
from loans.desk.forms import model_named
from loans.desk.web import Request, desk_page, form_page, posted, press
from loans.models import Alias, EquipmentModel
from loans.reading.readers import configured_model


class AliasForm(forms.Form):
    phrase = forms.CharField(
        label=_("What people call it"),
        help_text=_("In any language. Add the same words again to give them a second model."),
        max_length=100,
    )
    model = forms.CharField(
        label=_("Model"), max_length=200, widget=forms.TextInput(attrs={"list": "models"})
    )

    def clean_model(self) -> EquipmentModel:
        return model_named(self.cleaned_data["model"])


@desk_page("GET", "POST", allow=require_admin)
def aliases(request: Request) -> HttpResponse:
    def add(phrase: str, model: EquipmentModel) -> str:
        add_alias(request.user, phrase, model)
        messages.success(request, _("Added. It applies from the next request."))
        return request.path

    return form_page(
        request,
        AliasForm(posted(request)),
        add,
        template="reading/aliases.html",
        page=paginate(request, Alias.objects.select_related("model"), "phrase", "pk"),
        models=EquipmentModel.objects.order_by("name").values_list("name", "title"),
        language_model=getattr(configured_model(), "name", ""),
    )


@desk_page("POST", allow=require_admin)
def remove(request: Request, pk: int) -> HttpResponse:
    return press(
        request,
        lambda: remove_alias(request.user, pk),
        str(_("Removed.")),
        reverse("reading:aliases"),
    )
