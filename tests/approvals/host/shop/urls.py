from django.urls import include, path

urlpatterns = [
    path("back-office/", include("approvals.urls")),
    path("back-office/console/", include("approvals.console.urls")),
    path("back-office/api/", include("approvals.api.urls")),
]
