from django.urls import path

from loans.importing import views

app_name = "importing"
urlpatterns = [
    path("", views.start, name="start"),
    path("<uuid:job_id>/", views.job, name="job"),
    path("<uuid:job_id>/remarks.csv", views.remarks, name="remarks"),
]
