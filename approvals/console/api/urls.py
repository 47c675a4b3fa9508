from django.urls import path

from approvals.console.actions import RUN_CONTROLS
from approvals.console.api import log, operations, overview, runs, stops

app_name = "console-api"
urlpatterns = [
    path("operations/", operations.Operations.as_view(), name="operations"),
    path("operations/check/", operations.Check.as_view(), name="check"),
    path("operations/resolve/", operations.ResolveMany.as_view(), name="resolve_many"),
    path("operations/<uuid:id>/", operations.OneOperation.as_view(), name="operation"),
    path("operations/<uuid:id>/resolve/", operations.Resolve.as_view(), name="resolve"),
    path("operations/<uuid:id>/retry/", operations.Retry.as_view(), name="retry"),
    path("operations/<uuid:id>/acknowledge/", operations.Acknowledge.as_view(), name="acknowledge"),
    path("cases/", overview.Overview.as_view(), name="overview"),
    path("cases/<slug:name>/", overview.Cases.as_view(), name="cases"),
    path("metrics/", overview.Metrics.as_view(), name="metrics"),
    path("runs/", runs.Runs.as_view(), name="runs"),
    path("runs/<uuid:id>/", runs.OneRun.as_view(), name="run"),
    *(
        path(f"runs/<uuid:id>/{name}/", runs.Control.as_view(control=name), name=f"{name}_run")
        for name in RUN_CONTROLS
    ),
    path("stops/", stops.Stops.as_view(), name="stops"),
    path("stops/resume/", stops.Resume.as_view(), name="resume"),
    path("log/", log.Log.as_view(), name="log"),
    path("log/export/", log.Export.as_view(), name="export"),
]
