from django.urls import path

from loans.desk.pages import counter, groups, models, reports, rules, scan, timeline, today, units

app_name = "desk"
urlpatterns = [
    path("", today.today, name="today"),
    path("today/<slug:name>/", today.queue, name="queue"),
    path("walk-up/", today.walk_up, name="walk_up"),
    path("scan/", scan.scan, name="scan"),
    path("scan/returns/", scan.returns, name="returns"),
    path("loans/<str:reference>/", counter.loan, name="loan"),
    path("loans/<str:reference>/approve/<uuid:proposal_id>/", today.approve, name="approve"),
    path("timeline/", timeline.timeline, name="timeline"),
    path("equipment/", models.models, name="equipment"),
    path("equipment/models/new/", models.edit, name="new_model"),
    path("equipment/models/<int:pk>/", models.model, name="model"),
    path("equipment/models/<int:pk>/edit/", models.edit, name="edit_model"),
    path("equipment/models/<int:pk>/delete/", models.delete, name="delete_model"),
    path("equipment/units/", units.units, name="units"),
    path("equipment/units/<int:pk>/", units.unit, name="unit"),
    path("equipment/units/<int:pk>/edit/", units.edit, name="edit_unit"),
    path("equipment/units/<int:pk>/delete/", units.delete, name="delete_unit"),
    path("equipment/units/<int:pk>/restore/<int:downtime_id>/", units.restore, name="restore"),
    path("equipment/labels/", units.labels, name="labels"),
    *groups.KITS.urls(),
    *groups.CATEGORIES.urls(),
    *groups.SERVICES.urls(),
    path("rules/", rules.rules, name="rules"),
    path("reports/", reports.report, name="reports"),
    path("reports/<slug:name>/", reports.report, name="report"),
    path("reports/<slug:name>.csv", reports.export, name="export"),
]
