from django.urls import path

from approvals.console.pages import dashboard, log, operations, reconciliation, runs, stops

app_name = "console"
urlpatterns = [
    path("", dashboard.dashboard, name="dashboard"),
    path("queues/<slug:name>/", dashboard.queue, name="queue"),
    path("reconciliation/", reconciliation.queue, name="reconciliation"),
    path("reconciliation/check/", reconciliation.check_all, name="check_all"),
    path("reconciliation/choose/", reconciliation.choose, name="choose"),
    path("reconciliation/findings/", reconciliation.findings, name="findings"),
    path("operations/", operations.listing, name="operations"),
    path("operations/<uuid:pk>/", operations.detail, name="operation"),
    path("operations/<uuid:pk>/watch/", operations.watch, name="watch"),
    path("operations/<uuid:pk>/resolve/", operations.resolve, name="resolve"),
    path("operations/<uuid:pk>/acknowledge/", operations.acknowledge, name="acknowledge"),
    path("operations/<uuid:pk>/check/", operations.check, name="check"),
    path("operations/<uuid:pk>/retry/", operations.retry, name="retry"),
    path("runs/", runs.listing, name="runs"),
    path("runs/<uuid:pk>/", runs.detail, name="run"),
    path("stops/", stops.switchboard, name="stops"),
    path("log/", log.entries, name="log"),
    path("log/export/", log.entries, {"export": True}, name="export"),
]
