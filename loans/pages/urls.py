from django.urls import path

from loans.pages import asking, catalogue, feed, home, loan, replies

app_name = "loans"
urlpatterns = [
    path("", home.home, name="home"),
    path("catalogue/", catalogue.browse, name="catalogue"),
    path("catalogue/<int:pk>/", catalogue.model_page, name="model"),
    path("catalogue/<int:pk>/photo/", catalogue.photo, name="photo"),
    path("request/", asking.new_request, name="request"),
    path("loans/", home.my_loans, name="list"),
    path("loans/calendar/", feed.settings, name="calendar"),
    path("feed/<slug:secret>.ics", feed.calendar, name="feed"),
    path("loans/<str:reference>/", loan.loan_page, name="loan"),
    path("loans/<str:reference>/live/", loan.live, name="live"),
    path("loans/<str:reference>/change/", asking.change, name="change"),
    path("loans/<str:reference>/reply/", replies.reply, name="reply"),
    path("loans/<str:reference>/choose/", replies.choose, name="choose"),
    path("loans/<str:reference>/extend/", replies.extend, name="extend"),
    path("loans/<str:reference>/cancel/", replies.cancel, name="cancel"),
    path("loans/<str:reference>/recover/", replies.recover, name="recover"),
]
