from uuid import UUID

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from approvals.api.base import problems
from approvals.api.fields import Flag, Text
from loans.access import require_admin
from loans.desk.api.base import DeskView, UploadView, optional_text
from loans.importing import jobs
from loans.importing.models import ImportJob
from loans.importing.report import Options


class ImportUploadSerializer(serializers.Serializer):
    kind = serializers.ChoiceField(ImportJob.Kind.choices)
    file = serializers.FileField()


class ImportOptionsSerializer(serializers.Serializer):
    columns = serializers.DictField(
        child=Text(allow_blank=True),
        required=False,
        help_text="Heading to field. An empty field ignores the column.",
    )
    date_order = serializers.ChoiceField(
        ["day_first", "month_first"], required=False, allow_blank=True
    )
    encoding = optional_text(40)
    sheet = optional_text(100)
    separate_makers = Flag(required=False)

    def validate_columns(self, columns: dict[str, str]) -> dict[str, str]:
        heading = serializers.CharField()
        return {heading.run_validation(name): field for name, field in columns.items()}


class ImportStartSerializer(serializers.Serializer):
    skip_bad_rows = Flag(default=False)


class ImportRemarkSerializer(serializers.Serializer):
    row = serializers.IntegerField()
    message = serializers.CharField()


class ImportColumnSerializer(serializers.Serializer):
    heading = serializers.CharField()
    field = serializers.CharField(allow_blank=True)
    examples = serializers.ListField(child=serializers.CharField())


class ImportReportSerializer(serializers.Serializer):
    columns = ImportColumnSerializer(many=True)
    rows = serializers.IntegerField()
    created = serializers.IntegerField()
    updated = serializers.IntegerField()
    unchanged = serializers.IntegerField()
    refusal = serializers.CharField(allow_blank=True)
    problems = ImportRemarkSerializer(many=True)
    notes = ImportRemarkSerializer(many=True)


class ImportSerializer(serializers.Serializer):
    id = serializers.UUIDField()
    kind = serializers.CharField(help_text="equipment or people")
    filename = serializers.CharField()
    stage = serializers.ChoiceField(ImportJob.Stage.choices)
    done = serializers.IntegerField(help_text="How many units or people have been written.")
    report = ImportReportSerializer()


@extend_schema(tags=["import"])
class Imports(UploadView):
    @extend_schema(
        summary="Upload a file and preview its import",
        request=ImportUploadSerializer,
        responses={201: ImportSerializer, **problems(415)},
    )
    def post(self, request: Request) -> Response:
        job = jobs.upload(self.actor, **self.valid(ImportUploadSerializer))
        return Response(ImportSerializer(job).data, 201)


@extend_schema(tags=["import"])
class Import(DeskView):
    @extend_schema(
        summary="An import's preview, progress or result",
        responses={200: ImportSerializer, **problems(404)},
    )
    def get(self, request: Request, id: UUID) -> Response:
        require_admin(self.actor)
        job = get_object_or_404(ImportJob.objects.defer("data"), pk=id)
        return Response(ImportSerializer(job).data)

    @extend_schema(
        summary="Preview again with another mapping or other options",
        request=ImportOptionsSerializer,
        responses={200: ImportSerializer, **problems(404, 409)},
    )
    def put(self, request: Request, id: UUID) -> Response:
        job = jobs.preview_again(self.actor, id, Options(**self.valid(ImportOptionsSerializer)))
        return Response(ImportSerializer(job).data)


@extend_schema(tags=["import"])
class ImportStart(DeskView):
    @extend_schema(
        summary="Import what was previewed",
        request=ImportStartSerializer,
        responses={202: ImportSerializer, **problems(404, 409)},
    )
    def post(self, request: Request, id: UUID) -> Response:
        job = jobs.start(self.actor, id, **self.valid(ImportStartSerializer))
        return Response(ImportSerializer(job).data, 202)
