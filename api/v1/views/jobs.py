"""Slow work answers 202, with a job to poll."""

from typing import Any

from django.http import Http404
from django.shortcuts import get_object_or_404
from django.urls import reverse
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from api.v1.paging import absolute
from api.v1.views.base import FirmViewSet
from decisions.buy import handlers as buy
from decisions.buy.models import PurchaseRequest
from decisions.collect import handlers as collect
from decisions.collect.models import Plan
from decisions.reports import handlers as reports
from tenants.context import current_tenant
from tenants.jobs.outbox import WHOLE_FIRM, Handler
from tenants.models import Job


class JobSerializer(serializers.Serializer[Any]):
    id = serializers.IntegerField()
    state = serializers.ChoiceField(Job.State.values)
    url = serializers.CharField(help_text="Poll this until the state is `done` or `failed`.")
    result = serializers.CharField(help_text="Then read this.")


class Jobs(FirmViewSet):
    queryset = Job.objects.none()
    filter_backends: Any = []

    @extend_schema(responses=JobSerializer)
    def retrieve(self, request: Request, pk: int) -> Response:
        """How far the work behind a 202 has got."""
        # The outbox is the one table here that row-level security does not divide.
        return Response(_describe(request, get_object_or_404(current_tenant().jobs, pk=pk)))


def accepted(request: Request, handler: Handler, subject: int = WHOLE_FIRM) -> Response:
    """For work that has been queued."""
    job = current_tenant().jobs.filter(handler=handler.name, subject=subject).latest("pk")
    return Response(_describe(request, job), status=202)


def _describe(request: Request, job: Job) -> dict[str, Any]:
    state = job.state
    match job.handler:
        case collect.update.name:
            result = reverse("api:plan")
        case collect.build.name:
            result = f"{reverse('api:plan')}?as_of={get_object_or_404(Plan, pk=job.subject).as_of}"
        case reports.forecast_cash.name:
            result = reverse("api:cash-forecast")
        case buy.evaluate.name:
            wanted = get_object_or_404(PurchaseRequest, pk=job.subject)
            result = reverse("api:purchase-requests-detail", args=[wanted.pk])
            # While memory is down the job waits to go again, though it has stored its answer from the records.
            if job.attempts and (decision := wanted.decision()) and wanted.is_assessed_by(decision):
                state = Job.State.DONE
        case _:
            raise Http404
    url = reverse("api:jobs-detail", args=[job.pk])
    return {"id": job.pk, "state": state, "url": absolute(request, url), "result": absolute(request, result)}
