from django.urls import URLPattern

app_name = "approvals-api"
urlpatterns: list[URLPattern] = []
