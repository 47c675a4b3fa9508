from django.urls import path

from loans.api import availability, catalogue, feed, loans

app_name = "loans-api"
urlpatterns = [
    path("loans/", loans.Loans.as_view(), name="loans"),
    path("loans/<str:reference>/", loans.OneLoan.as_view(), name="loan"),
    path("loans/<str:reference>/answers/", loans.Answers.as_view(), name="answers"),
    path("loans/<str:reference>/suggestion/", loans.Suggestion.as_view(), name="suggestion"),
    path("loans/<str:reference>/change/", loans.Change.as_view(), name="change"),
    path("loans/<str:reference>/cancel/", loans.Cancellation.as_view(), name="cancel"),
    path("loans/<str:reference>/recovery/", loans.Recovery.as_view(), name="recovery"),
    path("loans/<str:reference>/timeline/", loans.Timeline.as_view(), name="timeline"),
    path("units/", catalogue.Units.as_view(), name="units"),
    path("catalogue/models/", catalogue.Models.as_view(), name="models"),
    path("catalogue/categories/", catalogue.Categories.as_view(), name="categories"),
    path("catalogue/kits/", catalogue.Kits.as_view(), name="kits"),
    path("availability/", availability.Availability.as_view(), name="availability"),
    path("availability/days/", availability.FreeDays.as_view(), name="free_days"),
    path("calendar-feed/", feed.Feed.as_view(), name="feed"),
]
