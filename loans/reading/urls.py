from django.urls import path

from loans.reading import pages

app_name = "reading"
urlpatterns = [
    path("", pages.aliases, name="aliases"),
    path("<int:pk>/remove/", pages.remove, name="remove_alias"),
]
