from django.urls import URLPattern

app_name = "console-api"
urlpatterns: list[URLPattern] = []
