from importlib import import_module

from django.apps import apps
from django.contrib import admin
from django.utils.translation import gettext_lazy as _

from lendwright import record_names
from lendwright.models import ApiToken, Backup
from orchestration.admin.base import ReadOnlyAdmin

admin.site.site_header = admin.site.site_title = _("Lendwright records")
admin.site.index_title = _("Most records are read-only here. Change them on the desk's own pages.")

record_names.translate()

# Their forms would show second-factor secrets and let one person sign in as another.
for app in apps.get_app_configs():
    if app.name in {
        "django.contrib.auth",
        "allauth.account",
        "allauth.mfa",
        "allauth.socialaccount",
    }:
        import_module(f"{app.name}.admin")
        admin.site.unregister([m for m in app.get_models() if admin.site.is_registered(m)])


@admin.register(ApiToken)
class ApiTokenAdmin(ReadOnlyAdmin):
    exclude = ["digest"]
    list_display = ["name", "person", "scope", "expires_at", "last_used_on"]
    list_select_related = ["person"]


@admin.register(Backup)
class BackupAdmin(ReadOnlyAdmin):
    list_display = ["taken_at", "file", "size"]
