from typing import Any
from uuid import UUID

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from approvals.api.base import Cursor, problems
from approvals.console import actions, runs
from approvals.console.api.base import ConsoleView, justification, search_text
from orchestration import controls, queries
from orchestration.models import Run


def names() -> serializers.ListField:
    return serializers.ListField(child=serializers.CharField())


class RunSerializer(serializers.ModelSerializer):
    reason = serializers.CharField(source="why")

    class Meta:
        model = Run
        fields = [
            *("id", "workflow", "version", "status", "reason", "detail", "reference", "owner"),
            *("created_at", "changed_at", "due_at"),
        ]


class JournalEntrySerializer(serializers.Serializer):
    at = serializers.DateTimeField()
    kind = serializers.CharField()
    name = serializers.CharField()
    error = serializers.CharField()
    attempt = serializers.IntegerField(allow_null=True)
    attempts = serializers.IntegerField(allow_null=True)
    next_try = serializers.DateTimeField(allow_null=True)


class OnResumeSerializer(serializers.Serializer):
    kept = names()
    kept_failures = names()
    again = names()


class RunDetailSerializer(RunSerializer):
    timeline = JournalEntrySerializer(many=True, help_text="The latest 100 entries.")
    versions = serializers.DictField(child=serializers.CharField(), source="plan.versions")
    on_resume = OnResumeSerializer(source="plan", help_text="Steps that are kept, or run again.")
    controls = names()
    migration_targets = names()

    class Meta(RunSerializer.Meta):
        fields = [
            *RunSerializer.Meta.fields,
            *("timeline", "versions", "on_resume", "controls", "migration_targets"),
        ]


class RunQuerySerializer(serializers.Serializer):
    q = search_text("A whole reference, run id or workflow name.")
    status = serializers.ChoiceField(Run.Status.values, required=False)


class ControlSerializer(serializers.Serializer):
    reason = justification()
    version = search_text("For `migrate`. Left out: as far as the migrations lead.")


class LatestFirst(Cursor):
    ordering = ("-changed_at", "-id")


def _in_full(run_id: UUID) -> Response:
    run: Any = runs.run(run_id)
    run.timeline = queries.timeline(run)[-runs.MOST_SHOWN :]
    run.plan = queries.what_runs_again(run)
    run.controls = controls.available(run)
    run.migration_targets = [target.version for target in queries.migration_targets(run)]
    return Response(RunDetailSerializer(run).data)


class Runs(ConsoleView):
    pagination_class = LatestFirst

    @extend_schema(
        operation_id="runs_list",
        parameters=[RunQuerySerializer],
        responses={200: RunSerializer(many=True), **problems()},
    )
    def get(self, request: Request) -> Response:
        """Unfinished runs, unless you name a status, a reference or an id."""
        query = self.valid(RunQuerySerializer, request.query_params)
        return self.page(runs.search(**query), RunSerializer)


class OneRun(ConsoleView):
    @extend_schema(responses={200: RunDetailSerializer, **problems(404)})
    def get(self, request: Request, id: UUID) -> Response:
        """Its timeline, its versions, and what would run again on resume."""
        return _in_full(id)


class Control(ConsoleView):
    control = ""

    @extend_schema(
        request=ControlSerializer, responses={200: RunDetailSerializer, **problems(404, 409)}
    )
    def post(self, request: Request, id: UUID) -> Response:
        """Answers 409 unless this is among the run's `controls`."""
        actions.control_run(request.user, id, self.control, **self.valid(ControlSerializer))
        return _in_full(id)
