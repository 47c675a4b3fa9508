from datetime import UTC, datetime

from django.contrib import admin
from django.utils import formats, translation


def test_the_admin_names_every_table_and_column_in_arabic():
    models = set(admin.site._registry)
    models |= {inline.model for each in admin.site._registry.values() for inline in each.inlines}
    with translation.override("ar"):
        names = {str(model._meta.verbose_name_plural) for model in models} | {
            str(named.verbose_name)
            for model in models
            for named in (model._meta, *model._meta.fields, *model._meta.many_to_many)
        }
    english = {name for name in names if name.isascii()}
    assert english == set(), "List them in lendwright/record_names.py, and translate them."


def test_the_admin_puts_the_day_first_in_arabic():
    with translation.override("ar"):
        assert formats.localize(datetime(2027, 2, 3, 14, tzinfo=UTC)) == "3 فبراير 2027، 14:00"
