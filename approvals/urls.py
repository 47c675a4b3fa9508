from django.urls import path

from approvals.portal import inbox, notices, policy, results, review, stand_ins

app_name = "approvals"
urlpatterns = [
    path("reviews/", inbox.inbox, name="inbox"),
    path("reviews/several/", inbox.several, name="several"),
    path("reviews/results/", results.results, name="results"),
    path("reviews/<uuid:proposal_id>/", review.review, name="review"),
    path("reviews/<uuid:proposal_id>/watch/", review.watch, name="watch"),
    path("stand-ins/", stand_ins.stand_ins, name="stand_ins"),
    path("stand-ins/<int:stand_in_id>/end/", stand_ins.end_stand_in, name="end_stand_in"),
    path("policy/", policy.policy, name="policy"),
    path("policy/history/", policy.history, name="policy_history"),
    path("notices/", notices.notices, name="notices"),
]
