from django.conf import settings
from django.contrib import admin
from django.contrib.auth.decorators import login_not_required
from django.urls import include, path, re_path
from django.views.generic import RedirectView
from django.views.static import serve

from lendwright.web import openapi

# The admin's own form would skip the second factor and the limit on attempts.
sign_in = login_not_required(RedirectView.as_view(pattern_name="account_login", query_string=True))

urlpatterns = [
    path("api/v1/", include("loans.api.urls")),
    path("api/v1/", include("approvals.api.urls")),
    path("api/v1/", include("loans.desk.api.urls")),
    path("api/v1/", include("approvals.console.api.urls")),
    path("api/v1/schema/", openapi.description, name="schema"),
    path("", include("loans.pages.urls")),
    path("desk/", include("loans.desk.urls")),
    path("import/", include("loans.importing.urls")),
    path("vocabulary/", include("loans.reading.urls")),
    path("", include("approvals.urls")),
    path("console/", include("approvals.console.urls")),
    path("", include("lendwright.site.urls")),
    # Nobody changes their own address, or adds a way in that single sign-on does not control.
    re_path(
        r"^accounts/(?:email|password/set|3rdparty)/$",
        RedirectView.as_view(pattern_name="site:profile"),
    ),
    path("accounts/", include("allauth.urls")),
    path("admin/login/", sign_in),
    path("admin/", admin.site.urls),
    re_path(
        r"^media/(?P<path>photos/[^/]+)$", serve, {"document_root": settings.MEDIA_ROOT}, "photo"
    ),
]

handler400 = "lendwright.web.errors.bad_request"
handler403 = "lendwright.web.errors.forbidden"
handler404 = "lendwright.web.errors.not_found"
handler500 = "lendwright.web.errors.server_error"
