from django.contrib import admin
from django.urls import include, path

urlpatterns = [
    path("", include("loans.pages.urls")),
    path("desk/", include("loans.desk.urls")),
    path("import/", include("loans.importing.urls")),
    path("vocabulary/", include("loans.reading.urls")),
    path("", include("approvals.urls")),
    path("console/", include("approvals.console.urls")),
    path("api/v1/", include("loans.api.urls")),
    path("api/v1/", include("loans.desk.api.urls")),
    path("api/v1/", include("approvals.api.urls")),
    path("api/v1/", include("approvals.console.api.urls")),
    path("admin/", admin.site.urls),
]
