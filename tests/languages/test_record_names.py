from django.contrib import admin
from django.utils import translation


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
