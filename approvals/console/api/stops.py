from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from approvals.api.base import problems
from approvals.console import actions, stops
from approvals.console.api.base import ConsoleView, justification, search_text
from orchestration.models import Stop


class StopSerializer(serializers.ModelSerializer):
    by = serializers.CharField(source="by.get_username", allow_null=True)

    class Meta:
        model = Stop
        fields = ["kind", "name", "reason", "by", "since"]


class StopChangeSerializer(serializers.Serializer):
    kind = serializers.ChoiceField([kind.value for kind in actions.STOP_KINDS])
    name = search_text("The destination, for a stop of that kind.")
    reason = justification()


class Stops(ConsoleView):
    @extend_schema(responses={200: StopSerializer(many=True), **problems()})
    def get(self, request: Request) -> Response:
        """The stops in force."""
        return self.page(stops.in_force(), StopSerializer)

    @extend_schema(request=StopChangeSerializer, responses={201: StopSerializer, **problems()})
    def post(self, request: Request) -> Response:
        """Take no new requests (`intake`), suspend `work`, or disable one `destination`."""
        stop = actions.stop(request.user, **self.valid(StopChangeSerializer))
        return Response(StopSerializer(stop).data, 201)


class Resume(ConsoleView):
    @extend_schema(request=StopChangeSerializer, responses={204: None, **problems(409)})
    def post(self, request: Request) -> Response:
        """Lift a stop. Whatever it held is checked afresh before it is sent."""
        actions.resume(request.user, **self.valid(StopChangeSerializer))
        return Response(status=204)
