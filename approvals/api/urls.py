from django.urls import path

from approvals.api import notices, policy, proposals, stand_ins

app_name = "approvals-api"
urlpatterns = [
    path("inbox/", proposals.InboxView.as_view(), name="inbox"),
    path("proposals/", proposals.ProposalsView.as_view(), name="proposals"),
    path("proposals/clashes/", proposals.ClashesView.as_view(), name="clashes"),
    path("proposals/decide/", proposals.BulkView.as_view(), name="decide_several"),
    path("proposals/<uuid:id>/", proposals.ProposalView.as_view(), name="proposal"),
    path("proposals/<uuid:id>/decisions/", proposals.DecisionsView.as_view(), name="decisions"),
    path("proposals/<uuid:id>/withdraw/", proposals.WithdrawView.as_view(), name="withdraw"),
    path("proposals/<uuid:id>/reassign/", proposals.ReassignView.as_view(), name="reassign"),
    path("policy/", policy.PolicyView.as_view(), name="policy"),
    path("policy/versions/", policy.PolicyVersionsView.as_view(), name="policy_versions"),
    path("reviewers/", policy.ReviewersView.as_view(), name="reviewers"),
    path("stand-ins/", stand_ins.StandInsView.as_view(), name="stand_ins"),
    path("stand-ins/<int:id>/end/", stand_ins.EndStandInView.as_view(), name="end_stand_in"),
    path("notices/", notices.NoticesView.as_view(), name="notices"),
    path("notices/read/", notices.NoticesReadView.as_view(), name="notices_read"),
]
