from typing import Any, cast

from django import forms
from django.utils.translation import gettext_lazy as _

from loans.importing.fields import FIELDS
from loans.importing.models import ImportJob
from loans.importing.report import Kind, MappedColumn, Options


class UploadForm(forms.Form):
    kind = forms.ChoiceField(
        label=_("What the file lists"),
        choices=ImportJob.Kind.choices,
        initial=ImportJob.Kind.EQUIPMENT,
        widget=forms.RadioSelect,
    )
    file = forms.FileField(
        label=_("File"),
        help_text=_("CSV or xlsx, up to 32 MB. Nothing is saved until you have seen the preview."),
        widget=forms.FileInput(attrs={"accept": ".csv,.tsv,.txt,.xlsx"}),
    )


class OptionsForm(forms.Form):
    date_order = forms.ChoiceField(
        label=_("Date order"),
        required=False,
        choices=[
            ("", _("As the dates show")),
            ("day_first", _("Day first: 03/04 is 3 April")),
            ("month_first", _("Month first: 03/04 is 4 March")),
        ],
    )
    encoding = forms.ChoiceField(
        label=_("Encoding of a CSV file"),
        required=False,
        choices=[
            ("", _("Recognise it")),
            ("utf-8", "UTF-8"),
            ("cp1252", _("Western European (Windows)")),
            ("cp1256", _("Arabic (Windows)")),
            ("cp1250", _("Central European (Windows)")),
            ("cp1251", _("Cyrillic (Windows)")),
            ("mac_roman", _("Western European (Mac)")),
        ],
    )
    sheet = forms.CharField(label=_("Sheet of a workbook"), required=False, max_length=100)
    separate_makers = forms.BooleanField(
        label=_("Separate makers that share a model name"), required=False
    )

    def __init__(self, job: ImportJob, data: Any = None) -> None:
        super().__init__(data, initial=job.options)
        self.job, self.columns = job, job.report.columns
        fields = FIELDS[cast(Kind, job.kind)]
        choices = [("", _("Ignore")), *((name, field.label) for name, field in fields.items())]
        for index, column in enumerate(self.columns):
            self.fields[f"column_{index}"] = forms.ChoiceField(
                label=column.heading, choices=choices, initial=column.field, required=False
            )
        if job.kind == ImportJob.Kind.PEOPLE:
            del self.fields["date_order"], self.fields["separate_makers"]

    def mapping(self) -> list[tuple[MappedColumn, forms.BoundField]]:
        return [(column, self[f"column_{index}"]) for index, column in enumerate(self.columns)]

    def settings(self) -> list[forms.BoundField]:
        return [field for field in self if field.name in Options.model_fields]

    def options(self) -> Options:
        options = Options(
            **{field.name: self.cleaned_data[field.name] for field in self.settings()}
        )
        earlier = Options(**self.job.options)
        # Another sheet or encoding has other headings.
        if (options.sheet, options.encoding) == (earlier.sheet, earlier.encoding):
            options.columns = earlier.columns | {
                column.heading: self.cleaned_data[field.name]
                for column, field in self.mapping()
                if field.name in self.changed_data
            }
        return options
