from django.urls import path

from loans.desk.api import catalogue, counter, overview, people, rules, units
from loans.desk.api.overview import report_view
from loans.importing import api as importing

app_name = "desk-api"
urlpatterns = [
    path("desk/today/", overview.Today.as_view(), name="today"),
    path("desk/today/<str:queue>/", overview.TodayQueue.as_view(), name="queue"),
    path("desk/timeline/", overview.Timeline.as_view(), name="timeline"),
    path("desk/scan/", counter.Scan.as_view(), name="scan"),
    path("loans/<str:reference>/units/", counter.LoanUnits.as_view(), name="loan_units"),
    path("loans/<str:reference>/hand-over/", counter.HandOver.as_view(), name="hand_over"),
    path("loans/<str:reference>/swap/", counter.Swap.as_view(), name="swap"),
    path("returns/", counter.Returns.as_view(), name="returns"),
    path("downtimes/", units.Downtimes.as_view(), name="downtimes"),
    path("downtimes/<int:id>/", units.OneDowntime.as_view(), name="downtime"),
    *catalogue.RESOURCES,
    path("equipment/models/<int:id>/photo/", catalogue.Photo.as_view(), name="photo"),
    path("equipment/models/<int:id>/units/", units.AddUnits.as_view(), name="add_units"),
    path("equipment/models/<int:id>/pool/", units.Pool.as_view(), name="pool"),
    path("equipment/units/", units.Units.as_view(), name="units"),
    path("equipment/units/<int:id>/", units.OneUnit.as_view(), name="unit"),
    path("people/<path:username>/held/", people.Held.as_view(), name="held"),
    path("people/<path:username>/deactivate/", people.Deactivation.as_view(), name="deactivate"),
    path("rules/", rules.Rules.as_view(), name="rules"),
    path("reports/use/", report_view("use", overview.UseSerializer), name="use"),
    path(
        "reports/unmet-demand/",
        report_view("unmet-demand", overview.UnmetDemandSerializer),
        name="unmet_demand",
    ),
    path("reports/overdue/", report_view("overdue", overview.OverdueSerializer), name="overdue"),
    path("reports/<str:report>.csv", overview.Export.as_view(), name="export"),
    path("imports/", importing.Imports.as_view(), name="imports"),
    path("imports/<uuid:id>/", importing.Import.as_view(), name="import"),
    path("imports/<uuid:id>/start/", importing.ImportStart.as_view(), name="start_import"),
]
