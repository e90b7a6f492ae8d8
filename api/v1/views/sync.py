from typing import Any

from drf_spectacular.utils import OpenApiExample, extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from api.v1.errors import ProblemSerializer
from api.v1.idempotency import idempotent
from api.v1.views.base import FirmViewSet
from ledger.sources.sync.actions import sync_batch
from ledger.sources.sync.records import Batch

_EXAMPLE = {
    "source": "tally",
    "dry_run": True,
    "parties": [{"external_id": "p1", "name": "Kaveri Castings"}],
    "invoices": [
        {"external_id": "i1", "party": "p1", "number": "S/88", "issue_date": "2026-04-01", "amount": "8000.00"}
    ],
    "receipts": [
        {
            "external_id": "r1",
            "party": "p1",
            "date": "2026-05-09",
            "amount": "3000.00",
            "allocations": [{"invoice": "i1", "amount": "3000.00"}],
        }
    ],
}


class CountsSerializer(serializers.Serializer[Any]):
    created = serializers.IntegerField()
    updated = serializers.IntegerField()
    unchanged = serializers.IntegerField()
    stale = serializers.IntegerField()


class SyncedSerializer(serializers.Serializer[Any]):
    dry_run = serializers.BooleanField()
    books_date = serializers.DateField(allow_null=True)
    counts = serializers.DictField(child=CountsSerializer(), help_text="For each list that had items.")
    warnings = ProblemSerializer(many=True)


class Sync(FirmViewSet):
    @extend_schema(
        request=Batch,
        responses={200: SyncedSerializer},
        examples=[OpenApiExample("A part-paid invoice", _EXAMPLE, request_only=True)],
    )
    @idempotent
    def create(self, request: Request) -> Response:
        """Add or correct records, each known by the source and its external id. All of it is saved, or none."""
        return Response(SyncedSerializer(sync_batch(sent=request.data)).data)
