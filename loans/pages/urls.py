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
    path("loans/<reference>/", loan.loan_page, name="loan"),
    path("loans/<reference>/live/", loan.live, name="live"),
    path("loans/<reference>/change/", asking.change, name="change"),
    path("loans/<reference>/reply/", replies.reply, name="reply"),
    path("loans/<reference>/choose/", replies.choose, name="choose"),
    path("loans/<reference>/extend/", replies.extend, name="extend"),
    path("loans/<reference>/cancel/", replies.cancel, name="cancel"),
    path("loans/<reference>/recover/", replies.recover, name="recover"),
]
